"""EM in one dimension."""

import numpy as np

from gmm_app import gestures, shell
from gmm_app.cache import cached_by_language
from gmm_app.choosers import choose_data, choose_setup
from gmm_app.figures import cards, narration, panels
from gmm_app.figures.scene import Scene
from gmm_app.lesson import EM_CODE
from gmm_app.player import PerFrame, Show
from gmm_app.player.component import play
from gmm_app.runs import Run, Setup, run_em, thinning_notes

CODE = EM_CODE


def render() -> None:
    data = choose_data("overlapping", dimension=1)
    setup = choose_setup(data)
    means = PerFrame(mixture.means for mixture in Run(run_em(setup)).mixtures.values)
    handlers = {
        **gestures.picking(data),
        **gestures.painting(data),
        **gestures.dragging(data, means),
    }
    play(show(setup, gestures.picked_point(setup)), handlers)


@cached_by_language
def show(setup: Setup, point: int) -> Show:
    data, run = setup.data, Run(run_em(setup))
    end = run.steps[-1].mixture
    scene = Scene(data, setup.start.means, peak=float(np.exp(end.log_density(end.means).max())))
    panel = panels.mixture_panel(
        scene, run.mixtures, run.colourings, picked=point, drag=True, paintable=True
    )
    return Show(
        [panel],
        narration.frames(run, data.n),
        side=[panels.likelihood_panel(run), cards.parameters_card(run.mixtures)],
        cards=cards.formula_cards(setup, run, point),
        notes=scene.notes() + thinning_notes(run.numbers),
        tools=gestures.BRUSH,
    )


if __name__ == "__main__":
    shell.run()
