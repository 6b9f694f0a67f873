"""Runs that end in a division by zero: a variance that vanishes, and densities that do."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gmm_app import datasets
from gmm_app.figures import cards, markup, panels, style
from gmm_app.figures.numbers import fixed, from_log, number
from gmm_app.figures.scene import Scene
from gmm_app.lessons.failures.story import Story, likelihood_curve, outcome
from gmm_app.player import Card, Dots, Label, Line, Marker, Panel, PerFrame
from gmm_app.player.show import Mark
from gmm_app.runs import Run, Setup, run_em
from gmm_app.text import t
from gmm_core import Mixture
from gmm_core.checks import Array
from gmm_core.floor import variance_floor

FLOOR = 0.01  # of the data's squared spread


def collapse(remedied: bool) -> Story:
    data = datasets.load("twenty")
    start = Mixture([0.5, 0.5], [6.22, 2.67], [0.01, 4])
    run = Run(run_em(Setup(data, start, regularization=FLOOR if remedied else 0)))
    end, floor = run.steps[-1], number(variance_floor(data.X.T, FLOOR)[0])

    troubles, remarks = {}, {}
    if end.collapsed:
        k = end.collapsed[0]
        r = [step.mixture.responsibilities(data.X)[:, k] for step in run.steps]
        alone = next(i for i, each in enumerate(r) if each.max() > 0.99 * each.sum())
        values = {"k": k + 1, "x": number(data.X[r[alone].argmax(), 0])}
        troubles[2 * alone + 1] = t("failures.collapse.trouble", **values)
        ending = t("failures.collapse.failed", **values)
    else:
        ending = t("failures.collapse.cured", **outcome(run))
        for step in [step for step in run.steps if step.collapsed][:1]:
            k = step.collapsed[0]
            remarks[2 * step.iteration] = t("failures.collapse.held", k=k + 1, floor=floor)
            free = next(s.iteration for s in run.steps[step.iteration :] if not s.collapsed)
            remarks[2 * free] = t("failures.collapse.free", k=k + 1, iteration=free)

    scene = Scene(data, peak=0.4)
    main = panels.mixture_panel(scene, run.mixtures, run.colourings)
    return Story(
        data,
        run,
        [main],
        [panels.likelihood_panel(run), cards.parameters_card(run.mixtures)],
        t("failures.collapse.remedied", floor=floor)
        if remedied
        else t("failures.collapse.opening"),
        ending,
        troubles,
        remarks,
        [*scene.notes(), *([t("failures.collapse.note")] if end.collapsed else [])],
        failed=bool(end.collapsed),
    )


def naive_e_step(X: Array, mixture: Mixture) -> Array:
    """Bayes' rule as the formula reads, (N, K). Where every density underflows it gives 0 / 0."""
    joint = np.exp(mixture.log_joint(X))  # (N, K): π_k N(x_n | μ_k, Σ_k), and 0 below e^−745
    with np.errstate(invalid="ignore"):
        return joint / joint.sum(axis=1, keepdims=True)


def underflow(remedied: bool) -> Story:
    data = datasets.load("faithful")
    start = Mixture([0.5, 0.5], [[2.5, 58.0], [4.0, 76.0]], [0.1 * np.eye(2)] * 2)
    steps = run_em(Setup(data, start))
    scene = Scene(data)
    r = start.responsibilities(data.X) if remedied else naive_e_step(data.X, start)
    lost = np.isnan(r.sum(axis=1))
    row = int(start.log_density(data.X).argmin())
    ring = Dots(data.X[[row], 0], data.X[[row], 1], colour="@ink", symbol="ring", size=22)
    card = Card(_far_point(start, data.X[row], row, remedied))
    opening = t(f"failures.underflow.{'remedied' if remedied else 'opening'}")

    if not lost.any():
        run = Run(steps)
        main = panels.mixture_panel(scene, run.mixtures, run.colourings)
        return Story(
            data,
            run,
            [replace(main, marks=[*main.marks, ring])],
            [card, likelihood_curve(run)],
            opening,
            t("failures.underflow.cured", **outcome(run)),
            remarks={1: t("failures.underflow.safe")},
            notes=scene.notes(),
        )

    # The run has three frames: the start, the E-step with its 0 / 0, and the M-step's wreck.
    means = r.T @ data.X / r.sum(axis=0)[:, None]
    main = _wreck(scene, start, r, lost)
    return Story(
        data,
        Run(steps[:2]),
        [replace(main, marks=[*main.marks, ring])],
        [card, Card(PerFrame(map(_means, (start.means, start.means, means))))],
        opening,
        t("failures.underflow.failed"),
        troubles={1: t("failures.underflow.trouble", count=int(lost.sum()))},
        notes=scene.notes(),
        failed=bool(np.isnan(means).any()),
    )


def _wreck(scene: Scene, start: Mixture, r: Array, lost: NDArray[np.bool_]) -> Panel:
    still = panels.mixture_panel(scene, PerFrame([start] * 3))
    shares = style.shares(r[~lost])
    curves = [
        replace(mark, opacity=PerFrame([1.0, 1.0, 0.0]))
        for mark in still.marks
        if isinstance(mark, Line | Marker)
    ]
    (left, right), (low, high) = scene.limits
    (x, y), (far_x, far_y) = scene.X[~lost].T, scene.X[lost].T
    marks: list[Mark] = [
        Dots(x, y, shares=PerFrame([None, shares, shares]), size=8),
        Dots(far_x, far_y, size=8, count=PerFrame([None, 0, 0])),
        Dots(far_x, far_y, colour="@alert", symbol="x", size=13, count=PerFrame([0, None, None])),
        Label(
            PerFrame([None, None, left + 0.03 * (right - left)]),
            low + 0.9 * (high - low),
            t("failures.underflow.gone"),
            "@alert",
            "start",
        ),
    ]
    key = t("failures.underflow.key")
    return replace(still, marks=[*marks, *curves], caption=PerFrame([str(still.caption), key, key]))


def _far_point(mixture: Mixture, x: Array, row: int, in_logs: bool) -> str:
    """The first E-step's arithmetic for one point x (D,)."""
    logs = mixture.log_joint(x[None])[0]
    if in_logs:
        head = ["", t("failures.underflow.log"), t("failures.underflow.shifted")]
        columns = [[fixed(v, 0) for v in logs], [fixed(v, 0) for v in logs - logs.max()]]
        r = mixture.responsibilities(x[None])[0]
    else:
        head = ["", t("failures.underflow.exact"), t("failures.underflow.stored")]
        columns = [[from_log(v, 2) for v in logs], [number(v) for v in np.exp(logs)]]
        r = naive_e_step(x[None], mixture)[0]
    columns.append(["0 / 0" if np.isnan(share) else fixed(share) for share in r])
    rows = [(markup.badge(k), *cells) for k, cells in enumerate(zip(*columns, strict=True))]
    title = markup.heading(t("failures.underflow.point", row=row + 1))
    return title + markup.table([*head, markup.math(cards.R)], rows)


def _means(means: Array) -> str:
    rows = (
        (markup.badge(k), "(NaN, NaN)" if np.isnan(mean).any() else markup.vector(mean))
        for k, mean in enumerate(means)
    )
    return markup.table(["", t("steps.mean")], rows)
