"""One Gaussian, with its mean and variance."""

import math

import numpy as np

from gmm_app import controls
from gmm_app.cache import cached_by_language
from gmm_app.figures import geometry, panels
from gmm_app.figures.geometry import Outline
from gmm_app.figures.numbers import fixed
from gmm_app.lessons.mixtures import stage, tour
from gmm_app.player import Dots, Label, Line, Panel, PerFrame, Show
from gmm_app.player.component import Event, play
from gmm_app.player.show import Mark
from gmm_app.settings import Number
from gmm_app.text import t
from gmm_core import Mixture

MEAN = Number("mean", 0.0, -5.0, 5.0)
VARIANCE = Number("variance", 1.2, 0.7, 9.0)
TOP, RUG = 0.51, 0.07
POINTS = 150
WITHIN_ONE_SD = math.erf(1 / math.sqrt(2))


def render() -> None:
    with controls.bar():
        mean = controls.slider(MEAN, t("mixtures.mean"), step=0.01, width=170)
        variance = controls.slider(VARIANCE, t("mixtures.variance"), step=0.01, width=170)
    play(show(mean, variance), {"drag": _drag})


def _drag(event: Event) -> None:
    stage.set_near(MEAN, event["x"])
    stage.set_near(VARIANCE, stage.variance_for_peak(event["y"]))


@cached_by_language
def show(mean: float, variance: float) -> Show:
    states = [
        (mean, variance),
        *((moved, variance) for moved in tour.swing(mean, MEAN.high, MEAN.low)),
        *((mean, wider) for wider in tour.swing(variance, VARIANCE.high, VARIANCE.low)),
    ]
    bells = PerFrame(Mixture([1], [m], [v]) for m, v in states)
    shapes = PerFrame((m, math.sqrt(v), 1 / math.sqrt(2 * math.pi * v)) for m, v in states)
    rng = np.random.default_rng(0)
    z, depth = rng.standard_normal(POINTS), rng.uniform(-0.85 * RUG, -0.15 * RUG, POINTS)
    u = np.linspace(-1, 1, 21)

    def middle(shape: tuple[float, float, float]) -> Outline:
        m, sd, peak = shape
        return m + sd * np.r_[-1, u, 1], peak * np.r_[0, np.exp(-(u**2) / 2), 0]

    shoulder = shapes.map(lambda s: s[2] * math.exp(-0.5))  # the height at μ ± σ
    marks: list[Mark] = [
        Line(stage.LIMITS, (0, 0), "@muted", width=1),
        panels.line(shapes.map(middle), 0, width=0, fill=0.2, glide=True),
        panels.line(bells.map(lambda b: geometry.bells(b)[0]), 0, width=3.5, fill=0.1, glide=True),
        Line(shapes.map(lambda s: [s[0], s[0] + s[1]]), shoulder.map(lambda y: [y, y]), glide=True),
        Label(
            shapes.map(lambda s: s[0] + s[1] + 0.15),
            shoulder,
            shapes.map(lambda s: f"σ = {fixed(s[1])}"),
            anchor="start",
        ),
        Label(shapes.map(lambda s: s[0]), shoulder.map(lambda y: y / 2.5), f"{WITHIN_ONE_SD:.0%}"),
        Dots(shapes.map(lambda s: geometry.compact(s[0] + s[1] * z)), depth, colour=0, size=6),
        stage.peak_handle(bells, 0, TOP),
    ]
    panel = Panel(
        stage.layout(TOP, -RUG),
        marks,
        title=PerFrame(
            t("mixtures.bell.title", mean=fixed(m), variance=fixed(v)) for m, v in states
        ),
        caption=t("mixtures.bell.caption", points=POINTS, share=WITHIN_ONE_SD),
        alt=t("mixtures.bell.alt"),
    )
    opening, *chapters = (
        (t(f"mixtures.bell.{key}.label"), t(f"mixtures.bell.{key}.say"))
        for key in ("start", "mean", "variance")
    )
    return Show([panel], tour.frames(opening, chapters), pace=tour.PACE)
