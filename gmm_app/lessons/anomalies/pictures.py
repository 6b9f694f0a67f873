"""Where a detector flags points, and how the scores are spread."""

from string import ascii_uppercase
from typing import Any

import numpy as np

from gmm_app.figures import geometry, style
from gmm_app.figures.geometry import Grid
from gmm_app.figures.numbers import number
from gmm_app.lessons.anomalies import report, rivals
from gmm_app.lessons.anomalies.case import Case, Mask, Probe
from gmm_app.player import Dots, Label, Line, Marker, Panel
from gmm_app.player.show import Mark
from gmm_app.text import t
from gmm_core.anomaly import anomaly_scores
from gmm_core.checks import Array

CONTOURS = (0.25, 0.5, 0.75)  # the share of the mixture's mass inside each
DENSITY = "#5F87A8"
PROBE = style.ACCENT
BARS = 36
FAR = 4.5  # how far the histogram reaches past the highest threshold


def _points(case: Case, flags: Mask) -> list[Mark]:
    """Planted points are crosses, and flagged ones are ringed as well as red."""
    X, planted, flagged = case.X[case.drawn], case.planted[case.drawn], flags[case.drawn]
    rug: dict[str, Any] = {"symbol": "tick", "size": 8} if case.scene.flat else {}
    small = {"size": 9 if len(X) <= 60 else 5.5 if len(X) < 1500 else 3.2, **rug}
    ring = 15 if flagged.sum() <= 60 else 9 if flagged.sum() <= 300 else 5
    layers: list[tuple[Mask, dict[str, Any]]] = [
        (~planted & ~flagged, {"opacity": 0.6, **small}),
        (~planted & flagged, {"colour": "@alert", **small}),
        (planted & ~flagged, {"colour": "@ink", "symbol": "x", "size": 10, "opacity": 1}),
        (planted & flagged, {"colour": "@alert", "symbol": "x", "size": 8, "opacity": 1}),
        (flagged, {"colour": "@alert", "symbol": "ring", "size": ring, "opacity": 0.8}),
    ]
    return [Dots(*case.scene.place(X[rows]), **look) for rows, look in layers if rows.any()]


def _flagged_region(case: Case, grid: Grid | None, places: Array, excess: Array) -> list[Mark]:
    if grid:
        outline = grid.above(excess, 0)
    else:
        top = case.scene.top
        height = np.pad(np.where(excess > 0, 2 * top, -top), 1, constant_values=-top)
        outline = np.pad(places[:, 0], 1, "edge").repeat(2)[1:], height.repeat(2)[:-1]
    return [Line(*outline, "@alert", width=2, fill=0.07, under=True)]


def _backdrop(case: Case) -> list[Mark]:
    """In one dimension, the data's histogram."""
    if not case.scene.flat:
        return []
    bars = case.scene.bars(case.scene.heights())
    return [Line(*bars, "@muted", width=0.6, fill=0.16, under=True)]


def _probe_ring(x: float, y: float) -> Dots:
    return Dots(np.array([x]), np.array([y]), colour=PROBE, symbol="ring", size=27, opacity=1)


def density_panel(case: Case, threshold: float, probe: Probe) -> Panel:
    scene, mixture = case.scene, case.mixture
    grid, places = case.places()
    scores = anomaly_scores(mixture, places)
    marks = _flagged_region(case, grid, places, scores - threshold) + _backdrop(case)
    if grid:
        levels = np.quantile(anomaly_scores(mixture, mixture.sample(4000)[0]), CONTOURS)
        marks += [
            Line(*grid.above(-scores, -level), DENSITY, width=1, fill=0.09, under=True)
            for level in levels
        ]
    else:
        marks.append(Line(*geometry.density(mixture, scene.limits[0]), DENSITY))
        cut = np.full(2, np.exp(-threshold))
        marks.append(Line(scene.limits[0], cut, "@alert", width=1.5, dash=True))
    marks += _points(case, case.scores > threshold)
    marks.append(_probe_ring(*(float(each[0]) for each in case.scene.place(probe.x[None]))))
    marks += _letters(case)
    for k, mean in enumerate(mixture.means.tolist()):
        marks.append(Marker(mean[0], 0.0 if scene.flat else mean[1], k))
    return Panel(
        scene.layout(),
        marks,
        title=t("anomalies.density.title"),
        caption=t("anomalies.density.key"),
        alt=t("anomalies.density.alt"),
        width=1.45,
        clickable=True,
        paintable=True,
    )


def _letters(case: Case) -> list[Mark]:
    """The ranked table's names for the strangest points, each on its side nearer the middle."""
    (low, high), top = case.scene.limits[0], case.ranked[: report.RANKED]
    marks: list[Mark] = []
    for letter, x, y in zip(ascii_uppercase, *case.scene.place(case.X[top]), strict=False):
        if case.scene.flat:
            marks.append(Label(float(x), 0.065 * (len(marks) + 1) * case.scene.top, letter))
        else:
            inwards = 0.05 * (high - low) * (1 if x < (low + high) / 2 else -1)
            marks.append(Label(float(x + inwards), float(y), letter))
    return marks


def rival_panel(case: Case, verdict: rivals.Verdict) -> Panel:
    marks = _flagged_region(case, *case.places(rivals.GRID), verdict.excess) + _backdrop(case)
    title = t(f"anomalies.detector.{verdict.name}")
    return Panel(
        case.scene.layout(),
        marks + _points(case, verdict.flags),
        title=title,
        caption=report.tally_line(case.tally(verdict.flags)),
        alt=t("anomalies.rival_alt", detector=title),
        paintable=True,
    )


def histogram(case: Case, threshold: float, probe: Probe) -> Panel:
    """Bars for the data's rows and crosses for planted points. The axis ignores the threshold."""
    rows, planted = case.scores[: case.data.n], case.scores[case.data.n :]
    low = min(case.scores.min(), anomaly_scores(case.mixture, case.mixture.means).min())
    high = max(case.threshold(0.001, "model") + FAR, case.threshold(0.001, "data") + 1)
    edges = np.linspace(low, high, BARS + 1)
    counts = np.histogram(np.minimum(rows, high), edges)[0]
    top, x, y = 1.08 * counts.max(), edges.repeat(2), np.pad(counts.repeat(2), 1).astype(float)
    limits, bottom = style.padded([low, high], 0.05), -0.22 * top if len(planted) else 0

    def shown(scores: Any) -> Any:
        return np.clip(scores, low, high)

    zone = np.array([threshold, threshold, 2 * high - low, 2 * high - low])
    label = t("anomalies.histogram.threshold", threshold=number(threshold))
    right = threshold < low + 0.6 * (high - low)
    nudge = 0.02 * (high - low) * (1 if right else -1)
    marks: list[Mark] = [
        Line(zone, top * np.array([-1, 2, 2, -1]), "@alert", width=2, fill=0.07, under=True),
        Line(x, y, "@muted", width=1, fill=0.4, under=True),
        Label(threshold + nudge, 0.95 * top, label, "@alert", "start" if right else "end"),
    ]
    # Beneath the bars, in a few lines, so that equal scores do not hide one another.
    lines = -0.04 - 0.045 * (np.argsort(np.argsort(shown(planted), kind="stable")) % 4)
    for chosen, colour in ((planted <= threshold, "@ink"), (planted > threshold, "@alert")):
        if chosen.any():
            look: dict[str, Any] = {"colour": colour, "symbol": "x", "size": 9, "opacity": 1}
            marks.append(Dots(shown(planted[chosen]), top * lines[chosen], **look))
    at = float(shown(probe.score))
    marks.append(Line(np.full(2, at), np.array([0, 0.17 * top]), PROBE, width=3))
    anchor = "end" if at > low + 0.9 * (high - low) else "middle"
    marks.append(Label(at, 0.21 * top, t("anomalies.probe.label"), PROBE, anchor))
    layout = style.axes(
        style.axis(t("anomalies.histogram.axis"), limits, showgrid=False),
        style.axis(t("anomalies.histogram.rows"), (bottom, top), showgrid=False, nticks=4),
    )
    beyond = max(case.scores.max(), probe.score) > high
    return Panel(
        layout,
        marks,
        title=t("anomalies.histogram.title"),
        caption=t("anomalies.histogram.beyond", high=number(high))
        if beyond
        else t("anomalies.histogram.key"),
        alt=t("anomalies.histogram.alt"),
    )
