"""What a cell holds, judged by its spelling alone."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

EMPTY, MISSING, NUMBER, DATE, TEXT = range(5)

_MISSING = (
    r"(?i)^(n\.?/?a\.?n?|<na>|n\.?d\.?|null|none|nil|missing|unknown|\\n|[-+]?(inf|infinity|∞)"
    r"|[-?*._/]+|#(n/a|nv|div/0!|value!|num!|ref!|name\?|null!)|#+|无|無|缺失|缺考|未知|空)$"
)
_MONTH = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = r"\d\d?(st|nd|rd|th|\.)?"
_DATES = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/]\d\d?[-/](\d\d|\d{4})",
    r"\d\d?\. ?\d\d?\. ?(\d\d|\d{4})",
    r"\d{4}[-/]\d\d|\d\d?/\d{4}|\d{4}[- ]?[qw]\d\d?|q[1-4][- ]\d{4}",
    rf"{_DAY}[- /]?{_MONTH}([- /,]*\d{{2,4}})?",
    rf"{_MONTH}[- /]{_DAY}(,? \d{{2,4}})?|{_MONTH}[- /]\d{{4}}|\d{{4}}[- ]{_MONTH}([- ]\d\d?)?",
    r"(\d{2,4}年)?\d\d?月(\d\d?[日号])?|\d{4}年",
)
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|[a-z]{3,4})?([-+]\d\d:?(\d\d)?)?"
_WEEKDAY = r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATE = rf"(?i)^({_WEEKDAY}({'|'.join(_DATES)})([t ,]+{_TIME})?|{_TIME})$"

MONEY = r"(?:US|HK|NT|[ACRS])?\$|[€£¥₹₩₽元]|USD|EUR|GBP|CHF|CNY|RMB|JPY|kr"
SCALE = r"%|‰|k|K|M|bn|万|亿"
_UNIT = (
    r"[kcdmμn]?m|[kKmμn]?g|[mμd]?[lL]|[mμn]?s|[kMG]?(?:Hz|Wh?|B)|[khM]?Pa|[mk]?[VJ]|mA|k?cal"
    r"|m?mol|°[CF]?|secs?|mins?|h|hrs?|hours?|days?|yrs?|years?|in|ft|mi|lbs?|oz|mph|mpg|bpm"
    r"|ppm|ppb|dB|mmHg|bar|psi|px|pts?|pcs|units?|厘米|毫米|公里|米|公斤|千克|克|斤|岁|秒|分钟?|个|人"
)
UNIT = rf"{MONEY}|{SCALE}|(?:{_UNIT})\^?(?:/(?:{_UNIT})\^?)?"

# The digits, with either decimal mark. Groups are of three, or of two as in India.
_GROUPED = r"[1-9]\d{{0,2}}(?:(?:[{0}' ]\d{{3}})+|(?:,\d\d)+{0}\d{{3}})"
DIGITS = {
    mark: rf"(?:(?:\d+|{_GROUPED.format(group)})(?:[{mark}]\d*)?|[{mark}]\d+)"
    for mark, group in ((".", ","), (",", r"\."))
}
EXPONENT = r"(?:[eE][-+]?\d+)?"
NUMBER_PARTS = (
    rf"^(?P<before>[-+(]? ?(?:{MONEY})? ?[-+(]?)(?P<digits>{DIGITS['.']}|{DIGITS[',']})"
    rf"(?P<exponent>{EXPONENT})(?P<after>[-)]? ?(?:{UNIT})?[-)]?)$"
)


def matches(cells: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(cells, pattern))


def mask(flags: pa.Array) -> Mask:
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False), bool)


def filled(cells: pa.Array) -> Mask:
    return ~mask(pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)))


def tidied(cells: pa.Array) -> pa.Array:
    """With no outer spaces, and typographic digits, spaces, dashes and apostrophes made plain."""
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        cells = pc.replace_substring_regex(cells, "[²³¹⁰⁴-⁹]", "^")  # or 10² would become 102
        cells = pc.utf8_normalize(cells, "NFKC")
        for fancy, plain in (("[−‐-―]", "-"), ("’", "'"), ("[\u200b-\u200f\ufeff]", "")):
            cells = pc.replace_substring_regex(cells, fancy, plain)
    return pc.utf8_trim_whitespace(cells)


def kinds(cells: pa.Array) -> NDArray[np.int8]:
    """EMPTY, MISSING, NUMBER, DATE or TEXT for each cell."""
    cells = tidied(cells)
    found = np.full(len(cells), TEXT, np.int8)
    for kind, pattern in (
        (DATE, _DATE),
        (NUMBER, NUMBER_PARTS),
        (MISSING, _MISSING),
        (EMPTY, "^$"),
    ):
        found[matches(cells, pattern)] = kind
    return found
