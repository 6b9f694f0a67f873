"""The search for the best fit of every model: each K with each covariance type.

sweep    Every model gets a few fresh starts, and some grown from the fit with K − 1.
refine   The models that may win get many more, and lend their fits to their neighbours.
carry    On large data both happen on a sample. The fits then move to more rows, where the
         leaders are refined again, since more rows can show groups that fewer could not.
"""

from collections.abc import Sequence

import numpy as np

from gmm_core import proposals
from gmm_core.checks import Array
from gmm_core.columns import sample_rows
from gmm_core.covariance import COVARIANCE_TYPES, free_parameters
from gmm_core.problem import COLLAPSED, SOUND, Problem, Work
from gmm_core.proposals import Draft, Views, as_starts
from gmm_core.race import SAME, Runs, climb, race
from gmm_core.stopping import TOL

Model = tuple[str, int]  # covariance type, K

SAMPLE = 2000  # rows on which the search begins
MIDDLE = 60_000  # rows on which it goes on, if there are many more still
ROUGH = 2e-5  # gain per point and round at which a model that is not in the lead may stop
CLOSE = 12.0  # a model within this much BIC of the leader may yet overtake it
COSTLY = 0.004  # seconds per iteration, per 2,000 rows, from which hopeless K are skipped


class Search:
    """Fits the models to X (N, D). After `run`, `best` holds a single run for each."""

    def __init__(self, X: Array, models: Sequence[Model], seed: int) -> None:
        self.X, self.models, self.seed = X, list(models), seed
        self.best: dict[Model, Runs] = {}
        self.trials: dict[Model, Array] = {}  # per point, how far each start was from the best
        self.done = 0.0
        first = max(SAMPLE, 6 * X.shape[1], 50 * max(k for _, k in models))
        self.sizes = [size for size in (first, max(MIDDLE, 4 * first)) if 2 * size < len(X)]
        self.sizes.append(len(X))

    def run(self) -> Work[None]:
        types = dict.fromkeys(t for t, _ in self.models)
        shares = np.cumsum([0, *(2 + (size / SAMPLE) ** 0.3 for size in self.sizes)])
        for self.stage, size in enumerate(self.sizes):
            begin, end = shares[self.stage : self.stage + 2] / shares[-1]
            middle = begin + (end - begin) * (0.6 if len(self.models) > 1 else 0.1)
            yield
            rows = sample_rows(self.X, size, self.seed)
            self.problems = Problem.each(rows, types)
            self.n = size
            yield
            if self.stage == 0:
                self.views = Views(rows)
                yield from self._sweep(begin, middle)
            else:
                yield from self._carry(begin, middle)
            yield from self._refine(end)

    def bic(self, model: Model) -> float:
        """Infinite for a degenerate fit."""
        flaw, log_likelihood = self.best[model].standing
        return np.inf if flaw else self._penalty(model) - 2 * log_likelihood

    def _penalty(self, model: Model) -> float:
        return free_parameters(model[1], self.X.shape[1], model[0]) * float(np.log(self.n))

    def _ranked(self) -> list[Model]:
        return sorted(self.best, key=lambda model: (round(self.bic(model), 4), model[1]))

    def _rng(self, model: Model, *purpose: int) -> np.random.Generator:
        """Each model has its own, so its fresh starts do not depend on which others are fitted."""
        key = [self.seed, COVARIANCE_TYPES.index(model[0]), model[1], self.stage, *purpose]
        return np.random.default_rng(key)

    def _afford(self, model: Model, seconds: float, least: int, most: int) -> int:
        """How many starts can take one iteration in this time."""
        return int(min(max(seconds / self.problems[model[0]].cost(model[1]), least), most))

    def _offer(self, model: Model, run: Runs) -> bool:
        """Keep the better run, and say whether the new one is on a higher hill."""
        old = self.best[model].standing if model in self.best else (-COLLAPSED - 1, 0.0)
        if run.standing > old:
            self.best[model] = run
        return run.standing > (old[0], old[1] + max(SAME, ROUGH * self.n))

    def _hopeless(self, model: Model) -> bool:
        """Whether the model is slow to fit, and BIC has been getting worse on the way to it."""
        t, k = model
        if self.problems[t].cost(k) < COSTLY * max(1, self.n / SAMPLE / 4):
            return False
        bics = [self.bic(m) for m in self.best if m[0] == t and m[1] < k]
        return len(bics) > 2 and min(bics[-2:]) >= min(bics[:-2])

    def _sweep(self, begin: float, end: float) -> Work[None]:
        possible = [(t, k) for t, k in self.models if self.problems[t].can_hold(k)]
        models = possible or [min(self.models, key=self._penalty)]
        for i, model in enumerate(models):
            self.done = begin + (end - begin) * i / len(models)
            t, k = model
            if self._hopeless(model):
                continue
            problem, rng = self.problems[t], self._rng(model, 0)
            count = 1 if k == 1 else self._afford(model, 2e-4, 6, 12)
            count = min(count, self._afford(model, 0.05, 2, 12))
            drafts = [self.views.fresh(k, count, t, rng)]
            if (t, k - 1) in self.best:
                cuts = min(k - 1, self._afford(model, 0.02, 1, 4))
                drafts.append((yield from self._grown((t, k - 1), cuts, 1, rng)))
            heats = [(0, 3), (1, 15)]
            yield from self._trial(model, drafts, heats, ROUGH * problem.n)

    def _trial(
        self, model: Model, drafts: list[Draft], heats: list[tuple[int, int]], tol: float
    ) -> Work[None]:
        problem = self.problems[model[0]]
        run, trials = yield from race(problem, as_starts(problem, *drafts), heats, tol)
        self._offer(model, run)
        self.trials[model] = trials / self.n

    def _carry(self, begin: float, end: float) -> Work[None]:
        if self.stage == 1:  # from now on, the trials are measured from the fit that they led to
            for model in self.trials:
                self.trials[model] -= self.best[model].log_likelihood[0] / self.sizes[0]
        earlier, self.best = self.best, {}
        for i, model in enumerate(m for m in self.models if m in earlier):
            self.done = begin + (end - begin) * i / len(earlier)
            if not self._hopeless(model):
                starts = earlier[model].mixture
                rounds = int(self.stage == 1)
                self.best[model] = yield from climb(self.problems[model[0]], starts, rounds, 0)

    def _refine(self, end: float) -> Work[None]:
        """Work on whichever leading model has something left to try, until none has."""
        searched: set[Model] = set()
        lent: dict[Model, tuple[int, float]] = {}
        settled: dict[Model, Runs] = {}
        while True:
            self.done += (end - self.done) / 6
            ranked = self._ranked()
            leader = ranked[0]
            lead = self.bic(leader)
            close = [m for m in ranked[1:3] if self.bic(m) < lead + CLOSE and self.stage == 0]
            champions = list({t: (t, k) for t, k in reversed(ranked)}.values())
            lenders = [leader, *(m for m in champions if self._is_cheap(m))]
            lenders = [m for m in lenders if self._has_risen(m, lent.get(m))]
            waiting = [m for m in [leader, *close] if m not in searched]
            if self.stage > 0 and settled.get(leader) is not self.best[leader]:
                yield from self._settle(leader)
                settled[leader] = self.best[leader]
            elif lenders:
                lent[lenders[0]] = self.best[lenders[0]].standing
                yield from self._lend(lenders[0])
            elif waiting:
                searched.add(waiting[0])
                yield from self._deepen(waiting[0])
            elif unsettled := [m for m in [leader, *close] if settled.get(m) is not self.best[m]]:
                yield from self._settle(unsettled[0])
                settled[unsettled[0]] = self.best[unsettled[0]]
            else:
                return

    def _is_cheap(self, model: Model) -> bool:
        return self.stage == 0 and self.problems[model[0]].cost(model[1]) < COSTLY

    def _has_risen(self, model: Model, since: tuple[int, float] | None) -> bool:
        return since is None or self.best[model].standing > (since[0], since[1] + 1)

    def _settle(self, model: Model) -> Work[None]:
        """Run to the top of the hill. If that turns out to be a collapse, look for another."""
        problem, run = self.problems[model[0]], self.best[model]
        if run.gain[0] < TOL * self.n or run.flaw[0] == COLLAPSED:
            return
        rounds = self._afford(model, 2.0, 30, 700)
        self.best[model] = yield from climb(problem, run.mixture, rounds, TOL * self.n)
        if self.best[model].flaw[0] > run.flaw[0] and self.stage == 0:
            yield from self._deepen(model)

    def _lend(self, model: Model) -> Work[None]:
        """Start the neighbouring models from this one's fit."""
        t, k = model
        rng, draft = self._rng(model, 1), Draft.of(self.best[model].mixture)
        for other in self.problems:
            if other != t:
                yield from self._challenge((other, k), draft)
        if (t, k - 1) in self.models and k > 2:
            count = self._afford(model, 0.003, 1, k)
            yield from self._challenge((t, k - 1), proposals.merges(draft, count))
        if (t, k + 1) in self.models:
            cuts = 0 if self.stage == 2 else self._afford(model, 0.003, k, 3 * k)
            grown = yield from self._grown(model, cuts, 2, rng)
            if self.stage == 2 and (t, k + 1) in self.best:
                yield from self._challenge((t, k + 1), Draft.of(self.best[t, k + 1].mixture))
            yield from self._challenge((t, k + 1), grown)

    def _challenge(self, model: Model, *drafts: Draft) -> Work[bool]:
        """Race these starts against the model's best fit."""
        problem = self.problems[model[0]]
        if model not in self.models or not problem.can_hold(model[1]):
            return False
        target = -np.inf
        if model in self.best and self.best[model].flaw[0] == SOUND:
            target = self.best[model].log_likelihood[0]
        if not self._is_cheap(model):  # then only a chance of the lead is worth the time
            target = max(target, (self._penalty(model) - min(map(self.bic, self.best))) / 2)
        starts = as_starts(problem, *drafts)
        count = len(starts.weights)
        if self._is_cheap(model):
            heats = [(count, 3), (1 + count // 4, 6), (1 + count // 16, 60)]
        else:
            heats = [(count, 2), (2, 4), (1, 20)]
        tol = min(ROUGH * self.n / 10, 0.05)
        run, _ = yield from race(problem, starts, heats, tol, target)
        return self._offer(model, run)

    def _grown(self, model: Model, cuts: int, born: int, rng: np.random.Generator) -> Work[Draft]:
        """Starts with one more component than the model's fit."""
        problem, mixture = self.problems[model[0]], self.best[model].mixture
        places = yield from proposals.neglected(problem, mixture.take(0), born)
        parent = Draft.of(mixture)
        drafts = [proposals.births(parent.take([0] * born), places, self.n)]
        if cuts:
            which = np.resize(np.argsort(-mixture.weights[0], kind="stable"), cuts)
            drafts.append(proposals.splits(parent.take([0] * cuts), which, self._scale(model), rng))
        return Draft(*map(np.concatenate, zip(*drafts, strict=True)))

    def _scale(self, model: Model) -> Array:
        spread = self.problems[model[0]].columns.spread
        return np.full_like(spread, spread.max()) if model[0] == "spherical" else spread

    def _deepen(self, model: Model) -> Work[None]:
        """Many fresh starts. Then, while it helps, move one component somewhere else."""
        t, k = model
        problem, rng = self.problems[t], self._rng(model, 2)
        if k == 1:
            return
        alone = len(self.models) == 1
        if self.stage == 0:
            count = self._afford(model, 0.004 if alone else 0.0015, 24, 192 if alone else 64)
            count = min(count, self._afford(model, 0.1, 2, count))
            heats = [(count, 3), (1 + count // 3, 5), (1 + count // 12, 100)]
            drafts = [self.views.fresh(k, count, t, rng)]
            yield from self._trial(model, drafts, heats, ROUGH * self.n / 50)
        for _ in range(2 * k):
            mixture = self.best[model].mixture
            count = self._afford(model, 0.002 if alone else 0.001, k if self.stage == 0 else 1, 48)
            merged = proposals.merges(Draft.of(mixture), k if self._is_cheap(model) else 1)
            pairs = len(merged.weights)
            places = yield from proposals.neglected(problem, mixture.take(0), 2)
            born = np.arange(2 * min(pairs, 3))
            drafts = [proposals.births(merged.take(born // 2), places[born % 2], self.n)]
            if self.stage < 2:
                cuts = np.arange(max(count, k - 1))
                parents, which = merged.take(cuts // (k - 1) % pairs), cuts % (k - 1)
                drafts.append(proposals.splits(parents, which, self._scale(model), rng))
            if not (yield from self._challenge(model, *drafts)):
                return
