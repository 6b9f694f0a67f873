"""Columns that can be calculated from the others, up to the rounding of the file."""

from collections.abc import Sequence

import numpy as np

from gmm_app.tables.table import spread_out
from gmm_core.checks import Array

SAMPLE = 3000
UNEXPLAINED = 0.05  # of a column's standard deviation: more is information, however it is rounded


def redundant(columns: Sequence[Array]) -> dict[int, str]:
    """Which columns follow from those before them ("redundant") or never vary ("constant")."""
    if len(columns) < 2:
        return {}
    complete = np.ones(len(columns[0]), bool)
    for column in columns:
        complete &= ~np.isnan(column)
    rows = np.flatnonzero(complete)
    if len(rows) < 2:
        return {}
    sample = rows[spread_out(len(rows), SAMPLE)]
    x = np.array([column[sample] for column in columns])  # (D, n)
    centre, error = x.mean(axis=1), np.array([_rounding(values) for values in x])
    x -= centre[:, None]

    found: dict[int, str] = {}
    # Gram-Schmidt: orthonormal rows, and the mix of columns that makes each.
    basis, recipes, rank = np.zeros_like(x), np.zeros((len(x), len(x))), 0
    for d, column in enumerate(columns):
        if np.ptp(column[rows]) == 0:  # it varies only in rows that other columns' gaps remove
            found[d] = "constant"
            continue
        if len(sample) < rank + 8:  # with so few rows, anything can be calculated from anything
            break
        rest, recipe = x[d].copy(), np.eye(1, len(x), d)[0]
        for _ in range(2):  # the second pass removes the rounding error of the first
            overlap = basis[:rank] @ rest
            rest -= overlap @ basis[:rank]
            recipe -= overlap @ recipes[:rank]
        allowed = 2 * np.abs(recipe) @ error
        if rest.std() <= min(allowed / 3, UNEXPLAINED * x[d].std()):
            everywhere = sum(
                recipe[j] * (columns[j][rows] - centre[j]) for j in np.flatnonzero(recipe).tolist()
            )
            if np.abs(everywhere).max() <= allowed:
                found[d] = "redundant"
                continue
        if length := np.linalg.norm(rest):
            basis[rank], recipes[rank] = rest / length, recipe / length
            rank += 1
    return found


def _rounding(values: Array) -> float:
    """Half a unit in the last place that was written, for the larger values."""
    large = np.sort(np.abs(values))[len(values) // 2 :]
    noise = 1e-14 * large[-1]
    first = max(0, -int(np.log10(large[-1]))) if large[-1] else 0
    for decimals in range(first, min(first + 15, 300)):
        if np.mean(np.abs(np.round(large, decimals) - large) <= 1e-14 * large) >= 0.7:
            return float(max(0.5 * 10.0**-decimals, noise))
    return float(noise)
