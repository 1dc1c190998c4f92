"""All number formatting. Values stay unrounded until they pass through here."""

import math
from collections.abc import Iterable
from decimal import Decimal

import numpy as np

UNDEFINED = "–"
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Shown(str):
    """Text that remembers the unrounded numbers in it, for a spreadsheet."""

    values: tuple[float, ...] = ()


def showing(text: str, *parts: str | float) -> str:
    """`text`, which was written from these numbers or these texts of numbers, in this order."""
    shown = Shown(text)
    for part in parts:
        shown.values += values_in(part) if isinstance(part, str) else (float(part),)
    return shown


def values_in(text: str) -> tuple[float, ...]:
    return text.values if isinstance(text, Shown) else ()


def superscript(power: int) -> str:
    return str(power).translate(_SUPERSCRIPT)


def _exponent(value: float) -> int:
    return Decimal(repr(float(value))).adjusted()


def rounded(value: float, decimals: int) -> str:
    """To this many decimals, or to tens, hundreds and so on if negative."""
    return showing(_rounded(value, decimals), value)


def _rounded(value: float, decimals: int) -> str:
    if not math.isfinite(value):
        return UNDEFINED if math.isnan(value) else "∞" if value > 0 else "−∞"
    value = round(float(value), decimals) if abs(value) < 1e308 else value  # or it may overflow
    if value == 0:
        return f"{0:.{decimals}f}" if 0 < decimals <= 6 else "0"
    power = _exponent(value)
    if power < -5 or (power >= 9 and decimals < -3) or power >= 15:
        mantissa = f"{Decimal(value).scaleb(-power):.{min(max(power + decimals, 0), 15)}f}"
        text = f"{mantissa}×10{superscript(power)}"
    else:
        text = f"{value:,.{max(decimals, 0)}f}"
    return text.replace("-", "−")


def decimals_for(size: float, digits: int = 2) -> int:
    """The decimals that show this many digits of `size`."""
    if not math.isfinite(size) or size == 0:
        return digits
    return digits - 1 - int(f"{size:.{digits - 1}e}".partition("e")[2])


def number(value: float, digits: int = 3) -> str:
    """To significant digits, keeping every digit of a whole number below 100,000."""
    decimals = decimals_for(value, digits)
    decimals = max(decimals, 0) if abs(value) < 100_000 else decimals
    return rounded(value, decimals if value else 0)


def rough(value: float) -> str:
    return rounded(value, decimals_for(value, 2))


def denoised(value: float) -> float:
    """3.56 for 3.5599999, which is what single precision makes of it."""
    digits = len(Decimal(f"{value:.12g}").normalize().as_tuple().digits)
    if digits < 8 or not 1e-30 < abs(value) < 1e7:
        return value
    single = np.float32(value)
    short = float(f"{single:.6g}")
    stored = f"{float(single):.{digits}g}" == f"{value:.{digits}g}"
    return short if stored and np.float32(short) == single else value


def exact(value: float, digits: int = 12) -> str:
    """A value from the data or the user, as it was typed."""
    if not math.isfinite(value):
        return rounded(value, 0)
    value = denoised(value)
    last_digit = Decimal(f"{value:.{digits}g}").normalize().as_tuple().exponent
    return rounded(value, -int(last_digit))


def supported(value: float, se: float) -> str:
    """With the digits that its standard error supports."""
    if not math.isfinite(se) or se <= 1e-13 * abs(value):
        return exact(value, 6) if math.isfinite(se) else number(value)
    return rounded(value, decimals_for(se))


def span(low: float, high: float, se: float) -> str:
    if math.isnan(low):
        return UNDEFINED
    # An end that is not zero must not look like zero: the verdict hangs on its sign.
    ends = (supported(end, se) for end in (low, high))
    low_text, high_text = (
        text if text.strip("−0.") or end == 0 else number(end, 1)
        for text, end in zip(ends, (low, high), strict=True)
    )
    return showing(f"{low_text} to {high_text}", low, high)


def alike(values: Iterable[float], digits: int = 3) -> list[str]:
    """To the same decimals, enough to tell the values apart."""
    values = list(values)
    finite = [value for value in values if math.isfinite(value)]
    if not finite:
        return [UNDEFINED] * len(values)
    largest, spread = max(map(abs, finite)), max(finite) - min(finite)
    decimals = decimals_for(largest, digits)
    if spread > 1e-13 * largest:
        decimals = max(decimals, decimals_for(spread, max(digits - 1, 1)))
    return [rounded(value, decimals) for value in values]


def percent(share: float) -> str:
    """Never 0% or 100% unless it is exactly that."""
    if not math.isfinite(share):
        return UNDEFINED
    if 0 < share < 0.0005:
        return showing("under 0.1%", 100 * share)
    if 0.9995 <= share < 1:
        return showing("over 99.9%", 100 * share)
    fine = 0 < abs(share) < 0.0995 or 0.99 < share < 1
    return showing(rounded(100 * share, 1 if fine else 0) + "%", 100 * share)


def level(confidence: float) -> str:
    return f"{100 * confidence:.6g}%"


def p_value(p: float) -> str:
    if math.isnan(p):
        return UNDEFINED
    return showing("<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}", p)


def p_is(p: float) -> str:
    if math.isnan(p):
        return "p cannot be computed"
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"


def date(days: float) -> str:
    if not abs(days) < 2_932_897:  # the year 10000
        return UNDEFINED
    moment = str(np.datetime64(round(days * 86_400), "s"))
    return moment.removesuffix("T00:00:00").removesuffix(":00").replace("T", " ")
