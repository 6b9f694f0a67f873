"""Numbers as a textbook prints them. The results are plain text."""

import math

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def indexed(symbol: str, i: int) -> str:
    """Such as μ₁, for index 0."""
    return symbol + str(i + 1).translate(SUBSCRIPTS)


def fixed(value: float, decimals: int = 2) -> str:
    if abs(value) >= 1e12:
        return number(value)
    return f"{value:z,.{decimals}f}".replace("-", "−")


def number(value: float, digits: int = 3, unit: float | None = None) -> str:
    """To so many significant digits: of `unit` if given, such as a standard deviation."""
    if not math.isfinite(value):
        return "—" if math.isnan(value) else "∞" if value > 0 else "−∞"
    size = abs(unit or value)
    if size == 0:
        return "0"
    decimals = digits - 1 - math.floor(math.log10(size))
    if decimals <= digits + 3 and abs(value) < 1e12 and (unit or size < 1e7):
        return f"{value:z.{max(decimals, 0)}f}".replace("-", "−")
    if value == 0:
        return "0"
    return ("−" if value < 0 else "") + _scientific(math.log10(abs(value)), digits)


def from_log(logarithm: float, digits: int = 3) -> str:
    """e to this power, also where a float would underflow to 0."""
    if abs(logarithm) < 7:
        return number(math.exp(logarithm), digits)
    return "≈ 0" if logarithm < -2e4 else _scientific(logarithm / math.log(10), digits)


def _scientific(log10: float, digits: int) -> str:
    mantissa, _, carry = f"{10 ** (log10 % 1):.{digits - 1}e}".partition("e")
    return f"{mantissa}×10{str(math.floor(log10) + int(carry)).translate(SUPERSCRIPTS)}"
