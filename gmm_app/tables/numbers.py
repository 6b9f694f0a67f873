"""A column of cells as numbers: decimal marks, thousands, signs, currencies and units."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmm_app.tables import cells as cell
from gmm_app.tables.cells import DIGITS, EXPONENT, filled, kinds, mask, matches, tidied
from gmm_app.tables.table import Kind, spread_out
from gmm_core.checks import LARGEST_VALUE, Array

SAMPLE = 1000
OTHER = {".": ",", ",": "."}
EITHER_WAY = r"^[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 and 1.234


class Survey(NamedTuple):
    """What a sample of a column shows."""

    kind: Kind
    decimal: str | None = None  # the mark, if the column's own cells prove it
    doubtful: str | None = None  # otherwise, a cell such as 1,234 that reads either way
    has_hundreds: bool = False  # 987 beside 1,234 suggests thousands


def survey(cells: pa.Array) -> Survey:
    at = np.flatnonzero(filled(cells))
    sample = tidied(cells.take(at[spread_out(len(at), SAMPLE)]))
    found = kinds(sample)
    _, _, numbers, dates, texts = np.bincount(found, minlength=5)
    if not numbers + dates + texts:
        return Survey("empty")
    if dates > max(numbers, texts):
        return Survey("date")
    # A few phrases, such as "not measured", may outnumber the numbers and still be gaps.
    phrases, values = (len(sample.filter(found == k).unique()) for k in (cell.TEXT, cell.NUMBER))
    if numbers <= texts + dates and not (phrases <= 3 and values >= 10):
        return Survey("text")
    digits = pc.extract_regex(sample.filter(found == cell.NUMBER), cell.NUMBER_PARTS).field(
        "digits"
    )
    point, comma = (matches(digits, f"^{DIGITS[mark]}$") for mark in ".,")
    if (point != comma).any():
        return Survey("number", "." if point.sum() >= comma.sum() else ",")
    doubtful = digits.filter(matches(digits, EITHER_WAY))
    example = doubtful[0].as_py() if len(doubtful) else None
    return Survey("number", None, example, bool(matches(digits, r"^[1-9]\d\d$").any()))


def decimal_marks(
    surveys: Sequence[Survey], separator: str | None, typed: Sequence[bool]
) -> list[tuple[str, bool]]:
    """Each column's decimal mark, and whether that is a guess which the user should check."""
    proven = [s.decimal for s, own in zip(surveys, typed, strict=True) if s.decimal and not own]
    usual = max(".,", key=proven.count) if proven else None

    def decide(s: Survey) -> tuple[str, bool]:
        if s.decimal or not s.doubtful:
            return s.decimal or usual or ".", False
        seen = s.doubtful[-4]
        if usual:
            return usual, usual != seen or len(set(proven)) > 1
        if s.has_hundreds and (separator, seen) != ("comma", "."):
            return OTHER[seen], True
        if separator == "semicolon":
            return seen, True
        return ".", seen == ","

    return [(".", False) if own else decide(s) for s, own in zip(surveys, typed, strict=True)]


def parse(cells: pa.Array, decimal: str, strict: bool = False) -> tuple[Array, str]:
    """The numbers, with NaN for any other cell, and the unit that they carry.

    Unless strict, a cell that only makes sense with the other decimal mark is read with that.
    """
    plain = matches(cells, rf"^-?(\d+[{decimal}]?\d*|[{decimal}]\d+){EXPONENT}$")
    values = np.full(len(cells), np.nan)
    values[plain] = _floats(cells if plain.all() else cells.filter(plain), decimal)
    unit = ""
    rest = np.flatnonzero(~plain)
    if len(rest):
        parts = pc.extract_regex(tidied(cells.take(rest)), cell.NUMBER_PARTS)
        rest, parts = rest[mask(parts.is_valid())], parts.drop_null()
    if len(rest):
        values[rest] = _magnitudes(parts, decimal, strict)
        around = pc.binary_join_element_wise(parts.field("before"), parts.field("after"), "|")
        unit = _apply_signs_and_units(values, rest, around.dictionary_encode())
    values[np.abs(values) > LARGEST_VALUE] = np.nan
    return values, unit


def _floats(cells: pa.Array, decimal: str) -> Array:
    if decimal == ",":
        cells = pc.replace_substring(cells, ",", ".")
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _magnitudes(parts: pa.StructArray, decimal: str, strict: bool) -> Array:
    values = np.full(len(parts), np.nan)
    for mark in [decimal] if strict else [decimal, OTHER[decimal]]:
        fits = np.isnan(values) & matches(parts.field("digits"), f"^{DIGITS[mark]}$")
        digits = parts.field("digits").filter(fits)
        for group in (OTHER[mark], "'", " "):
            digits = pc.replace_substring(digits, group, "")
        exponents = parts.field("exponent").filter(fits)
        values[fits] = _floats(pc.binary_join_element_wise(digits, exponents, ""), mark)
    return values


def _apply_signs_and_units(values: Array, at: np.ndarray, around: pa.DictionaryArray) -> str:
    """Apply what surrounds the digits of values[at]. Cells in another unit become gaps."""
    spellings, which = around.dictionary.to_pylist(), around.indices.to_numpy()
    values[at] *= np.array([_sign(s) for s in spellings])[which]
    units = [re.sub(r"[-+()| ]", "", s) for s in spellings]
    names = sorted({"", *units})
    unit_of = np.zeros(len(values), np.intp)
    unit_of[at] = np.array([names.index(unit) for unit in units])[which]
    counts = np.bincount(unit_of[~np.isnan(values)], minlength=len(names))
    unit = names[int(counts.argmax())]
    accepted = {unit}
    if not re.fullmatch(cell.SCALE, unit):  # 12 among 11 cm and 13 cm, but not among 11% and 13%
        accepted.add("")
    if len(names) == 2 and re.fullmatch(cell.MONEY, names[1]):
        accepted.add(names[1])
    values[~np.array([name in accepted for name in names])[unit_of] & (values != 0)] = np.nan
    return unit


def _sign(around: str) -> float:
    """Accountants write −5 as (5) or 5-."""
    signs = re.sub(r"[^-+()]", "", around)
    return {"": 1.0, "+": 1.0, "-": -1.0, "()": -1.0}.get(signs, np.nan)
