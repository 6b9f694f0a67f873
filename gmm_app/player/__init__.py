"""The one player. A page describes a `Show`; the browser draws it and reports clicks and drags."""

from gmm_app.player.show import (
    Card,
    Dots,
    Frame,
    Label,
    Line,
    Marker,
    Panel,
    PerFrame,
    Raster,
    Show,
)

__all__ = [
    "Card",
    "Dots",
    "Frame",
    "Label",
    "Line",
    "Marker",
    "Panel",
    "PerFrame",
    "Raster",
    "Show",
]
