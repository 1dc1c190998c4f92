"""Reading a column of text as numbers."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fitreport.numerics.arrays import Floats, Mask
from fitreport.read.cells import Cells, Rows, to_numpy
from fitreport.read.values.drafts import Draft, Parsed
from fitreport.read.values.missing import means_missing
from fitreport.read.values.number_shapes import IS_CURRENCY, POWERS, NumberShape, number_shape
from fitreport.read.values.shapes import Shaped, by_shape, whole_numbers
from fitreport.read.wording import listed

_EXACT_DIGITS = 15
_KELVIN_OR_MOLAR = re.compile(r"(?i)temp|kelvin|cct|molar|conc")
MULTIPLIED = "In {columns}, endings such as K and M were read as thousands and millions."
_OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True, eq=False)
class _Group:
    """The numbers of one shape."""

    form: NumberShape
    rows: Rows
    unit: str


@dataclass(eq=False)
class _Numerals:
    values: Floats
    stray: Mask
    stored: Floats | None  # by a workbook, as numbers
    groups: list[_Group] = field(default_factory=list)
    proofs: Counter[str] = field(default_factory=Counter)  # decimal mark -> cells that prove it
    open_rows: dict[str, list[Rows]] = field(default_factory=dict)  # of 1.234 and 1,234, by mark


def plain_numbers(cells: Cells, proves: str) -> Draft | None:
    """The quick way, for a column in which every filled cell is a number as programs write it."""
    filled = cells.filled
    try:
        if filled.all():
            values = to_numpy(cells.text.cast(pa.float64())).copy()
        else:
            values = np.full(len(cells), np.nan)
            values[filled] = to_numpy(cells.take(np.flatnonzero(filled)).text.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    parsed = Parsed("number", values, np.zeros(len(cells), bool))
    return Draft("number", lambda _: parsed, proves)


def draft_numbers(name: str, cells: Cells, delimiter: str, decimal: str | None) -> Draft:
    numerals = _parse(cells)
    proves = max(numerals.proofs, key=numerals.proofs.__getitem__, default="")
    # Commas between the cells speak for points in them. Any other delimiter is used everywhere.
    is_usual = delimiter == "," or (not delimiter and "," not in numerals.open_rows)
    is_usual = is_usual and not _is_money_in_thousands(numerals)
    finish = partial(_finish, name, numerals, decimal)
    suggests = _likely_mark(numerals)
    if numerals.proofs[proves] <= numerals.stray.sum():
        # A few cells such as "1,2" among text say nothing about the other columns.
        proves, suggests = "", proves or suggests
    return Draft("number", finish, proves, suggests, "." if is_usual else "")


def _parse(cells: Cells) -> _Numerals:
    numerals = _Numerals(np.full(len(cells), np.nan), np.zeros(len(cells), bool), cells.stored)
    if cells.stored is not None:
        numerals.values[:] = cells.stored
        cells = cells.emptied(~np.isnan(cells.stored))
    for shaped in by_shape(cells):
        form = number_shape(shaped.shape)
        if form:
            _add(numerals, shaped, form)
        elif not means_missing(shaped.shape):
            numerals.stray[shaped.rows] = True
    return numerals


def _add(numerals: _Numerals, shaped: Shaped, form: NumberShape) -> None:
    characters, rows = shaped.characters(), shaped.rows
    numerals.values[rows] = _values(characters, form)
    unit = characters[0].tobytes().decode()[slice(*form.unit)]
    numerals.groups.append(_Group(form, rows, unit))
    if form.decimal_mark:
        numerals.proofs[form.decimal_mark] += len(rows)
    if form.open_mark:
        below_one = characters[:, form.digits[0]] == ord("0")  # 0.123 groups no thousands
        numerals.proofs += Counter({form.open_mark: int(below_one.sum())})
        if not below_one.all():
            numerals.open_rows.setdefault(form.open_mark, []).append(rows[~below_one])


def _values(characters: NDArray[np.uint8], form: NumberShape) -> Floats:
    if len(form.digits) <= _EXACT_DIGITS and not form.exponent:
        # Both sides are exact, so the quotient is the nearest float to what was written.
        values = whole_numbers(characters, form.digits) / 10.0**form.decimals
    else:
        point = len(form.digits) - form.decimals
        exponent = b"e-0" if form.negative_exponent else b"e+0"
        parts = [
            characters[:, list(form.digits[:point])],
            np.full((len(characters), 1), ord("."), np.uint8),
            characters[:, list(form.digits[point:])],
            np.tile(np.frombuffer(exponent, np.uint8), (len(characters), 1)),
            characters[:, list(form.exponent)],
        ]
        plain = np.ascontiguousarray(np.hstack(parts))
        buffers = [None, pa.py_buffer(plain)]
        text = pa.Array.from_buffers(pa.binary(plain.shape[1]), len(plain), buffers)
        values = to_numpy(text.cast(pa.string()).cast(pa.float64()))
    return -values if form.negative else values


def _is_money_in_thousands(numerals: _Numerals) -> bool:
    """Whether it may be: a litre costs €1.659, but nothing costs €12.500 or Rp7.000."""
    is_money = any(IS_CURRENCY.fullmatch(group.unit) for group in numerals.groups)
    if not is_money or "." not in numerals.open_rows:
        return False
    amounts = np.abs(numerals.values[np.concatenate(numerals.open_rows["."])])
    return bool(amounts.max() >= 10 or np.mean(np.round(amounts * 1000) % 10 == 0) > 0.5)


def _likely_mark(numerals: _Numerals) -> str:
    """The decimal mark of a column of 1.234 or 1,234, where that is safe to say."""
    if len(numerals.open_rows) != 1:
        return ""
    ((mark, rows),) = numerals.open_rows.items()
    # 950 beside 1.250: a writer of three decimals would have put 950.000, or else 1.25.
    marked = np.abs(numerals.values[np.concatenate(rows)])
    ends_in_zero = (np.round(marked * 1000) % 10 == 0).any()
    bare = [numerals.values[group.rows] for group in numerals.groups if len(group.form.digits) == 3]
    if ends_in_zero and marked.min() < 10 and any((np.abs(part) > 100).any() for part in bare):
        return _OTHER_MARK[mark]
    in_dollars = any(group.unit in ("$", "£", "¥") for group in numerals.groups)
    return "." if mark == "," and in_dollars else ""


def _finish(name: str, numerals: _Numerals, given: str | None, decimal_mark: str) -> Parsed:
    values, remarks, doubt = numerals.values, [], ""
    own = max(numerals.proofs, key=numerals.proofs.__getitem__, default="")
    if given and len(numerals.proofs) == 1 and own != given and not numerals.open_rows:
        decimal_mark = own  # 12.5 can only be read one way, whatever other columns need
    for mark, parts in numerals.open_rows.items():
        rows = np.concatenate(parts)
        if not decimal_mark or (len(numerals.proofs) > 1 and not given):
            doubt = (
                f"has numbers written like 1{mark}234, in which the mark could be a decimal "
                "one or separate thousands. Name the file's decimal mark with --decimal . or "
                "--decimal ,"
            )
        elif mark != decimal_mark and mark == own:
            doubt = (
                f"has '{own}' as its decimal mark in some cells, but --decimal says "
                f"'{decimal_mark}'. Leave out --decimal, or correct the cells."
            )
        elif mark != decimal_mark:
            values[rows] = np.round(values[rows] * 1000)
            remarks.append(f"In {{columns}}, a number such as 1{mark}234 was read as 1234.")
    if decimal_mark == "," and (own == "," or "," in numerals.open_rows):
        remarks.append("The comma is the decimal mark in {columns}.")
    _multiply(name, numerals, remarks)
    numerals.groups = _with_one_spelling(numerals.groups)
    unit, mixed = _settle_units(numerals, remarks)
    if not doubt and MULTIPLIED not in remarks and _is_half_converted(numerals):
        doubt = (
            "mixes real numbers with numbers as text that are a thousand times larger or smaller, "
            "as if a spreadsheet had taken the wrong decimal mark. Import the original file again "
            "with this column as text, or name the mark of the text with --decimal."
        )
    return Parsed("number", values, numerals.stray, unit, tuple(remarks), doubt or mixed)


def _is_half_converted(numerals: _Numerals) -> bool:
    """A German spreadsheet makes 1201 of 1.201, and leaves 1.25 as text."""
    if numerals.stored is None:
        return False
    sizes, is_text = np.abs(numerals.values), np.isnan(numerals.stored)
    parts = [sizes[rows & (sizes > 0)] for rows in (is_text, ~is_text)]
    if min(map(len, parts)) < 3:
        return False
    small, large = sorted(parts, key=lambda part: float(np.median(part)))
    is_apart = np.median(large) > 200 * np.median(small)
    return bool(is_apart and (small % 1).any() and not (large % 1).any())


def _multiply(name: str, numerals: _Numerals, remarks: list[str]) -> None:
    """Turns 1.2K and $3M into the numbers that they stand for."""
    lettered = [group for group in numerals.groups if group.unit in POWERS]
    if not (lettered and _are_multiples(name, numerals, lettered)):
        lettered = []
    for group in [*lettered, *(group for group in numerals.groups if group.form.power)]:
        # From whole numbers, or 1.1K would be 1100.0000000000002.
        tenths = 10.0**group.form.decimals
        whole = np.round(numerals.values[group.rows] * tenths)
        numerals.values[group.rows] = (
            whole * 10.0 ** (group.form.power or POWERS[group.unit]) / tenths
        )
        remarks[:] = dict.fromkeys([*remarks, MULTIPLIED])
    plain = NumberShape()
    numerals.groups = [
        replace(g, form=plain, unit="") if g in lettered else g for g in numerals.groups
    ]


def _are_multiples(name: str, numerals: _Numerals, lettered: list[_Group]) -> bool:
    """Whether the letters multiply, and are not the metres of 400m or the flat of 12B."""
    others = [group for group in numerals.groups if group not in lettered]
    rivals = sum(len(g.rows) for g in others if g.form.worded and not g.form.may_be_flag)
    if rivals > sum(len(group.rows) for group in lettered) / 10:
        return False
    sizes: dict[int, Floats] = {}
    for group in lettered:
        power, own = POWERS[group.unit], np.abs(numerals.values[group.rows])
        sizes[power] = np.r_[sizes.get(power, []), own]
    letters = {group.unit for group in lettered}
    in_words = any(len(letter) > 1 for letter in letters - {"MM", "tn"})
    if not in_words and len(sizes) > 1:
        # 400m beside 5k, and 512B beside 1.2K, are small where they should be large.
        top = sizes[max(sizes)]
        if letters & {"m", "B", "b"} and (top % 1 == 0).all() and np.median(top) >= 100:
            return False
    unlettered = np.delete(numerals.values, np.concatenate([group.rows for group in lettered]))
    if (largest := np.fmax.reduce(np.abs(unlettered), initial=0)) > 0:
        # 900 leads up to 1.2k, whereas 45 beside 55k has only lost its letter.
        leads_up = 250 * largest > sizes[min(sizes)].min() * 10.0 ** min(sizes)
        return bool(leads_up and not (letters == {"K"} and _KELVIN_OR_MOLAR.search(name)))
    if in_words or len(sizes) > 1 or letters & {"k"}:
        return True
    # One capital throughout stays the unit unless it abbreviates, since that is never wrong.
    (own,) = sizes.values()
    abbreviates = (own % 1 > 0).any() or len(np.unique(own)) > 12
    is_unit = any(group.form.spaced for group in lettered) or _KELVIN_OR_MOLAR.search(name)
    return bool(letters <= {"K", "M", "B"} and abbreviates and not is_unit)


def _with_one_spelling(groups: list[_Group]) -> list[_Group]:
    """1 day goes with 2 days, and 12 KG with 13 kg. Case tells mW from MW."""
    spellings: dict[str, str] = {}

    def spelt(unit: str) -> str:
        key = unit if len(unit) == 1 or (unit[:1] == "M" and len(unit) <= 3) else unit.lower()
        return spellings.setdefault(re.sub(r"(?<=\w\w)s?\.?$", "", key), unit)

    by_use = sorted(groups, key=lambda group: -len(group.rows))
    return [replace(group, unit=spelt(group.unit)) for group in by_use]


def _settle_units(numerals: _Numerals, remarks: list[str]) -> tuple[str, str]:
    """The column's unit and any doubt about it. A few cells in another unit become strays."""
    total = int((~np.isnan(numerals.values)).sum())
    units: Counter[str] = Counter()
    for group in numerals.groups:
        units[group.unit] += len(group.rows)
    bare = total - sum(count for unit, count in units.items() if unit)
    flags = {group.unit for group in numerals.groups if group.form.may_be_flag}
    # On every value, a letter is a unit, as in "12 s", unless it varies like "p" and "ep".
    if bare < total / 10 and not (len(flags) > 1 and flags & {"e", "p"}):
        flags = set()
    if flags or any(group.form.flagged for group in numerals.groups):
        remarks.append("Flags after the values, such as * or p, were ignored in {columns}.")
    named = [(unit, count) for unit, count in units.most_common() if unit and unit not in flags]
    if not named:
        return "", ""
    unit, count = named[0]
    groups = [group for group in numerals.groups if group.unit == unit]
    odd = [name for name, _ in named[1:]]
    if bare and _changes_scale(numerals, groups):
        unit, odd = ("", [unit, *odd]) if bare >= count else (unit, [*odd, ""])
    elif bare > count and groups[0].form.worded:
        unit, odd = "", [unit, *odd]
    strays = [group.rows for group in numerals.groups if group.unit in odd]
    for rows in strays:
        numerals.values[rows], numerals.stray[rows] = np.nan, True
    if sum(map(len, strays)) <= max(2, total / 10):
        return unit, ""
    return unit, (
        f"mixes units: {listed([name or 'none' for name in (unit, *odd)])}. Convert its cells "
        "to one unit, or treat them as labels with --categorical."
    )


def _changes_scale(numerals: _Numerals, groups: list[_Group]) -> bool:
    """Whether bare numbers are on another scale than those with the unit: 900 and 1.2k."""
    if groups[0].unit != "%":
        return groups[0].unit in POWERS
    sizes, rows = np.abs(numerals.values), np.concatenate([group.rows for group in groups])
    bare = np.delete(sizes, rows)
    bare = bare[bare > 0]
    return bool(len(bare) and np.median(bare) <= max(1, np.median(sizes[rows]) / 30))  # 0.12, 12%
