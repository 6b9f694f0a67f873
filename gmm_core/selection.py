"""Fit one model, or many and choose among them."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.checks import as_rows, check_distinct
from gmm_core.covariance import COVARIANCE_TYPES, free_parameters
from gmm_core.em import em_steps
from gmm_core.results import Fit, Progress, Selection
from gmm_core.starts import make_start

KS = range(1, 11)


def fit(X: ArrayLike, k: int, covariance_type: str = "full", seed: int = 0) -> Fit:
    return select(X, [k], [covariance_type], seed).best


def select(
    X: ArrayLike,
    ks: Iterable[int] = range(1, 11),
    covariance_types: Iterable[str] = COVARIANCE_TYPES,
    seed: int = 0,
    cv: int = 0,
) -> Selection:
    selection = deque(select_steps(X, ks, covariance_types, seed, cv), maxlen=1)[0].selection
    assert selection is not None
    return selection


def select_steps(
    X: ArrayLike,
    ks: Iterable[int] = range(1, 11),
    covariance_types: Iterable[str] = COVARIANCE_TYPES,
    seed: int = 0,
    cv: int = 0,
) -> Iterator[Progress]:
    rows, ks = as_rows(X), sorted(ks)
    check_distinct(rows, ks[0])
    distinct = len(np.unique(rows[:5000], axis=0))
    models = [(t, k) for t in covariance_types for k in ks if k <= distinct]
    fits = []
    for t, k in models:
        starts = [make_start(rows, k, m, t, seed) for m in ("kmeans", "kmeans++", "points")]
        ends = [deque(em_steps(rows, s, t, tol=1e-6, max_iter=100), maxlen=1)[0] for s in starts]
        ends.sort(key=lambda s: (bool(s.collapsed), -s.log_likelihood))
        end = ends[0]
        mixture = end.mixture.reordered(np.argsort(end.mixture.means[:, 0]))
        r = mixture.responsibilities(rows)
        fits.append(
            Fit(
                mixture,
                t,
                end.log_likelihood,
                len(rows),
                free_parameters(k, rows.shape[1], t),
                float(-(r * np.log(r)).sum()),
                end.stop == "converged",
                bool(end.collapsed),
                np.zeros(0, np.intp),
                np.array([e.log_likelihood for e in ends]),
            )
        )
        yield Progress(len(fits) / (len(models) + 1))
    yield Progress(1.0, Selection(tuple(fits)))
