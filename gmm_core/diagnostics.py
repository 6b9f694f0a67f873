"""What is doubtful about a fitted mixture, as codes and numbers for an interface to word."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gmm_core.mixture import Mixture


class Finding(NamedTuple):
    code: str
    values: dict[str, Any]  # components, columns and rows count from 0


def diagnose(
    X: ArrayLike,
    mixture: Mixture,
    covariance_type: str = "full",
    *,
    converged: bool = True,
    outliers: Sequence[int] | NDArray[np.intp] = (),
) -> list[Finding]:
    """Findings about a mixture fitted to X (N, D), the gravest first. X includes the outliers."""
    return [] if converged else [Finding("not_converged", {})]
