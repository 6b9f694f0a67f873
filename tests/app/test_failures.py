"""Each case really fails and each remedy really works, as scikit-learn and SciPy judge them."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from gmm_app.lessons.failures import CASES, arithmetic, shapes
from gmm_app.text import speaking
from gmm_core import Mixture, em_steps


@cache
def story(case, remedied=False):
    return CASES[case](remedied)


def end(case, remedied=False):
    return story(case, remedied).run.steps[-1]


def agreement(case, remedied=False):
    data = story(case, remedied).data
    return adjusted_rand_score(data.truth, end(case, remedied).mixture.labels(data.X))


def first_warning(case):
    return next(frame for frame in story(case).frames() if frame.warning)


def sklearn_from(mixture, X, **options):
    return GaussianMixture(
        mixture.k,
        weights_init=mixture.weights,
        means_init=mixture.means,
        precisions_init=np.linalg.inv(mixture.covariances),
        reg_covar=0,
        **options,
    ).fit(X)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("case", CASES)
def test_a_case_ends_in_a_warning_and_its_remedy_has_none(case, language):
    with speaking(language):
        broken, fixed = (CASES[case](remedied).show() for remedied in (False, True))
    assert broken.frames[-1].warning and not broken.frames[0].warning
    assert not any(frame.warning for frame in fixed.frames)
    assert max(len(broken.payload), len(fixed.payload)) < 1e6


def test_the_local_optimum_is_a_trap_however_long_em_runs():
    X = story("local").data.X
    for_ever = sklearn_from(end("local").mixture, X, tol=1e-12, max_iter=5000)
    assert for_ever.score(X) * len(X) < end("local", True).log_likelihood - 100
    assert agreement("local") < 0.6 and agreement("local", True) == 1
    assert "components 1 and 2 share one group, while component 3" in story("local").ending


def test_identical_starts_stay_one_gaussian_until_nudged():
    X, stuck = story("identical").data.X, end("identical")
    one = multivariate_normal(X.mean(axis=0), np.cov(X.T, bias=True))
    assert stuck.log_likelihood == pytest.approx(one.logpdf(X).sum())
    assert stuck.mixture.weights == pytest.approx([0.7, 0.3])
    assert first_warning("identical").step == 1
    assert "0.70, 0.30" in first_warning("identical").sentence
    assert end("identical", True).log_likelihood == pytest.approx(-1130.26396, abs=1e-3)


def test_a_component_collapses_unless_the_floor_lets_it_escape():
    spike, sound = end("collapse"), end("collapse", True)
    assert (spike.stop, spike.iteration) == ("collapsed", 2)
    assert spike.mixture.covariances.min() < 1e-20
    assert "x = 6.22" in first_warning("collapse").sentence
    assert sound.stop == "converged" and sound.mixture.covariances.min() > 0.8
    assert sound.log_likelihood == pytest.approx(-38.913372, abs=1e-3)
    assert spike.log_likelihood > sound.log_likelihood


def test_the_plateau_fools_scikit_learn_too():
    X, start = story("plateau").data.X, story("plateau").run.steps[0].mixture
    theirs = sklearn_from(start, X)
    assert theirs.converged_
    assert end("plateau").stop == "converged"
    assert end("plateau").log_likelihood == pytest.approx(theirs.score(X) * len(X), abs=0.5)
    assert end("plateau", True).log_likelihood == pytest.approx(-385.4607, abs=1e-3)


def test_plain_densities_underflow_and_logarithms_do_not():
    X, start = story("underflow").data.X, story("underflow").run.steps[0].mixture
    bells = zip(start.means, start.covariances, strict=True)
    lost = sum(0.5 * multivariate_normal(*bell).pdf(X) for bell in bells) == 0
    naive = arithmetic.naive_e_step(X, start)
    assert lost.any() and (np.isnan(naive).all(axis=1) == lost).all()
    assert first_warning("underflow").step == 1
    assert f"for {lost.sum()} points" in first_warning("underflow").sentence
    assert end("underflow", True).log_likelihood == pytest.approx(-1130.26396, abs=1e-3)


def test_one_column_decides_until_the_units_are_scaled():
    assert agreement("units") < 0.5 and agreement("units", True) > 0.98
    assert first_warning("units").step == 1
    X, fixed = story("units").data.X, end("units", True)
    assert fixed.log_likelihood == pytest.approx(fixed.mixture.log_density(X).sum())


@pytest.mark.parametrize("covariance_type", ["diag", "full"])
def test_the_other_remedy_for_units_works_too(covariance_type):
    data, start = story("units").data, story("units", True).run.steps[0].mixture
    *_, last = em_steps(data.X, start, covariance_type)
    assert adjusted_rand_score(data.truth, last.mixture.labels(data.X)) > 0.98


def test_too_many_components_fit_the_sample_better_and_fresh_points_worse():
    source = story("too_many").data.source
    fresh = source.sample(5000, seed=123)[0]
    many, few = end("too_many"), end("too_many", True)
    assert (many.mixture.k, few.mixture.k) == (8, 3)
    assert many.log_likelihood > few.log_likelihood
    true, overfitted, chosen = (
        m.log_density(fresh).mean() for m in (source, many.mixture, few.mixture)
    )
    assert true - chosen < 0.15 and true - overfitted > 0.5
    assert 0 < first_warning("too_many").step < story("too_many").run.numbers[-1]


@pytest.mark.parametrize("case", ["moons", "rings"])
def test_two_gaussians_miss_the_shapes_that_the_other_methods_find(case):
    data = story(case).data
    assert agreement(case) < 0.6
    groups = [data.X[data.truth == g] for g in (0, 1)]
    ideal = Mixture([0.5, 0.5], [g.mean(axis=0) for g in groups], [np.cov(g.T) for g in groups])
    if case == "moons":  # its ending says that no start would do
        labels = sklearn_from(ideal, data.X, tol=1e-6, max_iter=500).predict(data.X)
        assert adjusted_rand_score(data.truth, labels) < 0.6
    for labels in shapes.rivals(data).values():
        assert adjusted_rand_score(data.truth, labels) > 0.98
    r = end(case, True).mixture.responsibilities(data.X)
    assert adjusted_rand_score(data.truth, shapes.join(r, 2)[r.argmax(axis=1)]) > 0.98


def test_one_click_plays_a_case_and_another_its_remedy(open_page):
    page = open_page("failures")
    assert not page.visit.plays
    page.set("case", "collapse")
    assert page.visit.plays and page.show.frames[-1].warning
    epoch = page.visit.epoch
    page.app.button(key="remedy").click()
    page.run()
    assert page.visit.plays and page.visit.epoch > epoch and not page.show.frames[-1].warning
    assert page.visit.read == {"case": "collapse", "remedy": "1"}
    page.set("case", "plateau")
    assert page.visit.read == {"case": "plateau", "remedy": None}


def test_a_link_carries_the_case_and_the_remedy(open_page):
    page = open_page("failures?case=plateau&remedy=1")
    assert "above the plateau" in page.show.frames[-1].sentence
    assert open_page("failures?case=nonsense").warnings
