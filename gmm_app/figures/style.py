"""A component's colour and symbol, which it keeps in every plot, table and formula."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmm_app.text import escape, t
from gmm_core.checks import Array

# Okabe and Ito's hues for colour-blind viewers first, adjusted to show on white and on black.
COLOURS = (
    *("#2B83D6", "#E8850C", "#109E78", "#CC6FAE", "#56B4E9"),
    *("#D5482B", "#B5A300", "#8067D6", "#8C6D4F", "#7F8C99"),
)
SYMBOLS = (  # Plotly's names
    *("circle", "triangle-up", "square", "diamond", "triangle-down"),
    *("cross", "x", "star", "triangle-left", "triangle-right"),
)
GLYPHS = "●▲■◆▼✚✖★◄►"
ACCENT = "#8067D6"  # for what is not a component: a bound, a probe, a score


def colour(k: int) -> str:
    return COLOURS[k % len(COLOURS)]


def symbol(k: int) -> str:
    return SYMBOLS[k % len(SYMBOLS)]


def glyph(k: int) -> str:
    return GLYPHS[k % len(GLYPHS)]


def name(k: int) -> str:
    """A component's symbol and number, as plain text."""
    return f"{glyph(k)} {k + 1}"


def rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def palette(k: int) -> NDArray[np.uint8]:
    """The colours of k components as bytes, (K, 3)."""
    return np.array([rgb(colour(j)) for j in range(k)], np.uint8)


def shares(r: Array) -> NDArray[np.uint8]:
    """Responsibilities (N, K) as bytes, which is enough for colour."""
    return (255 * r + 0.5).astype(np.uint8)


def axis(title: object = "", limits: Sequence[float] | None = None, **more: Any) -> dict[str, Any]:
    """A Plotly axis that stays put. Marks need `limits`, since Plotly does not see them."""
    fixed = {} if limits is None else {"range": [float(value) for value in limits]}
    return {"title": {"text": escape.plot(title)}, "fixedrange": True, **fixed, **more}


def axes(
    x: dict[str, Any], y: dict[str, Any], *, equal: bool = False, **more: Any
) -> dict[str, Any]:
    """A panel's layout. With `equal`, a unit is as long on both axes."""
    if equal:
        x, y = {**x, "constrain": "domain"}, {**y, "constrain": "domain", "scaleanchor": "x"}
    return {"xaxis": x, "yaxis": y, **more}


def density_axis(bottom: float, top: float) -> dict[str, Any]:
    """Below 0 there is only room for the points, so no tick is negative."""
    power = 10.0 ** np.floor(np.log10(top / 6))
    step = next(m * power for m in (1, 2, 5, 10, 20) if m * power > top / 6)
    ticks = [float(f"{value:.2g}") for value in np.arange(0, top, step)]
    return axis(t("steps.density"), (bottom, top), tickvals=ticks)


def padded(values: Any, share: float = 0.06) -> tuple[float, float]:
    """Limits with a margin around some values, even if they are all the same."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low) if high - low > 1e-12 * abs(high) else 1e-3 * abs(high) or 1.0
    return low - margin, high + margin
