"""A mixture fitted to the data alone, and the points that are scored against it.

Planted points, whether scattered at random or painted, never reach the fit or a threshold.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gmm_app.cache import cached
from gmm_app.datasets import GENERATED, Data
from gmm_app.figures import geometry, style
from gmm_app.figures.geometry import Grid
from gmm_app.figures.scene import Scene
from gmm_app.lessons.models import before_painting, doubts, search
from gmm_app.text import t
from gmm_core import Fit, Mixture
from gmm_core.anomaly import anomaly_scores, threshold_from_data, threshold_from_model
from gmm_core.checks import Array

Mask = NDArray[np.bool_]

ASPECT = 1.35
GRID = 140
MOST_PLANTED = 200
CELLS = 24  # along each axis, to tell where the data is
ALWAYS_DRAWN = 200  # the strangest rows, even where the others are thinned
CERTAIN = 0.9995  # a responsibility that prints as 1.000


@dataclass(frozen=True, eq=False)
class Probe:
    x: Array  # (D,)
    score: float
    r: Array  # (K,)


@dataclass(frozen=True)
class Tally:
    """Flags against the truth. Only in generated data is every row known to be ordinary."""

    planted: int
    caught: int
    rows: int
    rows_flagged: int
    rows_are_ordinary: bool

    @property
    def recall(self) -> float | None:
        return self.caught / self.planted if self.planted else None

    @property
    def precision(self) -> float | None:
        flagged = self.caught + self.rows_flagged
        known = self.rows_are_ordinary and self.planted and flagged
        return self.caught / flagged if known else None


@dataclass(frozen=True)
class Case:
    identity: Hashable
    data: Data = field(compare=False)  # without any planted point
    fit: Fit = field(compare=False)
    scene: Scene = field(compare=False)
    X: Array = field(compare=False)  # (N + planted, D): the data's rows, then the planted points
    scores: Array = field(compare=False)  # (N + planted,)
    ranked: NDArray[np.intp] = field(compare=False)  # rows of X, the strangest first

    @property
    def mixture(self) -> Mixture:
        return self.fit.mixture

    @property
    def planted(self) -> Mask:
        return np.arange(len(self.X)) >= self.data.n

    @property
    def training(self) -> Array:
        """The rows that the mixture was fitted to."""
        return np.delete(self.data.X, self.fit.outliers, axis=0)

    @cached_property
    def drawn(self) -> NDArray[np.intp]:
        always = [self.ranked[:ALWAYS_DRAWN], np.flatnonzero(self.planted)]
        return np.unique(np.concatenate([self.scene.rows, *always]))

    def places(self, size: int = GRID) -> tuple[Grid | None, Array]:
        """Where to evaluate a detector in order to draw it: a grid, or a line in one dimension."""
        limits = [style.padded(each, 0.02) for each in self.scene.limits]
        if self.scene.flat:
            return None, np.linspace(*limits[0], 5 * size)[:, None]
        grid = Grid(limits[0], limits[1], size)
        return grid, grid.points

    def threshold(self, share: float, source: str) -> float:
        if source == "model":
            return _from_model(self.mixture, share)
        return threshold_from_data(self.mixture, self.training, share)

    def tally(self, flags: Mask) -> Tally:
        rows, planted = flags[: self.data.n], flags[self.data.n :]
        generated = self.data.name in GENERATED
        return Tally(len(planted), int(planted.sum()), len(rows), int(rows.sum()), generated)

    def probe(self, place: tuple[float, ...] | None) -> Probe:
        """Until a place is chosen: the strangest point in view that one component is sure of."""
        if place is None:
            X = self.X[self.ranked[:ALWAYS_DRAWN]]
            sure = self.mixture.responsibilities(X).max(axis=1) > CERTAIN
            x = X[(2 * self.scene.in_view(X) + sure).argmax()]
        else:
            x = np.array(place)
        score = float(anomaly_scores(self.mixture, x[None])[0])
        return Probe(x, score, self.mixture.responsibilities(x[None])[0])

    def notes(self) -> list[str]:
        notes = [t(f"data.about.{self.data.name}")]
        if len(self.drawn) < len(self.X):
            notes.append(t("anomalies.thinned", drawn=len(self.scene.rows), top=ALWAYS_DRAWN))
        if beyond := int((~self.scene.in_view(self.X)).sum()):
            notes.append(t("data.off_axes", count=beyond))
        return notes + doubts(self.data, self.fit)


_from_model = cached(threshold_from_model)


def _scatter(scene: Scene, seed: int) -> Array:
    """Random places in the picture. Those right on top of the data come last.

    No detector has a say in this, so some of the places look ordinary to each.
    """
    low, high = scene.limits.T
    shares = np.random.default_rng(seed).uniform(0.04, 0.96, (4 * MOST_PLANTED, len(low)))
    cells = CELLS * (2 if scene.flat else 1)
    counts = np.histogramdd((scene.X - low) / (high - low), cells, [(0, 1)] * len(low))[0]
    crowded = counts[*(cells * shares.T).astype(int)] > len(scene.X) / 1000
    return low + (high - low) * shares[np.argsort(crowded, kind="stable")]


@cached
def open_case(data: Data, k: int, covariance_type: str, planted: int, seed: int) -> Case:
    clean = before_painting(data)
    fit = search(clean, (k,), (covariance_type,)).best
    scene = Scene(clean, aspect=ASPECT, peak=geometry.peak([fit.mixture]))
    room = 0.2 if scene.flat else 0.06  # around the data, for the threshold and planted points
    scene.limits = np.array([style.padded(each, room) for each in scene.limits])
    scattered = _scatter(scene, seed)[:planted]
    X = np.vstack([clean.X, scattered, data.X[clean.n :]])
    scores = anomaly_scores(fit.mixture, X)
    identity = data.identity, k, covariance_type, planted, seed
    return Case(identity, clean, fit, scene, X, scores, np.argsort(-scores, kind="stable"))
