"""A fitted model with all that is needed to score another file."""

from dataclasses import dataclass

import numpy as np

from gmm_core import Mixture

THRESHOLD_SOURCES = ("model", "data")


@dataclass(frozen=True)
class Model:
    columns: tuple[str, ...]
    mixture: Mixture  # in the file's own units, whatever space it was fitted in
    covariance_type: str
    standardised: bool
    pca: int | None  # how many principal components it was fitted to
    log_likelihood: float
    parameters: int
    rows: int  # how many it was fitted to
    seed: int
    threshold: float  # a row with a higher anomaly score is flagged
    threshold_from: str  # one of THRESHOLD_SOURCES
    anomaly_share: float  # of the model's draws or the training rows, above the threshold
    missing: tuple[str, ...] = ()  # the codes that stood for a gap

    @property
    def k(self) -> int:
        return self.mixture.k

    @property
    def bic(self) -> float:
        return -2 * self.log_likelihood + self.parameters * float(np.log(self.rows))
