"""Argument checks shared by the public functions."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

LARGEST_VALUE = 1e100  # beyond this, squared distances overflow


class DataError(ValueError):
    """The data cannot be fitted. `code` and `values` let an interface word the cause itself."""

    def __init__(self, message: str, code: str = "other", **values: Any) -> None:
        super().__init__(message)
        self.code = code
        self.values = values


def as_rows(X: ArrayLike, dimension: int | None = None) -> Array:
    """X as finite float64 rows, (N, D). A flat sequence is one column."""
    try:
        if np.iscomplexobj(X):
            raise TypeError("they are complex")
        if isinstance(X, np.ma.MaskedArray):  # asarray would use what lies under the mask
            X = np.ma.filled(X.astype(np.float64), np.nan)
        rows = np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"X must be a table of real numbers: {error}", "not_numbers") from None
    if rows.ndim == 1:
        rows = rows[:, None]
    if rows.ndim != 2 or rows.size == 0:
        raise DataError(f"X must have shape (N, D) with N, D >= 1, not {rows.shape}", "empty")
    if dimension is not None and rows.shape[1] != dimension:
        message = f"X has {rows.shape[1]} columns, but the model has {dimension}"
        raise DataError(message, "columns", found=rows.shape[1], expected=dimension)
    if not (rows.min() >= -LARGEST_VALUE and rows.max() <= LARGEST_VALUE):
        row = int(np.argmin((np.abs(rows) <= LARGEST_VALUE).all(axis=1)))
        message = f"X[{row}] holds NaN, infinity or a value beyond ±{LARGEST_VALUE:g}"
        raise DataError(message, "not_finite", row=row + 1)
    return rows


def count_distinct(X: Array, most: int) -> int:
    """The number of distinct rows in X (N, D), counting no further than `most`."""
    if len(np.unique(X[: 4 * most, 0])) >= most:  # the usual case, without sorting all rows
        return most
    seen = X[:0]
    for first in range(0, len(X), 10_000):
        seen = np.unique(np.concatenate([seen, X[first : first + 10_000]]), axis=0)
        if len(seen) >= most:
            return most
    return len(seen)


def check_distinct(X: Array, k: int) -> None:
    """Refuse more components than X (N, D) has distinct rows."""
    distinct = count_distinct(X, k)
    if distinct < k:
        message = f"{k} components need at least {k} distinct rows, but X has {distinct}"
        raise DataError(message, "too_few_distinct", k=k, distinct=distinct)


def check_choice(name: str, value: object, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}, not {value!r}")


def check_count(name: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_non_negative(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number of at least 0, not {value!r}")


def check_between(name: str, value: object, low: float, high: float) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
