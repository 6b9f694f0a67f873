"""Three bells, mixed with faders whose weights always sum to 1."""

from collections.abc import Sequence

import numpy as np

from gmm_app.cache import cached_by_language
from gmm_app.figures import panels, style
from gmm_app.figures.numbers import fixed, indexed
from gmm_app.lessons.mixtures import stage, tour
from gmm_app.player import Label, Line, Marker, Panel, PerFrame, Show
from gmm_app.player.component import Event, play
from gmm_app.player.show import Mark
from gmm_app.settings import Points
from gmm_app.text import t
from gmm_core import Mixture

Weights = tuple[float, ...]

K = 3
MEANS, VARIANCES = (-4.0, -0.3, 3.6), (0.7, 1.0, 1.6)
LEAST = 0.01  # a fader never quite reaches 0, so that its bell can come back
LOUD = 0.75  # how far the tour raises each


class Desk:
    """A setting for K weights, and the faders that change it."""

    def __init__(self, name: str, default: Weights) -> None:
        self.setting = Points(name, self._rows(default), [LEAST], [1], K, K)

    @staticmethod
    def _rows(weights: Sequence[float]) -> tuple[tuple[tuple[float], ...]]:
        return (tuple((weight,) for weight in weights),)

    def get(self) -> Weights:
        """A link's weights need not sum to 1."""
        weights = np.concatenate(self.setting.get()).ravel()
        return tuple((weights / weights.sum()).tolist())

    def move(self, weights: Weights, k: int, to: float) -> None:
        self.setting.set(self._rows(in_hundredths(faded(weights, k, round(to, 2)), k)))


def in_hundredths(weights: Weights, k: int) -> Weights:
    """Rounded so that the printed weights sum to 1 too, without touching weight k."""
    hundredths = np.round(100 * np.array(weights))
    hundredths[np.where(np.arange(K) == k, 0, hundredths).argmax()] += 100 - hundredths.sum()
    return tuple((hundredths / 100).tolist())


def faded(weights: Weights, k: int, to: float) -> Weights:
    """Weight k is set, and the others share what is left much as they did."""
    to = min(max(to, LEAST), 1 - (K - 1) * LEAST)
    shares = np.maximum(np.array(weights) - LEAST, 1e-9)
    shares[k] = 0
    result = LEAST + shares / shares.sum() * max(1 - to - (K - 1) * LEAST, 0)
    result[k] = to
    return tuple(result.tolist())


DESK = Desk("weights", (0.25, 0.45, 0.3))


def mixture(weights: Weights) -> Mixture:
    return Mixture(weights, MEANS, VARIANCES)


def render() -> None:
    weights = DESK.get()

    def drag(event: Event) -> None:
        states = _tour(weights)
        DESK.move(states[min(event["frame"], len(states) - 1)], event["k"], event["x"])

    play(show(weights), {"drag": drag})


def _tour(weights: Weights) -> list[Weights]:
    swings = ((k, to) for k in range(K) for to in tour.swing(weights[k], LOUD, LEAST))
    return [weights, *(faded(weights, k, to) for k, to in swings)]


@cached_by_language
def show(weights: Weights) -> Show:
    mixtures = PerFrame(map(mixture, _tour(weights)))
    # Only the weights change, so each bell is worked out once.
    x = np.linspace(*stage.LIMITS, 161, dtype=np.float32)
    unweighted = K * np.exp(mixture((1 / K,) * K).log_joint(x)).T  # (K, P)
    bells = mixtures.map(lambda m: (m.weights[:, None] * unweighted).astype(np.float32))
    totals = bells.map(lambda y: y.sum(axis=0))
    top = 1.08 * float(np.max(totals.values))
    marks: list[Mark] = [
        *panels.lines(bells.map(lambda ys: [(x, y) for y in ys]), K, fill=0.25, glide=True),
        Line(x, totals, width=3.5, glide=True),
    ]
    for k, mean in enumerate(MEANS):
        above = PerFrame(float(np.interp(mean, x, y)) + 0.04 * top for y in totals.values)
        marks.append(Label(mean, above, style.name(k), k))

    def formula(m: Mixture) -> str:
        terms = (f"{fixed(w)} {indexed('𝒩', k)}(x)" for k, w in enumerate(m.weights))
        return "p(x) = " + " + ".join(terms)

    panel = Panel(
        stage.layout(top),
        marks,
        title=mixtures.map(formula),
        caption=t("steps.key.bells"),
        alt=t("mixtures.mix.alt"),
    )
    chapters = [
        (t("mixtures.mix.fader.label", k=k + 1), t("mixtures.mix.fader.say", k=k + 1))
        for k in range(K)
    ]
    frames = tour.frames((t("mixtures.mix.start.label"), t("mixtures.mix.start.say")), chapters)
    return Show([panel], frames, side=[faders(mixtures)], pace=tour.PACE)


def faders(mixtures: PerFrame[Mixture]) -> Panel:
    def fader(k: int) -> list[Mark]:
        weight, y = mixtures.map(lambda m: float(m.weights[k])), [-k, -k]
        text = weight.map(lambda w: f"{indexed('π', k)} = {fixed(w)}")
        return [
            Line([0, 1], y, "@grid", width=9),
            Line(weight.map(lambda w: [0, w]), y, k, width=9, glide=True),
            Label(1.06, -k, text, anchor="start"),
            Marker(weight, -k, k, drag="x", name=t("mixtures.mix.fader.label", k=k + 1)),
        ]

    layout = style.axes(
        style.axis("", (-0.07, 1.52), tickvals=[0, 0.5, 1], showgrid=False, showline=False),
        style.axis("", (0.6 - K, 0.6), visible=False),
    )
    marks = [mark for k in range(K) for mark in fader(k)]
    return Panel(layout, marks, title=t("mixtures.mix.desk"))
