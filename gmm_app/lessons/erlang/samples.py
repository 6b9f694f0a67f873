"""Positive, skewed values for the lesson."""

import numpy as np

from gmm_app.datasets import Data
from gmm_app.text import Message
from gmm_core.variants.erlang import ErlangMixture

SAMPLES = ("waits", "claims")
WAITS = ErlangMixture([0.35, 0.4, 0.25], [1, 5, 14], 2)


def skewed(name: str, n: int, seed: int) -> Data:
    """Waits that really are an Erlang mixture, or log-normal claims, which are not."""
    if name == "waits":
        x = WAITS.sample(n, seed)[0]
    else:
        x = np.random.default_rng(seed).lognormal(1, 0.8, n)
    return Data(name, (name, n, seed), x[:, None], (Message(f"erlang.axis.{name}"),), 3)
