"""Responsibility and uncertainty at every place, not just where the points are."""

from dataclasses import replace
from typing import Any

import numpy as np

from gmm_app import progress
from gmm_app.figures import geometry, panels, style
from gmm_app.figures.geometry import Grid, Outline
from gmm_app.figures.scene import Scene
from gmm_app.player import Dots, Panel, PerFrame, Raster
from gmm_app.player.show import Mark
from gmm_app.runs import Run
from gmm_app.text import t
from gmm_core import Mixture
from gmm_core.checks import Array

CELLS = 130_000  # in all the frames together, at four bytes each
FINE = 200  # cells along a side in the last frame, where the eye rests
DOUBT = style.ACCENT


def both(scene: Scene, run: Run, picked: int) -> list[Panel]:
    """Like the points' colours, the maps change at an E-step and hold still at an M-step."""
    if scene.flat:
        return _along_a_line(scene, run, picked)
    K, iterations = run.steps[0].mixture.k, max(1, len(run.numbers) // 2)
    coarse, last = int(np.clip(np.sqrt(CELLS / iterations), 40, FINE)), run.colourings.values[-1]

    def on_grid(mixture: Mixture) -> Array:
        progress.report()
        size = FINE if mixture is last else coarse
        x, y = (style.padded(limits, -0.5 / size) for limits in scene.limits)  # pixels' centres
        return mixture.responsibilities(Grid(x, y, size).points).reshape(size, size, K)

    r = run.colourings.map(on_grid)
    blend = r.map(lambda each: (each @ style.palette(K)).round().astype(np.uint8))
    # Uncertainty is at most 1 − 1/K. Full strength is a half: a toss-up between two components.
    doubt = r.map(lambda each: style.shares(np.minimum(2 * (1 - each.max(axis=2)), 1)))
    palette = np.array([[*style.rgb(DOUBT), alpha] for alpha in range(256)], np.uint8)
    x, y = map(tuple, scene.limits.tolist())

    left = panels.mixture_panel(
        scene, run.mixtures, run.colourings, picked=picked, drag=True, paintable=True
    )
    left = replace(
        left,
        marks=[Raster(blend, x, y, opacity=0.33, smooth=True), *left.marks],
        title=t("responsibilities.map.title"),
        caption=t("responsibilities.map.key", mass=geometry.MASS),
    )
    marks: list[Mark] = [
        Raster(doubt, x, y, palette, smooth=True),
        scene.dots(picked, opacity=0.6),
        *panels.markers(scene, run.mixtures.map(lambda mixture: mixture.means)),
    ]
    title, key = t("responsibilities.doubt.title"), t("responsibilities.doubt.key")
    return [left, Panel(scene.layout(), marks, title=title, caption=key, alt=title)]


def _along_a_line(scene: Scene, run: Run, picked: int) -> list[Panel]:
    """In one dimension the maps are curves: each r_k(x), and the uncertainty beneath them."""
    x = np.linspace(scene.limits[0, 0], scene.limits[0, 1], 240)
    r = run.colourings.map(lambda mixture: mixture.responsibilities(x).astype(np.float32))
    closed = np.concatenate([x[:1], x, x[-1:]])

    def curves(each: Array) -> list[Outline]:
        return [(x, np.ascontiguousarray(column)) for column in each.T]

    doubt = r.map(lambda each: (closed, np.pad(1 - each.max(axis=1), 1)))
    shares: PerFrame[Any] = run.colourings.map(lambda m: style.shares(m.responsibilities(scene.X)))
    rug: Dots = replace(scene.dots(picked, shares=shares), y=np.full(len(scene.X), -0.06))
    marks: list[Mark] = [
        panels.line(doubt, DOUBT, width=0, fill=0.35, under=True),
        *panels.lines(r.map(curves), run.steps[0].mixture.k, width=3, glide=True),
        rug,
    ]
    y = style.axis(t("responsibilities.curves.axis"), (-0.12, 1.05))
    title, key = t("responsibilities.curves.title"), t("responsibilities.curves.key")
    bells = panels.mixture_panel(
        scene,
        run.mixtures,
        run.colourings,
        picked=picked,
        drag=True,
        paintable=True,
        title=t("responsibilities.scatter"),
    )
    layout = style.axes(scene.layout()["xaxis"], y)
    return [bells, Panel(layout, marks, title=title, caption=key, alt=title)]
