"""What the cases share: a run, its pictures, and what to say at which half-step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gmm_app.datasets import Data
from gmm_app.figures import narration, panels, style
from gmm_app.figures.agreement import adjusted_rand_index
from gmm_app.figures.numbers import fixed
from gmm_app.player import Card, Frame, Label, Line, Panel, Show
from gmm_app.runs import Run, thinning_notes
from gmm_app.text import t
from gmm_core import Mixture, Step

LENGTH = 14  # every run is paced to last as long as this many ordinary half-steps
SLOWEST = 0.25

Level = tuple[float, str]  # a dashed line to measure a curve against, and its name


@dataclass(frozen=True)
class Story:
    data: Data
    run: Run
    panels: Sequence[Panel]
    side: Sequence[Panel | Card]
    opening: str
    ending: str
    # By half-step. Each stays up until the next, so that it can be read while the run plays on.
    troubles: Mapping[int, str] = field(default_factory=dict)
    remarks: Mapping[int, str] = field(default_factory=dict)  # the same, where all is well
    notes: Sequence[str] = ()
    failed: bool = False  # as judged from the run, whether or not the remedy is on

    def frames(self) -> list[Frame]:
        said = {step: (text, False) for step, text in {0: self.opening, **self.remarks}.items()}
        said |= {step: (text, True) for step, text in self.troubles.items()}
        said[self.run.numbers[-1]] = self.ending, self.failed

        def frame(step: int) -> Frame:
            return narration.frame(step, *said[max(since for since in said if since <= step)])

        return [frame(step) for step in self.run.numbers]

    def show(self) -> Show:
        return Show(
            self.panels,
            self.frames(),
            side=self.side,
            notes=[*self.notes, *thinning_notes(self.run.numbers)],
            pace=max(SLOWEST, len(self.run.numbers) / LENGTH),
        )


def agreement(data: Data, mixture: Mixture) -> float:
    assert data.truth is not None
    return adjusted_rand_index(data.truth, mixture.labels(data.X))


def outcome(run: Run) -> dict[str, Any]:
    """The placeholders that most endings have."""
    end = run.steps[-1]
    return {"iteration": end.iteration, "total": fixed(end.log_likelihood)}


def curve(run: Run, values: Sequence[float], name: str, level: Level | None = None) -> Panel:
    """A quantity with one value for each iteration, in step with the run.

    The start may lie below the axis: the first leap would flatten all that follows.
    """
    at = [half.step.iteration for half in run.halves]
    panel = panels.curve_panel(values, at, name, t("steps.iteration"))
    x, marks = panel.layout["xaxis"], list(panel.marks)
    low, high = style.padded([*values[1:], level[0] if level else values[-1]], 0.22)
    if level:
        height, label = level
        clear = 0.08 * (high - low) * np.sign(height - values[-1])  # on the side with no curve
        marks.insert(0, Line(np.array(x["range"]), np.full(2, height), "@muted", 1.5, dash=True))
        marks.append(Label(x["range"][1], height + clear, label, "@muted", "end"))
    layout = style.axes(x, {**panel.layout["yaxis"], "range": [low, high]})
    return replace(panel, layout=layout, marks=marks)


def likelihood_curve(run: Run, steps: Sequence[Step] = (), level: Level | None = None) -> Panel:
    """ℓ, for the run's own steps or for a longer run that begins with them."""
    totals = [step.log_likelihood for step in steps or run.steps]
    return curve(run, totals, t("steps.log_likelihood"), level)
