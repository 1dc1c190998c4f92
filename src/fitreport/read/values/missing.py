"""The ways of writing that a value is missing."""

import contextlib
import re
from collections.abc import Sequence

# Spreadsheet errors in several languages, and the marks that databases and programs leave.
_ERRORS = r"#(n/?[abdv]|н/д|[^\s!?]{2,12}[!?]|div/[09]|value|ref|name|num|#+)|err:[0-9]{3}"
# These are missing among text too. NA, None and the like are not: they are often real levels.
MISSING_IN_TEXT = rf"^(|[-–—−]+|\.{{1,3}}|…|\?|NaN|nan|NaT|NULL|null|<NA>|\\N|(?i:n/a|{_ERRORS}))$"

_MISSING_AMONG_VALUES = re.compile(
    r"[-–—−.…?*:/_= ]*|[-+−]?(inf|infinity|∞|nan)|n[./ ]?a\.?|n[./][dv]\.?|k\. ?a\.?|\\n"
    r"|[(<\[]?(na|n/a|nat|null|none|nil|missing|blank|empty|unknown|undefined|x|c|z|d|s)[)>\]]"
    r"|nat|null|none|nil|missing|blank|empty|unknown|undefined|no data"
    rf"|not (available|applicable)|: [a-z]{{1,2}}|{_ERRORS}",
    re.IGNORECASE,
)
# Unlike the above, these are listed as text among numbers. But they are no level beside them.
_WITHHELD = re.compile(
    r"(?i)tb[acd]|d/?k|n/?[rdkst]|dn[fsq]|bdl|lo[dq]|unk|x+|[<>≤≥].*|(not?|non|un|don.?t)\b.*"
    r"|.*(pending|refus|declin|prefer|skip|absent|error|fail|invalid|unsure|suppress|withh|closed"
    r"|cancel|redact|miss|unknown|unavail|see ).*"
)


def withholds_value(text: str) -> bool:
    """Whether the text says why there is no value, as "pending" and "refused" do."""
    return _WITHHELD.fullmatch(text) is not None


def means_missing(text: str) -> bool:
    """Whether this text, or shape, stands for missing in a column of numbers or dates."""
    return len(text) < 40 and _MISSING_AMONG_VALUES.fullmatch(text) is not None


def missing_numbers(typed: Sequence[str]) -> list[float]:
    """The --missing values that are numbers, so that -200 also covers -200.0 and -200,0."""
    numbers = []
    for text in typed:
        ungrouped = re.sub(r"(?<=[1-9]),(?=\d{3}\b)", "", text)
        with contextlib.suppress(ValueError):
            numbers.append(float(ungrouped.replace("−", "-").replace(",", ".")))
    return numbers
