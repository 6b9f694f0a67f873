"""Groups that no ellipse fits, beside two methods that follow chains of neighbours instead."""

from dataclasses import replace
from itertools import combinations
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmm_app import datasets
from gmm_app.cache import cached
from gmm_app.datasets import Data
from gmm_app.figures import geometry, panels, style
from gmm_app.figures.agreement import adjusted_rand_index, agreement_title
from gmm_app.figures.numbers import fixed
from gmm_app.figures.scene import Scene
from gmm_app.lessons.failures.models import GOOD_AGREEMENT
from gmm_app.lessons.failures.story import Story, agreement
from gmm_app.player import Panel, PerFrame
from gmm_app.runs import Run, Setup, run_em
from gmm_app.text import t
from gmm_core import Mixture, make_start
from gmm_core.checks import Array

PIECES = 10
RADIUS = 0.7  # DBSCAN's
GAMMA = 4  # spectral clustering's: two points at distance d are alike by exp(−GAMMA d²)


def join(r: Array, groups: int) -> NDArray[np.intp]:
    """Chain together the components that share most points: r (N, K) -> each one's group, (K,)."""
    shared = r.T @ r  # (K, K): Σ_n r_nj r_nk
    group = np.arange(len(shared))
    for j, k in sorted(combinations(range(len(shared)), 2), key=lambda pair: -shared[pair]):
        if len(set(group)) > groups:
            low, high = sorted(group[[j, k]])
            group[group == high] = low
    return np.unique(group, return_inverse=True)[1]


@cached
def rivals(data: Data) -> dict[str, NDArray[np.int8]]:
    """Each method's labels, (N,). DBSCAN's −1 is noise."""
    from sklearn.cluster import DBSCAN, SpectralClustering

    methods = {
        "dbscan": DBSCAN(RADIUS),
        "spectral": SpectralClustering(data.k, gamma=GAMMA, random_state=0),
    }
    return {name: method.fit_predict(data.X).astype(np.int8) for name, method in methods.items()}


def curved(name: str, remedied: bool) -> Story:
    data = datasets.load(name, 400)
    assert data.truth is not None
    scene = Scene(data, aspect=1.15)
    k = PIECES if remedied else data.k
    run = Run(run_em(Setup(data, make_start(data.X, k, "kmeans"), tol=1e-4)))
    end = run.steps[-1].mixture
    if remedied:
        main = _joined_panel(scene, run)
        index = adjusted_rand_index(data.truth, _joined(data, end)[1].argmax(axis=1))
    else:
        label = t("steps.mixture")
        titles = run.mixtures.map(lambda m: agreement_title(label, agreement(data, m)))
        main = panels.mixture_panel(
            scene, run.mixtures, run.colourings, boundaries=True, title=titles
        )
        index = agreement(data, end)
    others = [
        Panel(
            scene.layout(),
            [scene.dots(labels=labels)],
            title=agreement_title(
                t(f"failures.shapes.{method}.name"), adjusted_rand_index(data.truth, labels + 1)
            ),
            caption=t(f"failures.shapes.{method}.how"),
        )
        for method, labels in rivals(data).items()
    ]
    failed = index < GOOD_AGREEMENT
    return Story(
        data,
        run,
        [main, *others],
        [],
        t("failures.shapes.remedied", k=k) if remedied else t(f"failures.{name}.opening"),
        t(f"failures.{name}.failed" if failed else "failures.shapes.cured", index=fixed(index)),
        notes=[
            *scene.notes(),
            t("steps.about_agreement"),
            t("failures.shapes.note", radius=RADIUS, gamma=GAMMA),
        ],
        failed=failed,
    )


def _joined(data: Data, mixture: Mixture) -> tuple[NDArray[np.intp], Array]:
    """Each component's group (K,), and each point's responsibilities by group (N, groups)."""
    r = mixture.responsibilities(data.X)
    group = join(r, data.k)
    return group, r @ np.eye(data.k)[group]


def _joined_panel(scene: Scene, run: Run) -> Panel:
    data = scene.data

    def title(joined: tuple[Any, Array]) -> str:
        assert data.truth is not None
        index = adjusted_rand_index(data.truth, joined[1].argmax(axis=1))
        return agreement_title(t("failures.shapes.joined"), index)

    joined = run.mixtures.map(lambda mixture: _joined(data, mixture))
    shares = run.colourings.map(lambda mixture: style.shares(_joined(data, mixture)[1]))
    ellipses = run.mixtures.map(geometry.ellipses)
    outlines = [
        replace(
            panels.line(ellipses.map(itemgetter(k)), width=2, glide=True),
            colour=PerFrame(int(group[k]) for group, _ in joined.values),
        )
        for k in range(PIECES)
    ]
    return Panel(
        scene.layout(),
        [scene.dots(shares=shares), *outlines],
        title=joined.map(title),
        caption=t("failures.shapes.key", mass=geometry.MASS),
        alt=t("steps.alt"),
    )
