"""Keep users' text literal. HTML needs `html.escape`; these are for the other two places."""

import html
import re


def markdown(text: object) -> str:
    """For Streamlit's labels, options, alerts and tables, which all render Markdown."""
    plain = " ".join(str(text).split())
    # Streamlit finds links, emoji and arrows after unescaping, so break those with a word joiner.
    plain = re.sub(r"(?<=:)(?=[\w/+-])|(?<=www)(?=\.)|(?<=@)|(?<=[<>-])(?=[-=>])", "\u2060", plain)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", plain)


def plot(text: object) -> str:
    """For Plotly, which renders tags, fills in `%{y}` and takes `$x$` for a formula."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%", "&#37;")
