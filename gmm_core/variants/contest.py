"""Restarts, annealing and the genetic search, compared on an equal budget of EM iterations.

In each trial a method spends the budget as it likes and names one mixture. Plain EM then takes that
mixture to the top of its hill, free of charge and alike for all. The trial succeeds if this is the
highest sound top that any trial reached, which is not proof that no higher one exists.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gmm_core.checks import check_count
from gmm_core.mixture import Mixture
from gmm_core.variants import annealed, genetic
from gmm_core.variants.population import Landscape, Population

METHODS = ("single", "restarts", "annealed", "genetic")
RUN = 30  # iterations in one restart, and in one generation of the genetic search
SAME_TOP = 1e-3  # per point: log-likelihoods closer than this count as the same optimum
FINISH = 300  # the most free iterations


@dataclass(frozen=True, eq=False)
class Contest:
    budget: int  # EM iterations for each trial of each method
    ends: Mapping[str, Population]  # for each method, where each trial ended
    margin: float  # a trial succeeds within this of the target

    @property
    def target(self) -> float:
        """The best sound log-likelihood seen, or −∞ if none was sound."""
        sound = [ends.log_likelihoods[~ends.degenerate] for ends in self.ends.values()]
        return float(np.concatenate(sound).max(initial=-np.inf))

    def successes(self, method: str) -> NDArray[np.bool_]:
        """For each trial, whether it reached the target."""
        ends = self.ends[method]
        return ~ends.degenerate & (ends.log_likelihoods >= self.target - self.margin)

    @property
    def success_rates(self) -> dict[str, float]:
        return {method: float(self.successes(method).mean()) for method in self.ends}


def _winners(population: Population) -> Mixture:
    """The best member of each trial: (R, P) -> (R,)."""
    return population.stack.take((np.arange(len(population)), population.ranking[:, 0]))


def _finish(landscape: Landscape, mixtures: Mixture) -> Population:
    """Climb to the top, letting each trial drop out when it is there."""
    heights = np.full(len(mixtures.weights), -np.inf)
    going, ended, ends = np.arange(len(heights)), [], []
    for left in reversed(range(FINISH // 10)):
        now = landscape.climb(mixtures, 10)
        rising = (now.log_likelihoods - heights[going] > 1e-5 * landscape.points.n) & (left > 0)
        heights[going] = now.log_likelihoods
        ended.append(going[~rising])
        ends.append(now.stack.take(~rising))
        if not rising.any():
            break
        mixtures, going = now.stack.take(rising), going[rising]
    return landscape.judge(Mixture.joined(ends).take(np.concatenate(ended).argsort()), heights)


def contest_steps(
    X: ArrayLike,
    k: int,
    covariance_type: str = "full",
    *,
    budget: int = 240,
    trials: int = 20,
    temperature: float = annealed.TEMPERATURE,
    seed: int = 0,
) -> Iterator[Contest]:
    """Try each method `trials` times on X (N, D), lazily: the standings after each method.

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

    def answers() -> Iterator[Mixture]:
        starts = landscape.random_starts((trials,), rng)
        yield landscape.climb(starts, budget).stack
        yield _winners(landscape.climb(landscape.random_starts((trials, runs), rng), RUN))
        cooling = annealed.anneal(landscape, starts, temperatures, rng)
        yield next(islice(cooling, budget, None))[0].mixtures
        shape = (trials, genetic.SIZE)
        evolution = genetic.evolve(landscape, shape, RUN // genetic.SIZE, genetic.MUTATION, rng)
        yield _winners(next(islice(evolution, runs - 1, None))[1])

    def standings() -> Iterator[Contest]:
        ends: dict[str, Population] = {}
        for method, mixtures in zip(METHODS, answers(), strict=True):
            ends = {**ends, method: _finish(landscape, mixtures)}
            yield Contest(budget, ends, SAME_TOP * landscape.points.n)

    return standings()


def compare(X: ArrayLike, k: int, covariance_type: str = "full", **settings: Any) -> Contest:
    """The final standings of `contest_steps`, whose settings it takes."""
    return deque(contest_steps(X, k, covariance_type, **settings), maxlen=1)[0]
