"""The job that every view works on, and the small plots of a population."""

from dataclasses import dataclass
from typing import Any

from gmm_app.datasets import Data
from gmm_app.figures import geometry, panels
from gmm_app.figures.geometry import Outline
from gmm_app.figures.scene import Scene
from gmm_app.lessons.long_runs import BARE
from gmm_app.player import Dots, Line, Panel, PerFrame
from gmm_app.player.show import Mark
from gmm_core import Mixture
from gmm_core.variants.contest import SAME_TOP

MOST_POINTS = 600  # these searches run EM hundreds of times
MAX_ITER = 400


@dataclass(frozen=True)
class Job:
    data: Data
    k: int
    covariance_type: str
    seed: int

    @property
    def problem(self) -> tuple[Any, int, str]:
        return self.data.X, self.k, self.covariance_type

    @property
    def margin(self) -> float:
        """Log-likelihoods closer than this are the same optimum."""
        return SAME_TOP * self.data.n


def small_panel(scene: Scene, mixtures: PerFrame[Mixture], **panel: Any) -> Panel:
    """The data in grey under a mixture's outlines, with no ticks."""

    def outlines(mixture: Mixture) -> list[Outline]:
        whole = geometry.outlines(mixture)
        return whole if scene.flat else [(x[::3].copy(), y[::3].copy()) for x, y in whole]

    marks: list[Mark] = [
        Line(*scene.bars(scene.heights()), "@muted", width=0, fill=0.3, under=True)
        if scene.flat
        else Dots(*scene.xy, size=2.6 if len(scene.X) > 60 else 5, opacity=0.6),
        *panels.lines(mixtures.map(outlines), mixtures.values[0].k, width=2, fill=0.1, glide=True),
    ]
    frame: dict[str, Any] = {
        "title": None,
        "showticklabels": False,
        "showgrid": False,
        "mirror": True,
        "linecolor": "@grid",
        "automargin": False,
    }
    layout = {name: {**axis, **frame} for name, axis in scene.layout().items()}
    layout["xaxis"]["constraintoward"], layout["yaxis"]["constraintoward"] = "left", "top"
    return Panel({**layout, "margin": BARE}, marks, **panel)
