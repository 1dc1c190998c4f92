"""Reading a column of text as categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitreport.numerics.arrays import Mask
from fitreport.read.cells import Cells, Rows, evenly, to_numpy
from fitreport.read.table import Column
from fitreport.read.values.calendar_words import MONTHS, WEEKDAYS
from fitreport.read.values.missing import MISSING_IN_TEXT, means_missing

_TRUTHS = {
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), "False"),
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), "True"),
}
_LEADING_NUMBER = re.compile(r"([<>≤≥]?)=?\s*[$€£]?(-?\d+(?:,\d{3})*(?:[.,]\d+)?)")
_MOST_ORDERED_LEVELS = 10_000  # more cannot be shown or fitted, so their order is of no use
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1[ ;,]?)+")
_ANSWER_LETTERS = set("mfwduxynjto")  # sexes, and yes and no
_MISSING = re.compile(MISSING_IN_TEXT)


def read_levels(name: str, cells: Cells, order: Sequence[str] = ()) -> tuple[Column, list[str]]:
    """The column and remarks on it. `order` is that of an ordered categorical."""
    spellings, codes = cells.distinct()
    keys, key_of_spelling = _keys(spellings, codes).distinct()
    remarks = []
    if len(keys) < len(spellings):
        remarks.append("Labels that differ only in case or spacing were merged in {columns}.")
        # Each level is shown in its commonest spelling.
        commonest = np.lexsort((-np.bincount(codes), key_of_spelling))
        firsts = np.unique(key_of_spelling[commonest], return_index=True)[1]
        spellings = spellings.rearranged(commonest[firsts])
    if spellings.data.max(initial=0) > 127:
        spellings = spellings.normalized("NFC")  # macOS stores accents apart
    kept = to_numpy(pc.sort_indices(spellings.text))
    kept = kept[~_is_missing(spellings)[kept]]
    levels = spellings.rearranged(kept).tolist()
    if len(levels) <= _MOST_ORDERED_LEVELS:
        kept, levels = _arranged(kept, levels, order)
    if "NA" in levels:
        remarks.append("NA counts as a label in {columns}; --missing NA makes it missing.")
    level_of_key = np.full(len(keys), -1, np.int32)
    level_of_key[kept] = np.arange(len(kept))
    values: NDArray[np.int32] = level_of_key[key_of_spelling].take(codes)
    return Column(name, "category", values, tuple(levels)), remarks


def _keys(spellings: Cells, codes: NDArray[np.int32]) -> Cells:
    """Without differences of spacing, composed accents, a closing full stop or, mostly, case."""
    text, data = spellings.text, spellings.data.tobytes()
    if not data.isascii():
        text = spellings.normalized("NFKC").text
    if b"  " in data or b"\n" in data or b"\t" in data or not data.isascii():
        text = pc.replace_substring_regex(text, r"\s+", " ")
    if b"." in data:
        text = pc.replace_substring_regex(text, r"(\pL{2})\.$", r"\1")
    cased = Cells(text)
    lowered = cased.lowered()
    return cased if _case_matters(cased, lowered, codes) else lowered


def _case_matters(cased: Cells, lowered: Cells, codes: NDArray[np.int32]) -> bool:
    """Whether capitals carry meaning, as in genotypes, symbols and generated keys."""
    keys, places = lowered.distinct()
    if len(keys) == len(cased):
        return False
    twins = np.flatnonzero(np.bincount(places)[places] > 1)[:_MOST_ORDERED_LEVELS]
    groups: dict[int, Counter[str]] = defaultdict(Counter)
    rows = np.bincount(codes)
    for at, text in zip(twins.tolist(), cased.take(twins).tolist(), strict=True):
        groups[places[at]][text] += rows[at]
    labels = [key for key in keys.take(evenly(len(keys), 300)).tolist() if not means_missing(key)]
    if all(map(_GENOTYPE.fullmatch, labels)):
        return True
    are_symbols = all(len(label) == 1 for label in labels) and not {*labels} <= _ANSWER_LETTERS
    return any(
        # Slips are few, whereas A and a as levels are both common.
        (are_symbols and 3 * min(group.values()) > max(6, *group.values()))
        or (len(group) > 2 and _GENOTYPE.fullmatch(min(group).lower()))
        or _are_keys(group)
        for group in groups.values()
        if len(group) > 1
    )


def _are_keys(spellings: Collection[str]) -> bool:
    """Whether they have capitals where no style puts them: mW and MW, or aB3x and Ab3x."""
    mixed = [text for text in spellings if not (text.islower() or text.isupper() or " " in text)]
    return any(
        re.search("[a-z].*[A-Z]", text)
        and (
            (len(text) == 2 and text.lower() not in ("no", "ok"))
            or (len(mixed) > 1 and re.search(r"\d", text))
        )
        for text in mixed
    )


def _is_missing(spellings: Cells) -> Mask:
    if len(spellings) > _MOST_ORDERED_LEVELS:
        return spellings.matching(MISSING_IN_TEXT)
    texts = spellings.tolist()
    is_sign = {"-"} if "+" in texts else set()
    return np.array([text not in is_sign and bool(_MISSING.match(text)) for text in texts], bool)


def _arranged(kept: Rows, levels: list[str], order: Sequence[str]) -> tuple[Rows, list[str]]:
    """The levels in their natural order, if they have one."""
    real = [at for at, level in enumerate(levels) if not means_missing(level)]
    words = [levels[at].lower().rstrip(".") for at in real]
    truths = [_TRUTHS.get(word, "") for word in words]
    if words and all(truths) and len(set(truths)) == len(truths):
        places = sorted(range(len(real)), key=truths.__getitem__)
        return kept[[real[at] for at in places]], sorted(truths)
    rank = {level.strip(): float(at) for at, level in enumerate(order)}
    if not rank:
        rank = dict(zip((levels[at] for at in real), _natural_ranks(words), strict=False))
    places = sorted(range(len(levels)), key=lambda at: rank.get(levels[at], np.inf))
    return kept[places], [levels[at] for at in places]


def _natural_ranks(words: list[str]) -> list[float]:
    for names in (WEEKDAYS, MONTHS):
        if all(word in names for word in words):
            return [names[word] for word in words]
    ranks = []
    for word in words:
        match = _LEADING_NUMBER.match(word)
        if not match:
            ranks.append(np.inf)
            continue
        number = float(re.sub(r",(?=\d{3})", "", match[2]).replace(",", "."))
        # "<5" goes before "5-9", and ">10" after "10".
        side = {"<": -np.inf, "≤": -np.inf, "": number}.get(match[1], np.inf)
        ranks.append(float(np.nextafter(number, side)))
    return ranks if 2 * ranks.count(np.inf) < len(ranks) else []
