"""The switch between a lesson's views, which comes first in its row of controls."""

from gmm_app import controls
from gmm_app.settings import Choice
from gmm_app.text import t
from gmm_app.visit import visit


def choose_view(setting: Choice[str]) -> str:
    """The views' names are in the table `view` of the page's own text."""
    with controls.bar():
        page = visit().page
        return controls.segments(setting, t("common.view"), lambda name: t(f"{page}.view.{name}"))
