"""Where a row is: on a line, and in a stack of files on a line of one of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fitreport.read.wording import line_runs

Lines = NDArray[np.int64]
RowLines = Callable[[NDArray[np.bool_]], str]  # words the place of some of a table's rows

ANOTHER_FILE = "another file"
_MOST_FILES = 40
_GENERATED = re.compile(r"(?<=[0-9a-f]{8})(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")


@dataclass(frozen=True)
class Places:
    """A stack's lines run on from file to file, which this undoes. A single file needs none."""

    files: tuple[str, ...] = ()
    firsts: tuple[int, ...] = ()  # each file's first line in the stack
    shifts: tuple[int, ...] = ()  # what was added to its own lines
    column: str = ""  # the one that was added to name each row's file

    def parts(self, lines: Lines) -> NDArray[np.intp]:
        return np.searchsorted(self.firsts, lines, "right") - 1

    def own_lines(self, lines: Lines) -> Lines:
        return lines - np.array(self.shifts)[self.parts(lines)] if self.files else lines

    def files_of(self, lines: Lines) -> list[str]:
        return [self.files[part] for part in self.parts(lines).tolist()]

    def runs(self, lines: Lines, limit: int) -> str:
        """3–5 and 9 of jan.csv; 4 of feb.csv; 12 more. The lines are in ascending order."""
        if not self.files:
            return line_runs(lines, limit)
        texts, own = list[str](), self.own_lines(lines)
        parts, starts = np.unique(self.parts(lines), return_index=True)
        for part, start, end in zip(parts, starts, [*starts[1:], len(lines)], strict=True):
            if limit <= 0 or len(texts) == _MOST_FILES:
                return "; ".join([*texts, f"{len(lines) - start:,} more"])
            texts.append(f"{line_runs(own[start:end], limit)} of {_short(self.files[part])}")
            limit -= 1 + int(np.count_nonzero(np.diff(own[start:end]) > 1))
        return "; ".join(texts)

    def of_rows(self, lines: Lines) -> RowLines:
        def worded(rows: NDArray[np.bool_]) -> str:
            found = np.unique(lines[rows])
            return ("line " if len(found) == 1 else "lines ") + self.runs(found, 4)

        return worded

    def naming_only(self, lines: Lines) -> "Places":
        """Without the names of the files that hold none of these lines."""
        own = set(np.unique(self.parts(lines)).tolist())
        names = (name if at in own else ANOTHER_FILE for at, name in enumerate(self.files))
        return replace(self, files=tuple(names))


def _short(file: str) -> str:
    """Spark and Arrow put a UUID in each name, whose start is enough to find the file by."""
    return _GENERATED.sub("…", file)
