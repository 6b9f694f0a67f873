"""The one-dimensional axes that the parts share, and the handle on a bell's peak."""

from typing import Any

import numpy as np

from gmm_app.figures import style
from gmm_app.player import Marker, PerFrame
from gmm_app.settings import Number
from gmm_app.text import t
from gmm_core import Mixture

LIMITS = (-8.0, 8.0)


def layout(top: float, bottom: float = 0) -> dict[str, Any]:
    x = style.axis(t("data.column.x"), LIMITS, showgrid=False)
    return style.axes(x, style.density_axis(bottom, top))


def peak_handle(mixtures: PerFrame[Mixture], k: int, top: float) -> Marker:
    """It stays within reach when the peak is off the top of the plot."""
    x = mixtures.map(lambda mixture: float(mixture.means[k, 0]))
    y = mixtures.map(lambda mixture: min(float(np.exp(mixture.log_peaks[k])), 0.95 * top))
    return Marker(x, y, k, drag="xy", name=t("mixtures.peak", k=k + 1))


def variance_for_peak(height: float, weight: float = 1) -> float:
    """A bell's area is its weight, so a higher peak means a narrower bell."""
    return (weight / max(height, 1e-6)) ** 2 / (2 * np.pi)


def set_near(setting: Number[float], value: float) -> None:
    """To the nearest value that its slider can show."""
    setting.set(round(min(max(value, setting.low), setting.high), 2))
