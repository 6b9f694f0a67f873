"""Restarts, annealing and the genetic search, compared on an equal budget of EM iterations.

In each trial a method spends the budget as it likes and names one mixture. Plain EM then takes that
mixture to the top of its hill, free of charge and alike for all. The trial succeeds if this is the
highest sound top that any trial reached, which is not proof that no higher one exists.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gmm_core.checks import Array, check_count
from gmm_core.mixture import Mixture
from gmm_core.variants import annealed, genetic
from gmm_core.variants.population import Landscape, Population, take

METHODS = ("single", "restarts", "annealed", "genetic")
RUN = 30  # iterations in one restart, and in one generation of the genetic search
SAME_TOP = 1e-3  # per point: log-likelihoods closer than this count as the same optimum
FINISH = 300  # the most free iterations


@dataclass(frozen=True, eq=False)
class Contest:
    budget: int  # EM iterations for each trial of each method
    ends: Mapping[str, Population]  # for each method, where each trial ended
    target: float  # the best sound log-likelihood seen; −∞ if none was sound
    margin: float  # a trial succeeds within this of the target

    def successes(self, method: str) -> NDArray[np.bool_]:
        """For each trial, whether it reached the target."""
        ends = self.ends[method]
        return ~ends.degenerate & (ends.log_likelihoods >= self.target - self.margin)

    @property
    def success_rates(self) -> dict[str, float]:
        return {method: float(self.successes(method).mean()) for method in self.ends}


def _winners(population: Population) -> Mixture:
    """The best member of each trial: (R, P) -> (R,)."""
    return take(population.stack, (np.arange(len(population)), population.ranking[:, 0]))


def _finish(landscape: Landscape, mixtures: Mixture) -> Population:
    """Climb to the top, letting each trial drop out when it is there."""
    parts = [part.copy() for part in (mixtures.weights, mixtures.means, mixtures.covariances)]
    floored, going = mixtures.floored.copy(), np.arange(len(mixtures.weights))
    heights: Array = np.full(len(going), -np.inf)
    for _ in range(FINISH // 10):
        now = landscape.climb(mixtures, 10)
        stack, rising = now.stack, now.log_likelihoods - heights[going] > 1e-5 * landscape.points.n
        parts[0][going], parts[1][going] = stack.weights, stack.means
        parts[2][going], floored[going] = stack.covariances, stack.floored
        heights[going] = now.log_likelihoods
        if not rising.any():
            break
        mixtures, going = take(stack, rising), going[rising]
    return landscape.judge(Mixture.unchecked(parts[0], parts[1], parts[2], floored), heights)


def compare(
    X: ArrayLike,
    k: int,
    covariance_type: str = "full",
    *,
    budget: int = 240,
    trials: int = 20,
    temperature: float = annealed.TEMPERATURE,
    seed: int = 0,
) -> Contest:
    """Try each method `trials` times on X (N, D). The budget is a multiple of 30.

    single    One random start with the whole budget: the yardstick.
    restarts  budget / 30 random starts of 30 iterations each.
    annealed  The same start as `single`, cooled from `temperature` over the whole budget.
    genetic   budget / 30 generations of 6 members, each with 5 iterations.
    """
    landscape = Landscape(X, k, covariance_type)
    check_count("budget", budget, least=RUN)
    if budget % RUN:
        raise ValueError(f"budget must be a multiple of {RUN}, not {budget}")
    check_count("trials", trials)
    check_count("seed", seed, least=0)
    temperatures = annealed.schedule(temperature, annealed.LEVELS, budget // annealed.LEVELS)
    rng, runs = np.random.default_rng(seed), budget // RUN

    starts = landscape.random_starts((trials,), rng)
    cooling = annealed.anneal(landscape, starts, temperatures, rng)
    shape = (trials, genetic.SIZE)
    evolution = genetic.evolve(landscape, shape, RUN // genetic.SIZE, genetic.MUTATION, rng)
    named = {
        "single": landscape.climb(starts, budget).stack,
        "restarts": _winners(landscape.climb(landscape.random_starts((trials, runs), rng), RUN)),
        "annealed": next(islice(cooling, budget, None))[0].mixtures,
        "genetic": _winners(next(islice(evolution, runs - 1, None))[1]),
    }
    ends = {method: _finish(landscape, mixtures) for method, mixtures in named.items()}
    target = max(e.log_likelihoods[~e.degenerate].max(initial=-np.inf) for e in ends.values())
    return Contest(budget, MappingProxyType(ends), float(target), SAME_TOP * landscape.points.n)
