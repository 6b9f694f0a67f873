"""K-means beside EM: assign goes with the E-step, and update with the M-step."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gmm_app import progress
from gmm_app.datasets import Data
from gmm_app.figures import panels
from gmm_app.figures.scene import Scene
from gmm_app.player import Line, Panel, PerFrame
from gmm_app.player.show import Mark
from gmm_app.text import t
from gmm_core import kmeans_steps
from gmm_core.checks import Array
from gmm_core.kmeans import nearest


class KMeansRun:
    """Columns in different units are standardised first, or the largest unit would decide."""

    def __init__(self, data: Data, centres: Array) -> None:
        spread = data.original.std(axis=0)
        self.standardised = not data.one_unit and data.dimension > 1
        self.unit = np.where(self.standardised & (spread > 0), spread, 1.0)  # (D,)
        self.steps = list(progress.track(kmeans_steps(data.X / self.unit, centres / self.unit)))
        self.iterations = self.steps[-1].iteration
        # Once for each place that the centres take, so that frames share them.
        self._centres = [step.centres * self.unit for step in self.steps[::2]]

    def centres(self, numbers: Sequence[int]) -> PerFrame[Array]:
        """Where the centres are, (K, D), in the data's units."""
        return PerFrame(self._centres[min(n // 2, len(self._centres) - 1)] for n in numbers)

    def assigning(self, numbers: Sequence[int]) -> PerFrame[Array | None]:
        """The centres that the points were last assigned to."""
        last = (len(self.steps) - 2) // 2
        return PerFrame(self._centres[min((n - 1) // 2, last)] if n else None for n in numbers)

    def labels(self, X: Array, centres: Array) -> Any:
        return nearest(X / self.unit, centres / self.unit)

    def status(self, number: int) -> str:
        step = self.steps[min(number, len(self.steps) - 1)]
        if step.stop:
            return t(f"steps.kmeans.{step.stop}", iteration=step.iteration)
        return t(f"steps.kmeans.{step.phase}", count=step.switched)


def kmeans_panel(
    scene: Scene,
    run: KMeansRun,
    numbers: Sequence[int],
    *,
    picked: int | None = None,
    drag: bool = False,
    **panel: Any,
) -> Panel:
    centres = run.centres(numbers)
    k = len(centres.values[0])
    labels = run.assigning(numbers).map(lambda c: run.labels(scene.X, c).astype(np.int8))
    marks: list[Mark] = [scene.dots(picked, labels=labels)]
    if scene.flat:
        marks += panels.histogram(scene, labels.map(lambda each: np.eye(k)[each]), k)
        cuts = centres.map(lambda c: np.convolve(np.sort(c[:, 0]), [0.5, 0.5])[1:-1].repeat(3))
        marks.append(Line(cuts, np.tile([0, scene.top, np.nan], k - 1), width=1.5, glide=True))
    else:

        def closeness(c: Array) -> Array:
            gap = (scene.grid.points.T - c[:, :, None]) / run.unit[:, None]  # (K, D, points)
            return -np.square(gap).sum(axis=1).T

        marks += panels.regions(scene, closeness, centres, k)
    marks += panels.markers(scene, centres, drag)
    title = t("steps.kmeans.standardised" if run.standardised else "steps.kmeans.title")
    caption = PerFrame(map(run.status, numbers))
    return Panel(scene.layout(), marks, **{"title": title, "caption": caption, **panel})
