"""Outlines to draw. Each is an (x, y) pair of arrays, in which NaN lifts the pen."""

from collections.abc import Iterable, Sequence
from typing import Any

import contourpy
import numpy as np
from numpy.typing import NDArray

from gmm_core import Mixture
from gmm_core.checks import Array

Outline = tuple[NDArray[Any], NDArray[Any]]

MASS = 0.95  # what an ellipse holds of its component
_ANGLES = np.linspace(0, 2 * np.pi, 61)
CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])  # (2, P)
BELL = 4.5 * np.sinh(np.linspace(-1.5, 1.5, 61)) / np.sinh(1.5)  # in σ, closer near the peak


def compact(values: Array) -> NDArray[Any]:
    """Half the bytes, where single precision is still far finer than a pixel."""
    low = float(np.fmin.reduce(values, axis=None, initial=np.inf))
    high = float(np.fmax.reduce(values, axis=None, initial=-np.inf))
    size = max(-low, high)
    return values.astype(np.float32) if 1e-25 < size < min(1e25, 1e3 * (high - low)) else values


def ellipses(mixture: Mixture, mass: float = MASS) -> list[Outline]:
    """For each component of a 2-D mixture, the ellipse that holds this much of it."""
    radius = np.sqrt(-2 * np.log(1 - mass))  # the squared distance is χ² with 2 degrees
    # A Cholesky factor changes smoothly with Σ, so a gliding ellipse never flips or spins.
    factors = np.linalg.cholesky(mixture.covariances)
    outlines = mixture.means[..., None] + radius * factors @ CIRCLE  # (K, 2, P)
    return list(zip(compact(outlines[:, 0]), compact(outlines[:, 1]), strict=True))


def bells(mixture: Mixture) -> list[Outline]:
    """For each component of a 1-D mixture, π_k N(x | μ_k, σ_k²), closed along the axis."""
    x = mixture.means + np.sqrt(mixture.covariances[:, 0]) * BELL  # (K, P)
    y = np.exp(mixture.log_peaks[:, None] - BELL**2 / 2)
    return list(zip(compact(x), compact(y), strict=True))


def outlines(mixture: Mixture) -> list[Outline]:
    """Bells in one dimension, and ellipses in two."""
    return bells(mixture) if mixture.dimension == 1 else ellipses(mixture)


def peak(mixtures: Iterable[Mixture]) -> float:
    """About the highest density that any of them reaches."""
    return float(np.exp(max((m.log_density(m.means).max() for m in mixtures), default=-np.inf)))


def density(mixture: Mixture, limits: Sequence[float]) -> Outline:
    """p(x) of a 1-D mixture, with extra points where a narrow component needs them."""
    around = mixture.means + np.sqrt(mixture.covariances[:, 0]) * np.r_[-12, BELL[::2], 12]
    x = np.sort(np.concatenate([np.linspace(limits[0], limits[1], 140), around.ravel()]))
    return compact(x), compact(np.exp(mixture.log_density(x)))


_CONTOURS: dict[str, Any] = {
    "mask": None,
    "corner_mask": False,
    "quad_as_tri": False,
    "line_type": contourpy.LineType.Separate,
    "fill_type": contourpy.FillType.ChunkCombinedOffset,
    "z_interp": contourpy.ZInterp.Linear,
}


class Grid:
    """Points across a rectangle, for drawing any function of the plane."""

    def __init__(self, x: Sequence[float], y: Sequence[float], size: int = 64) -> None:
        self.x, self.y = np.linspace(x[0], x[1], size), np.linspace(y[0], y[1], size)
        across, up = np.meshgrid(self.x, self.y)
        self.mesh = across, up
        self.points = np.array([across.ravel(), up.ravel()]).T  # (size², 2)
        self.precision = np.result_type(compact(self.x), compact(self.y))

    def above(self, values: Array, level: float) -> Outline:
        """The outline of where values (size²,) exceed a level."""
        z = values.clip(-1e300, 1e300)
        # contourpy's own wrapper would spend longer on checking than the contour takes.
        contours = contourpy.SerialContourGenerator(
            *self.mesh, z.reshape(self.mesh[0].shape), **_CONTOURS
        )
        filled: Any = contours.filled(level, np.inf)
        [points], [offsets] = filled
        if points is None:
            return np.zeros(0), np.zeros(0)
        if len(offsets) > 2:
            points = np.insert(points, offsets[1:-1].astype(int), np.nan, axis=0)
        x, y = points.T.astype(self.precision, order="C")
        return x, y

    def regions(self, scores: Array) -> list[Outline]:
        """For scores (size², K), the outline of where each column is the largest."""
        by_k = np.ascontiguousarray(scores.T)
        best, second = by_k[0], np.full(len(scores), -1e300)
        for mine in by_k[1:]:
            best, second = np.maximum(best, mine), np.maximum(second, np.minimum(best, mine))
        return [self.above(mine - np.where(mine < best, best, second), 0) for mine in by_k]
