from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def faithful():
    return np.loadtxt(ROOT / "gmm_app/data/faithful.csv", delimiter=",", skiprows=1)


@pytest.fixture(scope="session")
def cases():
    """The folder of small inputs that break ordinary mixture code."""
    return ROOT / "tests/cases"
