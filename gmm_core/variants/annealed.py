"""Deterministic annealing: EM on a smoothed landscape that is slowly made rough again.

    r_nk ∝ (π_k N(x_n | μ_k, Σ_k))^(1/T)

At a high temperature T every point is shared out widely and small hills melt away. T falls to 1,
where this is plain EM. At each T, EM raises the tempered log-likelihood
T Σ_n ln Σ_k (π_k N(x_n | μ_k, Σ_k))^(1/T), which is minus the free energy. The method is Ueda and
Nakano's (1998).

Heat also melts components into one another, and EM never parts two that are equal. So on each
cooling, components that have merged are nudged apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gmm_core import em
from gmm_core.checks import Array, as_rows, check_between, check_count
from gmm_core.mixture import Mixture, check_start
from gmm_core.moments import Moments
from gmm_core.stopping import MAX_ITER, TOL, Stop, StoppingRule, collapsed_components
from gmm_core.variants.population import Landscape

TEMPERATURE = 2.0
LEVELS = 10
MERGED = 0.5  # means closer than this many standard deviations
NUDGE = 1.0  # in standard deviations


@dataclass(frozen=True, eq=False, slots=True)
class AnnealedStep:
    iteration: int
    mixture: Mixture
    temperature: float  # at which this mixture's responsibilities are taken
    tempered_log_likelihood: float  # never falls while the temperature stays the same
    log_likelihood: float  # the plain one, which may fall while T > 1
    nudged: tuple[int, ...] = ()  # the merged components that were just pushed apart
    stop: Stop | None = None

    def responsibilities(self, X: ArrayLike) -> Array:
        """r_nk at this step's temperature, (N, K)."""
        return e_step(self.mixture.log_joint(X).T, self.temperature)[0].T


class State(NamedTuple):
    mixtures: Mixture  # with any leading axes
    temperature: float
    nudged: NDArray[np.bool_]  # (..., K)


def e_step(log_joint: Array, temperature: float) -> tuple[Array, Array]:
    """EM's E-step with every log-probability divided by T. Overwrites log_joint (..., K, N)."""
    log_joint /= temperature
    r, log_total = em.e_step(log_joint)
    return r, temperature * log_total


def nudge(mixtures: Mixture, rng: np.random.Generator) -> tuple[Mixture, NDArray[np.bool_]]:
    """Push components that lie on top of one another apart, in random directions."""
    means = mixtures.means
    gaps = means[..., None, :, :] - means[..., :, None, :]  # (..., K, K, D)
    distances = np.linalg.norm(gaps @ mixtures.whiteners.mT, axis=-1)  # (..., K, K)
    close = np.maximum(distances, distances.mT) < MERGED  # each is close to itself
    merged, average = close.sum(axis=-1) > 1, close / close.sum(axis=-1, keepdims=True)
    pushes = rng.standard_normal(means.shape)
    pushes -= average @ pushes  # so twins go opposite ways, and a loner stays where it is
    size = np.sqrt(average @ np.square(pushes).sum(axis=-1, keepdims=True))
    pushes *= NUDGE / np.maximum(size, 1e-12)
    means = means + np.matvec(np.linalg.cholesky(mixtures.covariances), pushes)
    return Mixture.unchecked(
        mixtures.weights, means, mixtures.covariances, mixtures.floored
    ), merged


def schedule(temperature: float, levels: int, iterations_per_level: int) -> list[float]:
    """T for each iteration while it is above 1. It falls by the same factor at each level."""
    check_between("temperature", temperature, 1, 1e6)
    check_count("levels", levels)
    check_count("iterations_per_level", iterations_per_level)
    hot = np.geomspace(temperature, 1, levels, endpoint=False)
    return np.repeat(hot[hot > 1], iterations_per_level).tolist()


def anneal(
    landscape: Landscape, starts: Mixture, temperatures: list[float], rng: np.random.Generator
) -> Iterator[tuple[State, tuple[Moments, float], Array]]:
    """The loop, without end: through the temperatures, and then on at T = 1."""
    cooling = chain(temperatures, repeat(1.0))
    unmoved = np.zeros(starts.weights.shape, bool)

    def expect(state: State) -> tuple[tuple[Moments, float], Array]:
        T = state.temperature
        moments, objective = em.expect(landscape.points, state.mixtures, lambda j: e_step(j, T))
        return (moments, T), objective

    def maximise(statistics: tuple[Moments, float]) -> State:
        moments, before = statistics
        mixtures, T, nudged = landscape.m_step(moments), next(cooling), unmoved
        if before > T:
            mixtures, nudged = nudge(mixtures, rng)
        return State(mixtures, T, nudged)

    return em.iterate(State(starts, next(cooling), unmoved), expect, maximise)


def annealed_steps(
    X: ArrayLike,
    start: Mixture,
    covariance_type: str = "full",
    *,
    temperature: float = TEMPERATURE,
    levels: int = LEVELS,
    iterations_per_level: int = 5,
    seed: int = 0,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
) -> Iterator[AnnealedStep]:
    """Anneal on X (N, D) from this temperature, lazily, then run plain EM until it converges.

    Step 0 is the start. The seed decides only the directions of the nudges.
    """
    check_start(start)
    check_count("seed", seed, least=0)
    landscape = Landscape(as_rows(X, start.dimension), start.k, covariance_type)
    temperatures = schedule(temperature, levels, iterations_per_level)
    loop = anneal(landscape, start, temperatures, np.random.default_rng(seed))
    return _steps(landscape, loop, StoppingRule(tol, max_iter))


def _steps(
    landscape: Landscape, loop: Iterator[tuple[State, object, Array]], rule: StoppingRule
) -> Iterator[AnnealedStep]:
    before = -np.inf  # stays so until T is 1: a run that is still hot has not converged
    for iteration, ((mixture, T, nudged), _, objective) in enumerate(loop):
        log_likelihood = float(objective if T == 1 else landscape.expect(mixture)[1])
        stop = rule.reason(iteration, (log_likelihood - before) / landscape.points.n)
        if stop and iteration and collapsed_components(mixture):
            stop = "collapsed"
        moved = tuple(np.flatnonzero(nudged).tolist())
        yield AnnealedStep(iteration, mixture, T, float(objective), log_likelihood, moved, stop)
        if stop:
            return
        if T == 1:
            before = log_likelihood
