"""Runs that end too soon or in the wrong place, because of where they began."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from gmm_app import datasets
from gmm_app.datasets import Data
from gmm_app.figures import cards, geometry, panels
from gmm_app.figures.numbers import fixed, number
from gmm_app.figures.scene import Scene
from gmm_app.lessons.failures.story import Story, likelihood_curve, outcome
from gmm_app.runs import TOL, Run, Setup, run_em
from gmm_app.text import Message, t
from gmm_core import Mixture, Step, make_start
from gmm_core.starts import from_means

RESTARTS = 10
LOOSE_TOL = 1e-3  # scikit-learn's default
CLEARLY = 0.01  # per point: two log-likelihoods further apart than this are different answers
IDENTICAL_ITERATIONS = 5


def best_of_restarts(data: Data, k: int) -> tuple[Step, ...]:
    """Run EM from several random starts, and keep the run that ends highest."""
    starts = (make_start(data.X, k, "points", seed=seed) for seed in range(RESTARTS))
    runs = (run_em(Setup(data, start)) for start in starts)
    sound = (steps for steps in runs if not steps[-1].collapsed)
    return max(sound, key=lambda steps: steps[-1].log_likelihood)


def local_optimum(remedied: bool) -> Story:
    data = datasets.load("separate", 300)
    start = Mixture([1 / 3] * 3, [[-5.5, -0.5], [-3.5, -2.5], [1, -1.5]], [0.5 * np.eye(2)] * 3)
    stuck, best = run_em(Setup(data, start, tol=1e-4)), best_of_restarts(data, 3)
    run = Run(best if remedied else stuck)
    gap = best[-1].log_likelihood - run.steps[-1].log_likelihood
    failed = gap > CLEARLY * data.n
    if failed:
        ending = t("failures.local.failed", gap=fixed(gap, 0), **_misplaced(data, run.steps[-1]))
    else:
        gain = fixed(best[-1].log_likelihood - stuck[-1].log_likelihood, 0)
        ending = t("failures.local.cured", gain=gain, **outcome(run))
    level = (stuck if remedied else best)[-1].log_likelihood
    name = t("failures.local.stuck") if remedied else t("failures.local.best", starts=RESTARTS)
    story = _plain(data, run, level, name)
    opening = (
        t("failures.local.remedied", starts=RESTARTS) if remedied else t("failures.local.opening")
    )
    return replace(story, opening=opening, ending=ending, failed=failed)


def _misplaced(data: Data, end: Step) -> dict[str, int]:
    """Which two components share one true group, and which one covers most groups."""
    assert data.truth is not None
    held = np.eye(data.k)[data.truth].T @ end.mixture.responsibilities(data.X)  # (groups, K)
    i, j = max(combinations(range(end.mixture.k), 2), key=lambda ij: held[:, ij].min(axis=1).max())
    return {"i": i + 1, "j": j + 1, "k": int(np.sort(held, axis=0)[-2].argmax()) + 1}


def identical_starts(remedied: bool) -> Story:
    data = datasets.load("faithful")
    same = from_means(data.X, [[2.6, 80], [2.6, 80]])
    weights, nudge = [0.7, 0.3], np.array([[0, -0.5], [0, 0.5]])
    stuck = Setup(data, Mixture(weights, same.means, same.covariances), tol=0)
    freed = Setup(data, Mixture(weights, same.means + nudge, same.covariances))
    stuck = replace(stuck, max_iter=IDENTICAL_ITERATIONS)
    run = Run(run_em(freed if remedied else stuck))

    # The symptom: an E-step that cannot tell one point from another.
    r = [step.mixture.responsibilities(data.X) for step in run.steps]
    blind = [i for i, each in enumerate(r[:-1]) if np.ptp(each, axis=0).max() < 1e-9]
    troubles = {
        2 * i + 1: t("failures.identical.trouble", shares=[fixed(share) for share in r[i][0]])
        for i in blind[:1]
    }
    failed = len(run.steps) - 2 in blind
    other = run_em(stuck if remedied else freed)[-1].log_likelihood
    story = _plain(data, run, other, t(f"failures.identical.{'one' if remedied else 'two'}"))
    [main] = story.panels
    # Drawn wider, so that component 1 still shows from under component 2.
    halo = panels.line(run.mixtures.map(lambda m: geometry.ellipses(m)[0]), 0, width=8, glide=True)
    return replace(
        story,
        panels=[replace(main, marks=[halo, *main.marks]) if blind else main],
        opening=t(f"failures.identical.{'remedied' if remedied else 'opening'}"),
        ending=t(f"failures.identical.{'failed' if failed else 'cured'}", **outcome(run)),
        troubles=troubles,
        failed=failed,
    )


def plateau(remedied: bool) -> Story:
    raw = datasets.load("faithful")
    data = replace(
        raw,
        identity="faithful, standardised",
        X=(raw.X - raw.X.mean(axis=0)) / raw.X.std(axis=0),
        columns=(Message("failures.plateau.x"), Message("failures.plateau.y")),
        one_unit=True,
    )
    start = Mixture([0.5, 0.5], [[-1.5, 1.5], [1.5, -1.5]], [0.1 * np.eye(2)] * 2)
    hasty, patient = (run_em(Setup(data, start, tol=tol)) for tol in (LOOSE_TOL, TOL))
    run = Run(patient if remedied else hasty)
    totals = [step.log_likelihood for step in patient]
    gains = np.diff(totals) / data.n  # gains[i] is made by iteration i + 1
    gap = totals[-1] - run.steps[-1].log_likelihood
    failed = gap > CLEARLY * data.n
    flat = hasty[-1].iteration

    remarks = {}
    if failed:
        values = {"gain": number(gains[flat - 1], 2), "gap": fixed(gap, 0), "iteration": flat}
        ending = t("failures.plateau.failed", tol=LOOSE_TOL, **values)
    else:
        gain = fixed(totals[-1] - totals[flat], 0)
        ending = t("failures.plateau.cured", gain=gain, **outcome(run))
        climbs = flat + 1 + int(np.argmax(gains[flat:] > LOOSE_TOL))
        remarks = {
            2 * flat: t("failures.plateau.flat", iteration=flat),
            2 * climbs: t("failures.plateau.climbs", iteration=climbs),
        }
    scene = Scene(data, start.means, aspect=2.2)
    tolerance = f"{TOL if remedied else LOOSE_TOL:f}".rstrip("0")
    return Story(
        data,
        run,
        [panels.mixture_panel(scene, run.mixtures, run.colourings)],
        [likelihood_curve(run, patient), cards.parameters_card(run.mixtures)],
        t(f"failures.plateau.{'remedied' if remedied else 'opening'}", tol=tolerance),
        ending,
        remarks=remarks,
        notes=scene.notes(),
        failed=failed,
    )


def _plain(data: Data, run: Run, level: float, name: str) -> Story:
    """The usual pictures, with another run's final ℓ to compare with, and no words yet."""
    outlines = np.hstack(geometry.ellipses(run.steps[1].mixture)).T  # (points, 2)
    scene = Scene(data, None if data.one_unit else outlines, aspect=2.2)
    side = likelihood_curve(run, level=(level, name))
    main = panels.mixture_panel(scene, run.mixtures, run.colourings)
    table = cards.parameters_card(run.mixtures)
    return Story(data, run, [main], [side, table], "", "", notes=scene.notes())
