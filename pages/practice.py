"""Exercises: a step of EM by hand, a picture to predict, one's own code, and questions."""

from gmm_app import controls, shell
from gmm_app.choosers import LAST_SEED
from gmm_app.lesson import EM_CODE
from gmm_app.lessons.practice import hand_view, predict, questions, trace_view
from gmm_app.settings import Choice, Number
from gmm_app.text import t

CODE = EM_CODE

TASK = Choice("task", "e_step", ("e_step", "m_step", "predict", "code", "questions"))
EXERCISE = Number("exercise", 1, 1, LAST_SEED)


def render() -> None:
    with controls.bar():
        task = controls.segments(TASK, t("practice.label"), lambda name: t(f"practice.task.{name}"))
        if task != "questions":
            seed = controls.number(EXERCISE, t("practice.exercise"), width=130)
    if task == "questions":
        questions.render()
    elif task == "predict":
        predict.render(seed)
    elif task == "code":
        trace_view.render(seed)
    else:
        hand_view.render(task, seed)


if __name__ == "__main__":
    shell.run()
