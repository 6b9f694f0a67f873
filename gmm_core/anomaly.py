"""Anomalies: rows at which the mixture's density is low.

A threshold comes from the training data or from the model. One taken from the rows being scored
would flag the same share of them however strange they were.
"""

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.checks import Array
from gmm_core.mixture import Mixture

DRAWS = 100_000
DRAWN_NUMBERS = 4_000_000  # in many dimensions, fewer draws


def anomaly_scores(mixture: Mixture, X: ArrayLike) -> Array:
    """−ln p(x_n), (N,). Higher is stranger."""
    return -mixture.log_density(X)


def threshold_from_data(mixture: Mixture, X: ArrayLike, share: float = 0.01) -> float:
    """The score that this share of the training rows X exceeds."""
    if not 0 <= share <= 1:
        raise ValueError(f"share must lie between 0 and 1, not {share!r}")
    return float(np.quantile(anomaly_scores(mixture, X), 1 - share))


def threshold_from_model(mixture: Mixture, share: float = 0.01, seed: int = 0) -> float:
    """The score that this share of the mixture's own draws exceeds."""
    draws, _ = mixture.sample(min(DRAWS, DRAWN_NUMBERS // mixture.dimension), seed)
    return threshold_from_data(mixture, draws, share)
