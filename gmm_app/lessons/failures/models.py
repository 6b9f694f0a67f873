"""Runs in which EM does its job, for a model that is wrong for the data."""

from dataclasses import replace

import numpy as np

from gmm_app import datasets
from gmm_app.datasets import Data
from gmm_app.figures import panels
from gmm_app.figures.agreement import agreement_title
from gmm_app.figures.numbers import fixed
from gmm_app.figures.scene import Scene
from gmm_app.lessons.failures.starts import best_of_restarts
from gmm_app.lessons.failures.story import Story, agreement, curve
from gmm_app.runs import Run, Setup, run_em
from gmm_app.text import Message, t
from gmm_core import Mixture, Step, make_start, select
from gmm_core.checks import Array
from gmm_core.starts import from_means

MILLIMETRES = 1000
GOOD_AGREEMENT = 0.9
TOO_MANY = 8
FRESH_POINTS = 2000
OVERFITTED = 0.1  # per fresh point: a fall in ℓ from its peak that chance does not explain


def unscaled_units(remedied: bool) -> Story:
    metres = datasets.load("separate", 300)
    data = replace(
        metres,
        identity="separate, in two units",
        X=metres.X * [1, MILLIMETRES],
        columns=(Message("failures.units.x"), Message("failures.units.y")),
        source=None,
        one_unit=False,
    )
    unit = data.X.std(axis=0) if remedied else np.ones(2)
    seen = replace(data, identity=(data.identity, remedied), X=data.X / unit, one_unit=True)
    if remedied:
        seen = replace(seen, columns=(Message("failures.units.z1"), Message("failures.units.z2")))
    means = np.array([[-3, -2500], [0, 1000], [3, 0]]) / unit
    fitted = Run(run_em(Setup(seen, from_means(seen.X, means, "spherical"), "spherical", tol=1e-4)))
    run = Run([_in_units(step, unit, data.n) for step in fitted.steps])

    # The symptom: an E-step that would give the same responsibilities without the first column.
    ignored = [i for i, step in enumerate(run.steps[:-1]) if _ignores_first(data, step.mixture)]
    ratio = round(float(data.X[:, 1].std() / data.X[:, 0].std()))
    troubles = {2 * i + 1: t("failures.units.trouble", ratio=ratio) for i in ignored[:1]}
    index = agreement(data, run.steps[-1].mixture)
    failed = index < GOOD_AGREEMENT

    titles = run.mixtures.map(
        lambda m: agreement_title(t("failures.units.ours"), agreement(data, m))
    )
    ours = panels.mixture_panel(Scene(data), run.mixtures, run.colourings, title=titles, width=1.3)
    its = panels.mixture_panel(
        Scene(seen, aspect=0.9),
        fitted.mixtures,
        fitted.colourings,
        title=t("failures.units.its"),
        caption=t("failures.units.equal"),
    )
    return Story(
        data,
        run,
        [ours, its],
        [panels.likelihood_panel(run)],
        t(f"failures.units.{'remedied' if remedied else 'opening'}"),
        t(f"failures.units.{'failed' if failed else 'cured'}", index=fixed(index)),
        troubles,
        notes=[t("data.about.separate"), t("steps.about_agreement"), t("failures.units.note")],
        failed=failed,
    )


def _in_units(step: Step, unit: Array, n: int) -> Step:
    """A step of a run on X / unit, as a mixture for X itself."""
    m = step.mixture
    mixture = Mixture(m.weights, m.means * unit, m.covariances * np.outer(unit, unit))
    total = step.log_likelihood - n * float(np.log(unit).sum())
    return replace(step, mixture=mixture, log_likelihood=total)


def _ignores_first(data: Data, mixture: Mixture) -> bool:
    levelled = np.c_[np.full(data.n, data.X[:, 0].mean()), data.X[:, 1]]
    change = mixture.responsibilities(levelled) - mixture.responsibilities(data.X)
    return bool(np.abs(change).max() < 0.01)


def too_many_components(remedied: bool) -> Story:
    data = datasets.load("separate", 90)
    assert data.source
    fresh = data.source.sample(FRESH_POINTS, seed=1)[0]
    if remedied:
        k = select(data.X, range(1, TOO_MANY + 1), ["full"]).best.k
        run = Run(best_of_restarts(data, k))
    else:
        k = TOO_MANY
        run = Run(run_em(Setup(data, make_start(data.X, k, "points", seed=1), tol=1e-4)))
    trained = [step.log_likelihood / data.n for step in run.steps]
    tested = [float(step.mixture.log_density(fresh).mean()) for step in run.steps]

    # The symptom: from its peak on, the fit to fresh points only gets worse.
    peak = int(np.argmax(tested))
    failed = tested[peak] - tested[-1] > OVERFITTED
    troubles = (
        {2 * (peak + 1): t("failures.too_many.trouble", iteration=peak + 1)} if failed else {}
    )
    scores = {"k": k, "trained": fixed(trained[-1]), "tested": fixed(tested[-1])}

    scene = Scene(data, aspect=2.2)
    truth = t("failures.too_many.truth")
    side = [
        curve(run, values, t(name), (float(data.source.log_density(X).mean()), truth))
        for values, name, X in (
            (trained, "failures.too_many.trained", data.X),
            (tested, "failures.too_many.tested", fresh),
        )
    ]
    return Story(
        data,
        run,
        [panels.mixture_panel(scene, run.mixtures, run.colourings)],
        side,
        t("failures.too_many.remedied", k=k, most=TOO_MANY)
        if remedied
        else t("failures.too_many.opening", k=k, n=data.n),
        t(f"failures.too_many.{'failed' if failed else 'cured'}", **scores),
        troubles,
        notes=[*scene.notes(), t("failures.too_many.note", count=FRESH_POINTS)],
        failed=failed,
    )
