"""CSV that Excel opens correctly: UTF-8 with a byte-order mark, CRLF, and no formulas."""

import codecs
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmm_app.tables.cells import matches

FORMULA = r"^([\t\r\n]|[\s\p{Z}]*[-=+@＝＋－＠])"
# A signed number starts like a formula, but a spreadsheet reads it as the number it is.
HARMLESS = r"^ *[-+]([$€£¥]?[\d.,' \x{a0}\x{202f}]*\d\.?([eE][-+]?\d+)? ?[%$€£¥]?|-*) *$"
NEEDS_QUOTES = r'[",;\t\r\n]'


def write(
    names: Sequence[str], blocks: Iterable[Sequence[pa.Array]], decimal_comma: bool = False
) -> Iterator[bytes]:
    """Each block is a list of columns, in which null is an empty cell.

    With decimal_comma, cells are parted by semicolons, as Excel expects in much of Europe.
    """
    yield codecs.BOM_UTF8 + _lines([pa.array([name]) for name in names], decimal_comma)
    for columns in blocks:
        yield _lines(columns, decimal_comma)


def _lines(columns: Sequence[pa.Array], decimal_comma: bool) -> bytes:
    cells = [_cells(column, decimal_comma).fill_null("") for column in columns]
    lines = pc.binary_join_element_wise(*cells, ";" if decimal_comma else ",")
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\r\n")
    return bytes(whole[0].as_buffer()) + b"\r\n"


def _cells(column: pa.Array, decimal_comma: bool) -> pa.Array:
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "TRUE", "FALSE")
    if not pa.types.is_string(column.type):
        text = column.cast(pa.string())
        return pc.replace_substring(text, ".", ",") if decimal_comma else text
    special = matches(column, f"{FORMULA}|{NEEDS_QUOTES}") & ~matches(column, r"^-?[\d.]+$")
    if not special.any():
        return column
    text = column.take(np.flatnonzero(special))
    formula = matches(text, FORMULA) & ~matches(text, HARMLESS)
    text = pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    text = pc.if_else(matches(text, NEEDS_QUOTES), quoted, text)
    return pc.replace_with_mask(column, pa.array(special), text)
