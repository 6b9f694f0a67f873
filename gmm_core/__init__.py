"""Gaussian mixtures and EM on NumPy and SciPy. Start reading at `em.py`."""

from gmm_core.checks import DataError
from gmm_core.em import em_steps
from gmm_core.kmeans import kmeans_steps
from gmm_core.mixture import Mixture
from gmm_core.starts import make_start
from gmm_core.stopping import Step

__all__ = ["DataError", "Mixture", "Step", "em_steps", "kmeans_steps", "make_start"]
