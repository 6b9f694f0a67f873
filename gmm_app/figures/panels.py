"""The plots that lessons share. Add marks to one with `dataclasses.replace`."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from gmm_app import progress
from gmm_app.figures import geometry, style
from gmm_app.figures.geometry import Outline
from gmm_app.figures.numbers import fixed
from gmm_app.figures.scene import Scene
from gmm_app.player import Dots, Line, Marker, Panel, PerFrame
from gmm_app.player.show import Mark
from gmm_app.runs import Run
from gmm_app.text import t
from gmm_core import Mixture
from gmm_core.checks import Array

VISIBLE = 0.003  # of the plot's area: a border that has moved by about a pixel


def line(outlines: PerFrame[Any], colour: int | str = "@ink", **look: Any) -> Line:
    """A line from each frame's (x, y), or None."""
    return Line(outlines.map(lambda xy: xy[0]), outlines.map(lambda xy: xy[1]), colour, **look)


def lines(outlines: PerFrame[Any], k: int, **look: Any) -> list[Line]:
    """A line for each of k components, from each frame's list of outlines."""
    return [line(outlines.map(itemgetter(j)), j, **look) for j in range(k)]


def markers(scene: Scene, means: PerFrame[Any], drag: bool = False) -> list[Marker]:
    """From each frame's means (K, D). In one dimension they sit on the axis."""

    def marker(k: int) -> Marker:
        x = means.map(lambda each: float(each[k, 0]))
        y: Any = 0.0 if scene.flat else means.map(lambda each: float(each[k, 1]))
        return Marker(x, y, k, drag=("x" if scene.flat else "xy") if drag else "")

    return [marker(k) for k in range(len(means.values[0]))]


def regions(
    scene: Scene, scores: Callable[[Any], Array], models: PerFrame[Any], k: int
) -> list[Line]:
    """Each component's territory: where its column of scores(model), on the grid, is largest."""

    drawn: list[Outline] = []
    winners = np.zeros(0, bool)

    def outlines(model: Any) -> list[Outline]:
        """Long runs are those that creep, so most of their frames can keep the outlines."""
        nonlocal drawn, winners
        progress.report()
        now = np.ascontiguousarray(scores(model).T)  # (K, points)
        wins = now == now.max(axis=0)
        settled = drawn and np.count_nonzero(wins > winners) < VISIBLE * now.shape[1]
        if not settled or model is models.values[-1]:
            drawn, winners = scene.grid.regions(now.T), wins
        return drawn

    return lines(
        models.map(outlines), k, width=0.8, fill=0.1, opacity=0.8, edge="@muted", under=True
    )


def histogram(scene: Scene, weights: PerFrame[Any], k: int) -> list[Line]:
    """Bars that the components share by each frame's weights (drawn, K), or grey with None."""

    def stacked(r: Array) -> list[Outline]:
        tops = np.cumsum([np.zeros(len(scene.edges) - 1), *map(scene.heights, r.T)], axis=0)
        return [scene.bars(tops[j + 1], tops[j]) for j in range(k)]

    whole = scene.bars(scene.heights())
    grey = PerFrame(0.16 if r is None else 0.0 for r in weights.values)
    outline = Line(*whole, "@muted", width=0.6, fill=grey, under=True)
    return [*lines(weights.map(stacked), k, width=0, fill=0.27, under=True), outline]


def key(scene: Scene) -> str:
    """What a mixture's outlines mean."""
    return t("steps.key.bells") if scene.flat else t("steps.key.ellipses", mass=geometry.MASS)


def mixture_panel(
    scene: Scene,
    mixtures: PerFrame[Mixture],
    colourings: PerFrame[Mixture | None] | None = None,
    *,
    picked: int | None = None,
    drag: bool = False,
    boundaries: bool = False,
    **panel: Any,
) -> Panel:
    """Points coloured by one mixture under the curves of another, by default the same."""
    k = mixtures.values[0].k
    r = (colourings or mixtures).map(lambda mixture: mixture.responsibilities(scene.X))
    marks: list[Mark] = [scene.dots(picked, shares=r.map(style.shares))]
    moving = {"glide": True, "ghost": True}
    if scene.flat:
        marks += histogram(scene, r, k)
        if source := scene.data.source:
            truth = geometry.density(source, scene.limits[0])
            marks.append(Line(*truth, "@muted", width=2, dash=True))
        total = mixtures.map(lambda mixture: geometry.density(mixture, scene.limits[0]))
        marks.append(line(total, width=2, glide=True))
        marks += lines(mixtures.map(geometry.bells), k, width=3, **moving)
    else:
        if boundaries:
            marks += regions(scene, lambda m: m.log_joint(scene.grid.points), mixtures, k)
        marks += lines(mixtures.map(geometry.ellipses), k, **moving)
    marks += markers(scene, mixtures.map(lambda mixture: mixture.means), drag)
    caption = t("steps.key.true_density") if scene.flat and scene.data.source else key(scene)
    return Panel(scene.layout(), marks, **{"caption": caption, "alt": t("steps.alt"), **panel})


def curve_panel(values: Sequence[float], at: Sequence[int], name: str, x_title: str) -> Panel:
    """A quantity over the iterations, drawn up to iteration `at` of each frame."""
    y, x = np.array(values, dtype=float), np.arange(len(values), dtype=np.int32)
    # A long run is drawn through fewer points, since each frame holds its own part of the curve.
    knots = np.unique([0, *at])
    parts = {i: (x[knots[knots <= i]], y[knots[knots <= i]]) for i in knots}
    so_far = PerFrame(parts[i] for i in at)
    marks: list[Mark] = [
        Line(x, y, "@muted", width=2, opacity=0.3, under=True),
        line(so_far, width=2.5),
        Dots(
            so_far.map(lambda p: p[0][-1:]),
            so_far.map(lambda p: p[1][-1:]),
            colour="@ink",
            size=9,
            opacity=1,
        ),
    ]
    whole = {"dtick": 1} if len(x) < 6 else {"nticks": 6}
    layout = style.axes(
        style.axis(x_title, style.padded([0, max(1, x[-1])], 0.04), showgrid=False, **whole),
        style.axis("", style.padded(y, 0.1), nticks=5),
    )
    return Panel(layout, marks, title=PerFrame(f"{name} = {fixed(y[i])}" for i in at), alt=name)


def likelihood_panel(run: Run) -> Panel:
    return curve_panel(
        [step.log_likelihood for step in run.steps],
        [half.step.iteration for half in run.halves],
        t("steps.log_likelihood"),
        t("steps.iteration"),
    )
