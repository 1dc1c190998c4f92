"""What the shape of a number says: its digits, decimal mark, sign, unit and flag."""

import re
from dataclasses import dataclass
from functools import lru_cache

from fitreport.read.units import CURRENCY_CODES
from fitreport.read.values.shapes import LONGEST_VALUE, digit_places

_SYMBOL = r"[$€£¥₹₽₩₪₺₫₴₦₱฿¢￥]"
_CURRENCY = (
    rf"(?:[A-Z]{{0,2}}{_SYMBOL}|(?:Rs|Rp|kr|Kr|Fr|Ksh)\.?|zł|Kč|{CURRENCY_CODES}"
    r"|(?:R|RM|S/)(?=[-9,\s]+[.,]99\)?$))"  # without its cents, R2 is a label
)
POWERS = {
    **dict.fromkeys(("k", "K", "Tsd", "Tsd.", "thousand"), 3),
    **dict.fromkeys(("m", "M", "mn", "Mn", "MM", "mln", "Mio", "Mio.", "million", "Million"), 6),
    **dict.fromkeys(("b", "B", "bn", "Bn", "BN", "Mrd", "Mrd.", "billion", "Billion"), 9),
    **dict.fromkeys(("T", "tn", "trn", "trillion", "Trillion"), 12),
    **{"万": 4, "萬": 4, "만": 4, "億": 8, "亿": 8, "억": 8},
}
_TIMES = "|".join(map(re.escape, POWERS))
_MINUS = "[-−–‒‐]"
_GROUPING = "'’ \u00a0\u202f\u2009"
_NUMBER = re.compile(
    rf"""(?:="|')?  # how spreadsheets are told to keep digits as text
    (?P<before>[+(\s]*{_MINUS}?\s*(?:(?P<currency>{_CURRENCY}|%)[+(\s]*{_MINUS}?\s*)?)
    (?P<digits>[.,]?9(?:[9.,{_GROUPING}]*9)?)(?:[.,][-–]{{1,2}}|\.)?  # also 12.- and 12.
    (?:[eE](?P<exponent>[-+−]?9{{1,3}}))?
    (?:(?<=[.,]99)\+)?  # as banks write a credit; 5+ is a label
    (?:\s?(?!T€)  # which is thousands in German, so it stays the unit
    (?P<times>{_TIMES})(?(currency)|(?=\s?{_SYMBOL}|\s{_CURRENCY})))?  # in $1.2M and 5k €
    (?P<closing>\s*\)|{_MINUS}(?![^\W\d]))?  # 6-MP and 5-year are not negative
    (?P<gap>\s*)(?P<unit>{_CURRENCY}|[%‰℃℉°]|(?:°\s?)?[^\W\d_]{{1,12}}(?:(?<=m)9)?(?:/\w{{1,5}})?\.?)??
    (?P<late_closing>\s*\))?
    (?P<flag>\s*(?:[*†‡§\#¹²³⁴-⁹]+\)?|\([a-zA-Z]{{1,2}}\)|\[\w{{1,6}}\]))?"?""",
    re.VERBOSE,
)
_ZERO = re.compile(rf"({_CURRENCY})\s*{_MINUS}|{_MINUS}\s*({_CURRENCY})")
IS_CURRENCY = re.compile(_CURRENCY)
# Statistics offices mark values as estimated, provisional, revised and so on. cr is a credit.
_FLAG_LETTERS = re.compile(r"[eprEPR]|\s+(?!cr|d[rb])(?:[bcdefnprsuz]{1,3}|[AEFPR])")


@dataclass(frozen=True)
class NumberShape:
    digits: tuple[int, ...] = ()  # byte positions; none for the zero of accounts, "$-"
    decimals: int = 0
    exponent: tuple[int, ...] = ()
    negative_exponent: bool = False
    negative: bool = False
    decimal_mark: str = ""  # the one that this shape proves to be in use
    open_mark: str = ""  # the mark in 1.234 or 1,234, which is read as a decimal one until settled
    grouped: bool = False
    unit: tuple[int, int] = (0, 0)  # a span of characters
    worded: bool = False  # the unit is a word, and not a currency or a sign such as %
    may_be_flag: bool = False  # that word could be a flag, like the p in "12.5 p"
    flagged: bool = False
    spaced: bool = False  # between the digits and the unit
    power: int = 0  # of ten, from the M of $1.2M; without a currency, that letter is the unit


@lru_cache(maxsize=4096)
def number_shape(shape: str) -> NumberShape | None:
    if len(shape) > LONGEST_VALUE:
        return None
    if zero := _ZERO.fullmatch(shape):
        return NumberShape(unit=zero.span(1 if zero[1] else 2))
    match = _NUMBER.fullmatch(shape)
    if not match or (match["currency"] and match["unit"]):
        return None
    signs = match["before"] + (match["closing"] or "") + (match["late_closing"] or "")
    minuses = len(re.findall(_MINUS, signs))
    if signs.count("(") != signs.count(")") or minuses + signs.count("(") > 1:
        return None
    digits, exponent = match["digits"], match["exponent"] or ""
    marks = [mark for mark in ".," if _fits(digits, mark)]
    if not marks:
        return None
    shown = [mark for mark in marks if mark in digits]
    is_open = len(marks) == 2 and bool(shown) and not exponent
    mark = shown[0] if shown else marks[0] if len(marks) == 1 else ""
    whole, _, fraction = digits.partition(mark or "?")
    unit = match["unit"] or ""
    worded = any(map(str.isalpha, unit)) and not IS_CURRENCY.fullmatch(unit)
    return NumberShape(
        digits=digit_places(shape, match.span("digits")),
        decimals=len(fraction),
        exponent=digit_places(shape, match.span("exponent")),
        negative_exponent=exponent[:1] in ("-", "−"),
        negative=bool(minuses) or "(" in signs,
        decimal_mark="" if is_open else mark,
        open_mark=mark if is_open else "",
        grouped=bool(whole.strip("9")),
        unit=match.span("unit") if unit else match.span("currency"),
        worded=worded,
        may_be_flag=worded and bool(_FLAG_LETTERS.fullmatch(match["gap"] + unit)),
        flagged=bool(match["flag"]),
        spaced=bool(match["gap"]),
        power=POWERS.get(match["times"], 0),
    )


def _fits(digits: str, decimal_mark: str) -> bool:
    """Whether the digits are a number with this decimal mark, in threes or as in India."""
    separator = "[" + _GROUPING + ("," if decimal_mark == "." else ".") + "]"
    whole = rf"9*|9{{1,3}}(?P<by>{separator})999((?P=by)999)*|99?(,99)+,999"
    before, _, after = digits.partition(decimal_mark)
    return not after.strip("9") and re.fullmatch(whole, before) is not None
