"""The data under one fit after another, each with its own number of components."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from gmm_app.figures import geometry, panels, style
from gmm_app.figures.scene import Scene
from gmm_app.lessons.choosing_k.curves import name
from gmm_app.player import Marker, Panel, PerFrame
from gmm_app.player.show import Mark
from gmm_app.text import t
from gmm_core import Fit


def peak(fits: Sequence[Fit]) -> float:
    """The height of the tallest bell in a sound fit."""
    peaks = [fit.mixture.log_peaks.max() for fit in fits if not fit.degenerate]
    return float(np.exp(max(peaks, default=-np.inf)))


def _component(k: int, items: Any) -> Any:
    return items[k] if k < len(items) else None


def fits_panel(scene: Scene, fits: Sequence[Fit]) -> Panel:
    mixtures, most = PerFrame(fit.mixture for fit in fits), max(fit.k for fit in fits)
    r = mixtures.map(lambda mixture: mixture.responsibilities(scene.X))
    marks: list[Mark] = [scene.dots(shares=r.map(style.shares))]
    if scene.flat:
        padded = r.map(lambda each: np.pad(each, [(0, 0), (0, most - each.shape[1])]))
        marks += panels.histogram(scene, padded, most)
        total = mixtures.map(lambda mixture: geometry.density(mixture, scene.limits[0]))
        marks.append(panels.line(total, width=2))
    outlines = mixtures.map(geometry.bells if scene.flat else geometry.ellipses)
    marks += [panels.line(outlines.map(partial(_component, k)), k) for k in range(most)]
    for k in range(most):
        mean = mixtures.map(lambda mixture: mixture.means).map(partial(_component, k))
        y = PerFrame(0.0 if m is None or scene.flat else float(m[1]) for m in mean.values)
        marks.append(Marker(mean.map(lambda m: float(m[0])), y, k))
    key = t("choosing_k.bells") if scene.flat else t("steps.key.ellipses", mass=geometry.MASS)
    title = PerFrame(map(name, fits))
    return Panel(
        scene.layout(), marks, title=title, caption=key, alt=t("steps.alt"), paintable=True
    )
