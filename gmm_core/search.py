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
from gmm_core.mixture import Mixture
from gmm_core.outliers import gross_outliers
from gmm_core.problem import COLLAPSED, SOUND, Problem, Work
from gmm_core.proposals import Draft, Views, as_starts
from gmm_core.race import SAME, Runs, climb, race
from gmm_core.soundness import points_needed
from gmm_core.stopping import TOL

Model = tuple[str, int]  # covariance type, K

SAMPLE = 2000  # rows on which the search begins
MIDDLE = 60_000  # rows on which it goes on, if there are many more still
ROUGH = 2e-5  # gain per point and round at which a model that is not in the lead may stop
CLOSE = 12.0  # a model within this much BIC of the leader may yet overtake it
BRIEF = 3  # rounds
RARE = 25  # rows of the sample: a group with fewer may have been missed there
COSTLY = 0.001  # seconds per iteration, per 2,000 rows, from which hopeless K are skipped

WIDE = 1.5e-6  # seconds per iteration and row. With so many columns, EM settles in a few steps
HELD_NUMBERS = 2**21  # covariance entries in the starts of one race


class Search:
    """Fits the models to X (N, D). After `run`, `best` holds a single run for each."""

    def __init__(self, X: Array, models: Sequence[Model], seed: int) -> None:
        self.X, self.models, self.seed = X, list(models), seed
        self.best: dict[Model, Runs] = {}
        self.trials: dict[Model, Array] = {}  # log-likelihoods after the first heat
        self.lags: dict[Model, Array] = {}  # how far those were behind the best, per point
        self.done = 0.0
        first = max(SAMPLE, 6 * X.shape[1], 50 * max(k for _, k in models))
        self.sizes = [size for size in (first, max(MIDDLE, 4 * first)) if 2 * size < len(X)]
        self.sizes.append(len(X))

    def run(self) -> Work[None]:
        types = dict.fromkeys(t for t, _ in self.models)
        shares = np.cumsum([0, *(2 + (size / SAMPLE) ** 0.3 for size in self.sizes)])
        leader = self.models[0]
        for stage, size in enumerate(self.sizes):
            self.stage = stage
            begin, end = shares[stage : stage + 2] / shares[-1]
            middle = begin + (end - begin) * (0.6 if len(self.models) > 1 else 0.1)
            yield
            rows = sample_rows(self.X, size, self.seed)
            if size < len(self.X):
                # The odd row of a rare group would bend these fits. It gets its turn later.
                rows = np.delete(rows, (yield from gross_outliers(rows)), axis=0)
            self.problems = Problem.each(rows, types)
            self.n = len(rows)
            yield
            if self.stage == 0:
                self.views = Views(rows)
                yield from self._sweep(begin, middle)
            else:
                yield from self._carry(leader, begin, middle)
            yield from self._refine(end)
            leader = self._ranked()[0]
            if stage == 0:
                for model, trials in self.trials.items():
                    self.lags[model] = (self.best[model].log_likelihood[0] - trials) / self.n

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
        count = seconds / self.problems[model[0]].cost(model[1])
        room = HELD_NUMBERS / (model[1] * self.X.shape[1] ** 2)
        return int(max(min(count, room, most), least))

    def _offer(self, model: Model, run: Runs) -> bool:
        """Keep the better run, and say whether the new one is on a higher hill."""
        old = self.best[model].standing if model in self.best else (-COLLAPSED - 1, 0.0)
        if run.standing > old:
            self.best[model] = run
        return run.standing > (old[0], old[1] + max(SAME, ROUGH * self.n))

    def _hopeless(self, model: Model) -> bool:
        """Whether the model is slow to fit, and BIC has been getting worse on the way to it."""
        t, k = model
        if self.problems[t].cost(k) < COSTLY * max(1, self.n / SAMPLE):
            return False
        bics = [self.bic(m) for m in sorted(self.best) if m[0] == t and m[1] < k]
        tries = 1 if self._is_wide(model) and self.best and k > self._ranked()[0][1] else 2
        return len(bics) > tries and min(bics[-tries:]) >= min(bics[:-tries])

    def _sweep(self, begin: float, end: float) -> Work[None]:
        possible = [(t, k) for t, k in self.models if self.problems[t].can_hold(k)]
        possible.sort(key=lambda model: -COVARIANCE_TYPES.index(model[0]))  # simplest type first
        models = possible or [min(self.models, key=self._penalty)]
        for i, model in enumerate(models):
            self.done = begin + (end - begin) * i / len(models)
            if not self._hopeless(model):
                yield from self._first_fit(model)

    def _first_fit(self, model: Model) -> Work[None]:
        t, k = model
        rng, wide = self._rng(model, 0), self._is_wide(model)
        simpler = [m for m in self._ranked() if m[1] == k and self.best[m].flaw[0] == SOUND][:1]
        count = min(self._afford(model, 2e-4, 6, 12), self._afford(model, 0.01, 2, 12))
        drafts = [self.views.fresh(k, 1 if k == 1 or (wide and simpler) else count, t, rng)]
        if k > 1 and simpler:
            drafts.append(Draft.of(self.best[simpler[0]].mixture))
        if (t, k - 1) in self.best and not (wide and simpler):
            cuts = min(k - 1, self._afford(model, 0.005, 1, 4))
            drafts.append((yield from self._grown((t, k - 1), cuts, 1, rng)))
        heats = [(count, 1), (1, 3)] if wide else [(count, 3), (1, 15)]
        yield from self._trial(model, drafts, heats, ROUGH * self.n)

    def _trial(
        self, model: Model, drafts: list[Draft], heats: list[tuple[int, int]], tol: float
    ) -> Work[None]:
        problem = self.problems[model[0]]
        run, self.trials[model] = yield from race(problem, as_starts(problem, *drafts), heats, tol)
        self._offer(model, run)

    def _carry(self, leader: Model, begin: float, end: float) -> Work[None]:
        """Move the fits to more rows: the leader first, to find the rare groups for all."""
        earlier, self.best = self.best, {}
        self.best[leader] = yield from climb(
            self.problems[leader[0]], earlier[leader].mixture, 0, 0
        )
        while (grown := (leader[0], leader[1] + 1)) in self.models:
            births = yield from self._grown(leader, 0, 2, self._rng(leader, 3))
            yield from self._settle(leader, BRIEF)
            yield from self._challenge(grown, births)
            if grown not in self.best or self.bic(grown) >= self.bic(leader):
                break
            leader = grown
        lead = self.best[leader].mixture
        rare = np.flatnonzero(lead.weights[0] < RARE / self.sizes[self.stage - 1])

        for i, (t, k) in enumerate(model for model in self.models if model in earlier):
            self.done = begin + (end - begin) * i / len(earlier)
            if self._hopeless((t, k)):
                continue
            problem, starts = self.problems[t], earlier[t, k].mixture
            if len(rare) and (t, k - len(rare)) in earlier:
                common = Draft.of(earlier[t, k - len(rare)].mixture)
                both = as_starts(problem, proposals.including(common, Draft.of(lead), rare))
                starts = (yield from climb(problem, Mixture.joined([starts, both]), 0, 0))[
                    :1
                ].mixture
            self._offer((t, k), (yield from climb(problem, starts, int(self.stage == 1), 0))[:1])

    def _refine(self, end: float) -> Work[None]:
        """Work on whichever leading model has something left to try, until none has."""
        searched: set[Model] = set()
        lent: dict[Model, tuple[int, float]] = {}
        settled: dict[Model, Runs] = {}
        while True:
            self.done += (end - self.done) / 6
            leader, *others = ranked = self._ranked()
            margin = CLOSE + self._penalty(leader) / 40  # a first fit of many parameters is rougher
            close = [m for m in others[:2] if self.bic(m) < self.bic(leader) + margin]
            leaders = [leader, *close] if self.stage == 0 else [leader]
            champions = {t: (t, k) for t, k in reversed(ranked)}.values()
            lenders = [leader, *filter(self._is_cheap, champions)]
            if model := next((m for m in lenders if self._has_risen(m, lent.get(m))), None):
                if self.stage > 0:
                    yield from self._settle(model, BRIEF)
                lent[model] = self.best[model].standing
                yield from self._lend(model)
            elif model := next((m for m in leaders if m not in searched), None):
                searched.add(model)
                yield from self._deepen(model)
            elif model := next((m for m in leaders if settled.get(m) is not self.best[m]), None):
                yield from self._settle(model, self._afford(model, 0.5, 30, 700))
                settled[model] = self.best[model]
            else:
                return

    def _is_cheap(self, model: Model) -> bool:
        return self.stage == 0 and self.problems[model[0]].cost(model[1]) < COSTLY

    def _is_wide(self, model: Model) -> bool:
        return self.problems[model[0]].cost(model[1]) > WIDE * max(self.n, SAMPLE)

    def _has_risen(self, model: Model, since: tuple[int, float] | None) -> bool:
        return since is None or self.best[model].standing > (since[0], since[1] + 1)

    def _settle(self, model: Model, rounds: int) -> Work[None]:
        """Run to the top of the hill. If that turns out to be a collapse, look for another."""
        problem, run = self.problems[model[0]], self.best[model]
        if run.flaw[0] == COLLAPSED:  # on the floor, rounding error keeps the gains from dying out
            rounds = min(rounds, 15)
        elif run.gain[0] < TOL * self.n:
            return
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
            count = self._afford(model, 0.003, 2, k)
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
            heats = [(count, 1), (1, 10)] if self._is_wide(model) else [(count, 2), (2, 4), (1, 20)]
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
        rng = self._rng(model, 2)
        if k == 1:
            return
        alone = len(self.models) == 1
        if self.stage == 0:
            count = self._afford(model, 0.004 if alone else 0.0015, 24, 192 if alone else 64)
            count = min(count, self._afford(model, 0.1, 2, count))
            heats = [(count, 3), (1 + count // 3, 5), (1 + count // 12, 100)]
            drafts = [self.views.fresh(k, count, t, rng)]
            yield from self._trial(model, drafts, heats, ROUGH * self.n / 50)
        patience = 1 if not self._is_cheap(model) else 4 if alone else 2
        failures = 0
        for _ in range(2 * k + 4 * patience):
            drafts = yield from self._moves(model, 0.008 if alone else 0.003, rng)
            failures = 0 if (yield from self._challenge(model, *drafts)) else failures + 1
            if failures == patience:
                return

    def _moves(self, model: Model, seconds: float, rng: np.random.Generator) -> Work[list[Draft]]:
        """Starts near the model's fit. Most join two components and add one somewhere else."""
        t, k = model
        problem, mixture = self.problems[t], self.best[model].mixture
        parent, cheap = Draft.of(mixture), self._is_cheap(model)
        merged = proposals.merges(parent, k if cheap else 1)
        pairs = len(merged.weights)
        places = yield from proposals.neglected(problem, mixture.take(0), 2)
        born = np.arange(2 * min(pairs, 3))
        drafts = [proposals.births(merged.take(born // 2), places[born % 2], self.n)]
        if self.stage < 2:
            i = np.arange(self._afford(model, seconds / 3, k - 1, max(24, k)))
            parents = merged.take(i // (k - 1) % pairs)
            drafts.append(proposals.splits(parents, i % (k - 1), self._scale(model), rng))
        if cheap:
            count = self._afford(model, seconds / 3, 2, 32)
            least = points_needed(problem.dimension, t) + 1
            drafts.append(self.views.patches(merged.take(np.arange(count) % pairs), least, rng))
            drafts.append(proposals.shakes(parent.take([0] * count), rng))
        return drafts
