import warnings
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import logsumexp, xlogy
from sklearn.mixture import BayesianGaussianMixture

from gmm_core import Mixture, em, make_start
from gmm_core.moments import Moments
from gmm_core.variants.bayesian import WEIGHT_PRIORS, bayesian_steps, make_prior

BLOBS = Mixture([0.5, 0.3, 0.2], [[0, 0], [6, 1], [2, 7]], [np.eye(2)] * 3)


def evidence(X, prior):
    """ln p(X) for one Gaussian, as a product of Student-t predictions."""
    m, S = prior.component.means[0], prior.component.covariances[0]
    beta, nu, total = prior.mean_precision, prior.degrees_of_freedom, 0.0
    for x in X:
        df = nu - len(m) + 1
        total += stats.multivariate_t(m, S * (beta + 1) / (beta * df), df).logpdf(x)
        S = S + beta / (beta + 1) * np.outer(x - m, x - m)
        m, beta, nu = m + (x - m) / (beta + 1), beta + 1, nu + 1
    return total


@pytest.mark.parametrize("D", [1, 2, 4])
def test_with_one_component_the_elbo_is_the_exact_evidence(D):
    X = np.random.default_rng(D).normal(size=(30, D)) * np.arange(1, D + 1)
    prior = make_prior(X, mean=np.ones(D), mean_precision=0.3, degrees_of_freedom=D + 1.5)
    *_, last = bayesian_steps(X, make_start(X, 1), prior)
    assert_allclose(last.elbo, evidence(X, prior), rtol=1e-10)


def test_the_elbo_lies_just_below_the_evidence_summed_over_every_labelling():
    X = np.array([[-5.1], [-4.8], [-5.3], [4.9], [5.2], [5.4]])
    prior = make_prior(X, concentration=2, covariance=0.1, mean_precision=0.01)
    terms = [
        stats.betabinom(6, 2, 2).logpmf(sum(z))
        - stats.binom(6, 0.5).logpmf(sum(z))
        + 6 * np.log(0.5)
        + sum(evidence(X[np.array(z) == k], prior) for k in (0, 1))
        for z in product((0, 1), repeat=6)
    ]
    *_, last = bayesian_steps(X, make_start(X, 2), prior)
    assert last.elbo < logsumexp(terms)
    assert_allclose(last.elbo, max(terms), atol=0.01)  # q covers one of the two mirror images


@pytest.mark.parametrize("weights", WEIGHT_PRIORS)
def test_the_elbo_agrees_with_its_definition_by_sampling(weights):
    X, rng, draws = BLOBS.sample(25)[0] / 3, np.random.default_rng(0), 600
    prior = make_prior(X, weights, 1.5)
    *_, step = bayesian_steps(X, make_start(X, 3), prior, max_iter=4)
    q, r = step.posterior, step.posterior.responsibilities(X)
    if weights == "dirichlet":
        pi = rng.dirichlet(1.5 + q.counts, draws)
        total = stats.dirichlet([1.5] * 3).logpdf(pi.T)
        total -= stats.dirichlet(1.5 + q.counts).logpdf(pi.T)
    else:
        sticks = stats.beta(1 + q.counts, 1.5 + 25 - q.counts.cumsum())
        v = sticks.rvs((draws, 3), rng)
        pi = v * np.cumprod(1 - v, axis=1) / (1 - v)
        total = (stats.beta(1, 1.5).logpdf(v) - sticks.logpdf(v)).sum(axis=1)
    total += np.log(pi) @ r.sum(axis=0) - xlogy(r, r).sum()

    def normal(x, mean, precision):
        gap = x - mean
        distance = np.vecdot(gap, np.matvec(precision, gap))
        return (np.linalg.slogdet(precision)[1] - distance) / 2 - np.log(2 * np.pi)

    before = stats.wishart(2, np.linalg.inv(prior.component.covariances[0]))
    for k, (beta, nu) in enumerate(zip(q.mean_precisions, q.degrees_of_freedom, strict=True)):
        after = stats.wishart(nu, np.linalg.inv(q.mixture.covariances[k] * nu))
        L, m = after.rvs(draws, rng), q.mixture.means[k]
        mu = m + np.matvec(np.linalg.cholesky(np.linalg.inv(beta * L)), rng.normal(size=(draws, 2)))
        total += before.logpdf(L.T) - after.logpdf(L.T) + r[:, k] @ normal(X[:, None], mu, L)
        total += normal(mu, prior.component.means[0], L) - normal(mu, m, beta * L)
    assert_allclose(step.elbo, total.mean(), atol=4 * total.std() / draws**0.5)
    assert total.std() / draws**0.5 < 0.05


@pytest.mark.parametrize("weights", WEIGHT_PRIORS)
@pytest.mark.parametrize("iterations", [1, 25])
def test_updates_agree_with_scikit_learn(faithful, weights, iterations):
    r = make_start(faithful, 5, "points").responsibilities(faithful)

    class FromOurStart(BayesianGaussianMixture):
        def _initialize_parameters(self, X, *args, **kwargs):
            self._initialize(X, r)

    kind = "dirichlet_distribution" if weights == "dirichlet" else weights
    oracle = FromOurStart(n_components=5, tol=0, reg_covar=0, max_iter=iterations)
    oracle.set_params(weight_concentration_prior_type=kind, weight_concentration_prior=0.3)
    with warnings.catch_warnings(action="ignore"):
        oracle.fit(faithful)
    start = em.m_step(Moments.of(faithful.T, r.T), "full", np.full(2, 1e-20))
    prior = make_prior(faithful, weights, 0.3)
    *_, last = bayesian_steps(faithful, start, prior, tol=0, max_iter=iterations)
    assert last.stop == "max_iter"
    assert_allclose(last.mixture.weights, oracle.weights_, rtol=1e-7)
    assert_allclose(last.mixture.means, oracle.means_, rtol=1e-7)
    assert_allclose(last.mixture.covariances, oracle.covariances_, rtol=1e-7)
    assert_allclose(
        last.posterior.responsibilities(faithful), oracle.predict_proba(faithful), atol=1e-8
    )


@given(st.integers(0, 999), st.integers(1, 3), st.sampled_from(WEIGHT_PRIORS), st.floats(-6, 4))
def test_the_elbo_never_falls(seed, D, weights, power):
    X = np.random.default_rng(seed).standard_t(3, size=(60, D))
    start, prior = make_start(X, 6, "points", seed=seed), make_prior(X, weights, 10**power)
    elbos = [step.elbo for step in bayesian_steps(X, start, prior, max_iter=30)]
    assert (np.diff(elbos) > -1e-7).all()


@pytest.mark.parametrize("weights", WEIGHT_PRIORS)
def test_spare_components_fade_in_any_units(weights):
    X = BLOBS.sample(400)[0]
    ends = [
        list(bayesian_steps(Y, make_start(Y, 8), make_prior(Y, weights)))[-1]
        for Y in (X, X * [1e-7, 1e4] + [0, 1e9])
    ]
    assert [(end.stop, len(end.active)) for end in ends] == [("converged", 3)] * 2
    assert_allclose(ends[1].elbo, ends[0].elbo - 400 * np.log(1e-3), atol=1e-3)


def test_constant_and_collinear_columns_are_no_trouble():
    x = np.random.default_rng(0).normal(size=200)
    X = np.column_stack([x, 3 * x, np.full(200, 7)])
    elbos = [step.elbo for step in bayesian_steps(X, make_start(X, 3), max_iter=20)]
    assert (np.diff(elbos) > -1e-5).all()


@pytest.mark.parametrize(
    "bad", [{"weights": "beta"}, {"concentration": 0}, {"degrees_of_freedom": 1}]
)
def test_a_bad_prior_is_named(faithful, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        make_prior(faithful, **bad)
