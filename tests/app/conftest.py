from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from gmm_app import SITE
from gmm_app.player import component
from gmm_app.visit import Visit


class Page:
    """One visitor's view of the app, without a browser. `shows` holds what each player got."""

    def __init__(self, link, upload, monkeypatch):
        self.shows = {}

        def draw(show, on, key):
            assert show.payload
            self.shows[key] = show

        monkeypatch.setattr(component, "_draw", draw)
        name, _, query = link.partition("?")
        self.app = AppTest.from_file(SITE / "app.py", default_timeout=120)
        self.app.query_params.update(parse_qsl(query))
        self.app.session_state["visit"] = self.visit = Visit(
            upload=upload, destination=name or None
        )
        self.run()

    def run(self):
        """Run the page again, as after a change to a widget in `app`."""
        self.shows.clear()
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    def widget(self, name):
        """The control for a setting."""
        return self.app.get_by_key(f"{name}-{self.visit.language or 'en'}")

    def set(self, name, value):
        self.widget(name).set_value(value)
        return self.run()

    @property
    def show(self):
        return self.shows["main"]

    @property
    def warnings(self):
        return [alert.value for alert in self.app.warning]

    @property
    def errors(self):
        return [alert.value for alert in self.app.error]


@pytest.fixture
def open_page(monkeypatch):
    """open_page("em_2d?data=faithful"), optionally with an upload: a `datasets.Data`."""
    return lambda link, upload=None: Page(link, upload, monkeypatch)
