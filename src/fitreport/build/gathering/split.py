"""One table as a table for each value of `each`, which holds nothing of the other values' rows."""

import re
from dataclasses import replace

import numpy as np

from fitreport.build.planning.plan import Plan
from fitreport.columns.prepare import prepare
from fitreport.columns.variable import take
from fitreport.errors import InputError
from fitreport.limits import MAX_GROUP_LEVELS
from fitreport.read.categories import as_category
from fitreport.read.names import find_column, typed_name
from fitreport.read.sources.parts import Source
from fitreport.read.sources.urls import HIDDEN
from fitreport.read.spellings import load_with_spellings
from fitreport.read.table import Table
from fitreport.read.values.labels import are_one_label
from fitreport.read.wording import quoted
from fitreport.results import Analysis
from fitreport.spec import Spec

_QUOTES = {"'": "'", '"': '"', "“": "”", "‘": "’"}  # those of expressions, which have no escapes
_OVERFLOWING = re.compile(r"\d+[eE]\d+")  # 12E345 is an identifier, though too large for a number


class Splitter:
    def __init__(self, plan: Plan, data: Source) -> None:
        spec, each = plan.spec, plan.each or ""
        table, written, lines = load_with_spellings(data, spec, each)
        # Here, since a condition may name a value that one level's rows do not have.
        # Each level has a --last of its own, as in the command that its report prints.
        selects = spec.where or written is None
        self._kept = next(prepare(table, replace(spec, last=None))).table if selects else table
        self._column = find_column(self._kept, each)
        if written is None:  # an expression defines it
            written, lines = as_category(self._column), self._kept.lines
        self._written, self._lines = written, lines
        self._kept_codes = written.values[np.searchsorted(lines, self._kept.lines)]
        self.levels = self._levels()

    def analysis(self, level: str, spec: Spec) -> Analysis:
        table = self._table(level)
        found = Analysis.of(table, replace(spec, where=()))
        return replace(found, spec=self._repeating(level, int(table.lines[0]), spec))

    def _levels(self) -> dict[str, int]:
        """Each level's name, and the code of its spelling."""
        column, typed = self._column, as_category(self._column)
        codes, first_rows = np.unique(self._kept_codes, return_index=True)
        levels: dict[str, int] = {}
        texts: dict[str, str] = {}
        for code, row in zip(codes.tolist(), first_rows.tolist(), strict=True):
            text, value = self._written.levels[code] if code >= 0 else "", typed.values[row]
            # What only looks like a number keeps its text; a date or a truth has one usual form.
            if column.kind == "number":
                is_text = int(self._kept.lines[row]) in column.stray or _OVERFLOWING.fullmatch(text)
                level = text if value >= 0 or is_text else ""
            else:
                level = typed.levels[value] if value >= 0 else ""
            if not level:
                continue
            if (twin := texts.setdefault(level.casefold(), text)) != text:
                raise InputError(
                    f"In '{column.name}', {twin!r} and {text!r} may be one value or two, so no "
                    "report was made. Spell them alike in the data, or clearly apart."
                )
            levels[level] = code
        if not 0 < len(levels) <= MAX_GROUP_LEVELS:
            raise InputError(
                f"'{column.name}' has {len(levels):,} different values, and 'each' takes from 1 to "
                f"{MAX_GROUP_LEVELS:,}. Choose another column."
            )
        return levels

    def _table(self, level: str) -> Table:
        kept, code = self._kept, self.levels[level]
        rows = np.flatnonzero(self._kept_codes == code)
        own = set(kept.lines[rows].tolist())
        columns = (
            replace(take(c, rows), stray={line: c.stray[line] for line in c.stray if line in own})
            for c in kept.columns
            if not c.sources
        )
        # A line whose cells have shifted is nobody's for sure, so every report owns up to it.
        others = self._lines[self._written.values != code]
        left_out = (replace(p, lines=p.lines[~np.isin(p.lines, others)]) for p in kept.left_out)
        places = kept.places.naming_only(kept.lines[rows])
        foreign = {quoted(name) for name in set(kept.places.files) - set(places.files)}
        notes, cautions = (
            tuple(text for text in texts if not any(name in text for name in foreign))
            for texts in (kept.notes, kept.cautions)
        )
        return replace(
            kept,
            columns=tuple(columns),
            lines=kept.lines[rows],
            left_out=tuple(part for part in left_out if len(part.lines)),
            notes=(f"Only the rows where {self._column.name} is {level} were read.", *notes),
            cautions=cautions,
            places=places,
            given=_own_words(kept.given, places.files) if foreign else kept.given,
        )

    def _repeating(self, level: str, line: int, spec: Spec) -> Spec:
        """The options of the single command that makes this level's report."""
        column = self._column
        if column.kind == "number":
            number = float(column.values[np.searchsorted(self._kept.lines, line)])
            if np.isnan(number) or re.search(r"^0\d+$|\d{16}", level):
                spec = replace(spec, categorical=(*spec.categorical, column.name))
            elif are_one_label(level, repr(number)):
                level = repr(number).removesuffix(".0")  # a condition cannot say $5 or 2,5
        for opening, closing in _QUOTES.items():
            if closing not in level:
                condition = f"{typed_name(column)} == {opening}{level}{closing}"
                return replace(spec, where=(*spec.where, condition))
        raise InputError(f"The value {level!r} holds every kind of quote. Respell it in the data.")


def _own_words(given: tuple[str, ...], files: tuple[str, ...]) -> tuple[str, ...]:
    """Of several words of DATA, any but this level's own files may name another level."""
    count = given.index("--query") if "--query" in given else len(given)
    words = (word if word in files or count == 1 else HIDDEN for word in given[:count])
    return (*dict.fromkeys(words), *given[count:])
