"""One sentence on what each half-step did."""

import numpy as np

from gmm_app.figures.numbers import fixed, number
from gmm_app.player import Frame
from gmm_app.runs import HalfStep, Run
from gmm_app.text import t


def label(step: int) -> str:
    """The name of a half-step, by its number."""
    if step == 0:
        return t("steps.label.start")
    return t(f"steps.label.{'me'[step % 2]}", iteration=(step + 1) // 2)


def phase(step: int) -> str:
    return "ME"[step % 2] if step else ""


def frame(step: int, sentence: str, warning: bool = False) -> Frame:
    """A half-step's, by its number."""
    return Frame(step, label(step), sentence, phase(step), warning)


def iteration_frame(iteration: int, sentence: str) -> Frame:
    """For a run that is drawn in whole iterations."""
    name = t("steps.label.iteration", iteration=iteration) if iteration else label(0)
    return Frame(iteration, name, sentence)


def frames(run: Run, n: int) -> list[Frame]:
    """For a run of EM on n points."""
    return [
        frame(step, sentence(half, n), _is_trouble(half))
        for step, half in zip(run.numbers, run.halves, strict=True)
    ]


def _is_trouble(half: HalfStep) -> bool:
    return half.phase == "M" and bool(half.after.collapsed or half.after.stop == "max_iter")


def sentence(half: HalfStep, n: int) -> str:
    before, after = half.before, half.after
    if not half.phase:
        return t("steps.say.start", count=before.mixture.k)
    if half.phase == "E":
        gains = n * (after.mixture.weights - before.mixture.weights)  # N_k, new less old
        if gains.max() < 0.05:
            return t("steps.say.e_settled")
        return t("steps.say.e", k=int(gains.argmax()) + 1, gain=fixed(gains.max(), 1))
    if after.collapsed:
        k = after.collapsed[0]
        return t(
            "steps.say.collapsed"
            if after.mixture.floored[k] and after.mixture.weights[k] * n > 0.5
            else "steps.say.empty",
            k=k + 1,
        )
    if after.stop:
        return t(
            f"steps.say.{after.stop}", count=after.iteration, total=fixed(after.log_likelihood)
        )
    moves = after.mixture.whiteners @ (after.mixture.means - before.mixture.means)[..., None]
    return t(
        "steps.say.m",
        k=int(np.square(moves).sum(axis=(1, 2)).argmax()) + 1,
        gain=number(after.log_likelihood - before.log_likelihood),
    )
