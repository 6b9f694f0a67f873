from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

from gmm_core import DataError, fit
from gmm_core.variants.erlang import ErlangMixture, erlang_steps
from gmm_core.variants.erlang_search import fit_erlang, search_steps, select_erlang

TRUTH = ErlangMixture([0.5, 0.3, 0.2], [2, 10, 30], 1.5)


@given(st.lists(st.integers(1, 2000), min_size=1, max_size=4), st.floats(-8, 8))
def test_densities_agree_with_scipy(shapes, power):
    mixture = ErlangMixture(np.full(len(shapes), 1 / len(shapes)), shapes, 10**power)
    x = np.append(mixture.sample(20)[0], [0, -1])
    oracle = stats.gamma(shapes, scale=10**power)
    assert_allclose(np.exp(mixture.log_density(x)), oracle.pdf(x[:, None]).mean(axis=1), rtol=1e-9)
    assert_allclose(mixture.cdf(x), oracle.cdf(x[:, None]).mean(axis=1), rtol=1e-9)
    assert_allclose([mixture.means, mixture.variances], oracle.stats())


@given(st.integers(0, 999), st.integers(1, 4))
def test_the_likelihood_never_falls(seed, k):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, rng.uniform(0.1, 2), rng.choice([20, 600]))
    start = ErlangMixture(rng.dirichlet(np.ones(k)), rng.integers(1, 30, k), 1.0)
    for run in (erlang_steps(x, start, max_iter=25), search_steps(x, start)):
        steps = list(run)
        assert (np.diff([step.log_likelihood for step in steps]) > -1e-8).all()
        assert_allclose(steps[-1].log_likelihood, steps[-1].mixture.log_density(x).sum())
        assert [bool(step.stop) for step in steps] == [False] * (len(steps) - 1) + [True]


def test_em_ends_where_a_general_optimiser_does():
    x = TRUTH.sample(500)[0]

    def loss(p):
        return -np.log(stats.gamma.pdf(x[:, None], [2, 15], scale=p[1]) @ [p[0], 1 - p[0]]).sum()

    oracle = optimize.minimize(loss, [0.5, 2], bounds=[(0.01, 0.99), (0.5, 9)], tol=1e-12)
    *_, last = erlang_steps(x, ErlangMixture([0.5, 0.5], [2, 15], 2), tol=1e-13)
    assert_allclose([last.mixture.weights[0], last.mixture.scale], oracle.x, rtol=1e-4)


def test_the_search_matches_trying_every_pair_of_shapes():
    x = ErlangMixture([0.6, 0.4], [2, 7], 1).sample(200)[0]
    starts = (
        ErlangMixture([0.5, 0.5], m, x.mean() / np.mean(m)) for m in combinations(range(1, 13), 2)
    )
    best = max(list(erlang_steps(x, start))[-1].log_likelihood for start in starts)
    assert fit_erlang(x, 2).log_likelihood == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("unit", [1, 1e-9, 1e12])
def test_known_parameters_are_recovered_in_any_unit(unit):
    x = TRUTH.sample(20000)[0] * unit
    best = select_erlang(x, range(1, 6)).best
    assert best.mixture.shapes.tolist() == [2, 10, 30]
    assert_allclose(best.mixture.weights, TRUTH.weights, atol=0.01)
    assert_allclose(best.mixture.scale, 1.5 * unit, rtol=0.01)
    assert_allclose(best.bic, -2 * best.mixture.log_density(x).sum() + 6 * np.log(20000))


def test_bic_prefers_it_to_gaussians_on_skewed_values():
    x = TRUTH.sample(1000)[0]
    assert fit_erlang(x, 3).bic < fit(x, 3).bic - 20


@pytest.mark.parametrize(
    "x", [[1, 2], [0.1 + 0.2, 0.3, 1, 2], [1e-200, 1e-199, 3e-200], [1e-30, 1, 2, 3, 1e30]]
)
def test_awkward_values_give_a_finite_fit(x):
    assert all(np.isfinite(found.bic) for found in select_erlang(x).fits)


def test_spikes_on_ratings_or_on_a_few_values_never_win():
    rng = np.random.default_rng(0)
    for x in (rng.integers(1, 6, 400), rng.gamma(5, size=7)):
        found = select_erlang(x)
        assert found.fits[-1].degenerate
        assert found.best.k <= 2


def test_values_that_are_not_positive_are_named():
    with pytest.raises(DataError, match=r"x\[1\] is 0") as caught:
        fit_erlang([3, 0, -2, 5], 1)
    assert caught.value.code == "not_positive"
    assert caught.value.values == {"count": 2, "row": 2, "value": 0}


def test_a_component_for_each_distinct_value_is_refused():
    assert [found.k for found in select_erlang([1, 2, 3] * 9).fits] == [1, 2]
    with pytest.raises(DataError, match="distinct"):
        fit_erlang([4, 4, 4], 1)


@pytest.mark.parametrize("bad", [([1], [1.5], 1), ([1], [0], 1), ([0.5], [1], 1), ([1], [1], 0)])
def test_a_bad_mixture_is_refused(bad):
    with pytest.raises(ValueError, match="must"):
        ErlangMixture(*bad)
