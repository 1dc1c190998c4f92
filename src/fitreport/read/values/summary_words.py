"""Labels such as Total, North subtotal and Average, and the rows that carry them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fitreport.read.cells import Cells, Rows
from fitreport.read.table import Column

_SUMS = (
    r"(grand |sub-? ?|sous-|overall )?tota(l|ls|le|al|ux|les|lt)( g[eé]n[eé]ral| geral)?"
    r"|sum|suma|somme|(gesamt|zwischen)?summe"
    r"|gesamt(ergebnis)?|insgesamt|ergebnis|(eind|sub)totaal|(total)?summa|i alt|yhteensä|razem"
    r"|celkem|összesen|(genel )?toplam|(общий )?итого?|всего|[合小总総集][计計]|총?합계"
    r"|points possible"
)
_MEANS = (
    r"(overall |weighted |grand )?(averages?|mean|avg)|mittelwert|durchschnitt|moyenne|promedio"
    r"|gemiddelde?|średnia|среднее|平均"
)
_OTHERS = (
    r"median|min(imum)?|max(imum)?|count|st(an)?d(ard)?\.? ?(dev(iation)?)?|stdev|sd|variance"
    r"|(opening|closing|beginning|ending) balance|kontostand|(anfangs|end)saldo"
)
_LONGEST_LABEL = 80
_FEW_LABELS = 30
_STEMS = (
    "tota|sum|som|gesamt|ergebnis|razem|сего|计|計|av[eg]|mean|mittel|durch|moyen|medi"
    "|m[ia][nx]|count|st[ad]|sd|varia|all|balance|saldo|alt|yhte|celk|össz|topl|итог|합계|gemid"
    "|possib|średn|средн|平均"
)
# A stem in the first or last word: a quick sieve, since a column can have a million labels.
_SIEVE = rf"^[^a-z]*(grand |sub |weighted )?\S*({_STEMS})|({_STEMS})\S*[^a-z]*$"
_EXACT = re.compile(rf"\W*(?:(?P<sum>{_SUMS})|(?P<mean>{_MEANS})|(?P<other>{_OTHERS}))\W*(\(.*\))?")
_LOOSE = re.compile(rf"\W*({_SUMS}|{_MEANS}|all|overall)\b.*|.*\b({_SUMS}|{_MEANS})\W*")


@dataclass(frozen=True, eq=False)
class Label:
    """Rows that carry one label, or labels of one pattern, in one column."""

    column: Column
    kind: str  # "sum", "mean", "other", or "loose" for one with more words: "North total"
    rows: Rows


def summary_labels(column: Column, lines: NDArray[np.int64]) -> Iterator[Label]:
    if column.kind == "category":
        loose = np.zeros(len(column.levels) + 1, bool)
        for code, kind in summary_words(column.levels):
            loose[code] = kind == "loose"
            if kind != "loose":
                yield Label(column, kind, np.flatnonzero(column.values == code))
        if loose.any():
            yield Label(column, "loose", np.flatnonzero(loose[column.values]))
    elif column.stray:
        lines_of = defaultdict(list)
        for line, text in column.stray.items():
            lines_of[text].append(line)
        texts = list(lines_of)
        for at, kind in summary_words(texts):
            yield Label(column, kind, np.searchsorted(lines, lines_of[texts[at]]))


def summary_words(texts: Sequence[str]) -> Iterator[tuple[int, str]]:
    rows = list(range(len(texts)))
    if len(texts) > _FEW_LABELS:
        rows = np.flatnonzero(Cells.of(texts).lowered().matching(_SIEVE)).tolist()
    for at in rows:
        text = texts[at].lower()
        if len(text) > _LONGEST_LABEL:
            continue
        if exact := _EXACT.fullmatch(text):
            yield at, next(kind for kind in ("sum", "mean", "other") if exact[kind])
        elif _LOOSE.fullmatch(text):
            yield at, "loose"
