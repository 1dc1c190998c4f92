"""What the index and a notice say of a failure.

An error's message may quote a cell or a path, and those two get published and forwarded. So no word
of it is passed on: it only picks a sentence from here, and names that the TOML file itself holds.
A message that nothing here matches is merely told less exactly.
"""

import re

from fitreport.build.fate import Failure
from fitreport.build.planning.plan import Plan
from fitreport.errors import Exit
from fitreport.spec import OPTIONS

# The first whose pattern is in the message.
_KINDS = {
    "Dask (scheduler|cluster|worker)": "The Dask cluster cannot be used",
    "worker process": "Its worker process died, or could not start",
    "enough memory|fit in memory": "There is not enough memory",
    "SOURCE_DATE_EPOCH": "SOURCE_DATE_EPOCH is not valid",
    "^Cannot write": "Cannot write to the output folder",
    "^Another build": "Another build holds the output folder",
    "not written by fitreport|would overwrite": "It would replace a file that is not fitreport's",
    "Two reports|is taken by": "Another report has the same name",
    "still being written": "The data file {file} is still being written",
    "^No file matches": "No data file matches its pattern",
    "^There is no such file": "The data file {file} is not there",
    "^An Excel sheet holds": "It has more rows than an Excel sheet holds",
    "^The PDF": "The PDF cannot be made",
    "^The environment variable": "The variable that names its data is not set",
    "timed out: ": "The source {file} took longer than its time limit",
    "^The query was refused": "Its query does more than read, and was refused",
    "cut off|cut short": "The data {file} is damaged or was cut off",
    "^The download of": "The download of {file} failed",
    "^The database .* cannot be reached": "The database of {file} cannot be reached",
    "^The database |has no table|several tables": "The table or query of {file} cannot be read",
    "pip install": "A package that it needs is not installed",
    "does not fit (the other|')": "A file does not fit the others that it is stacked with",
    "^There is no column": "The table has no column {named}",
    "may be one value": "Two values of the column for 'each' may be one",
    "'each'": "The table cannot be split by the column for 'each'",
    "^No row meets|has no value ": "A condition or a value in its options matches no row{columns}",
    "^Too few rows": "Too few rows can be used",
    "has no values": "A column is empty{columns}",
    "is constant": "A column has the same value in every row{columns}",
    "is text with|holds text": "A column holds text where numbers are needed{columns}",
    "is empty|no rows of data": "The data file {file} is empty",
    "^Cannot read|damaged|cannot be opened|not a table": "The data file {file} cannot be read",
    "template|^The logo": "A template or the logo cannot be used",
}
_OTHERWISE = "The data or the options cannot be used{columns}"
# Quoted text is a value, and is matched only to be passed over.
_NAME = re.compile(r"""`([^`]*)`|'[^']*'|"[^"]*"|‘[^’]*’|“[^”]*”|\b([^\W\d][\w.]*)""")


def told(failure: Failure, plan: Plan | None = None) -> str:
    kind = next((k for words, k in _KINDS.items() if re.search(words, failure.message)), _OTHERWISE)
    if failure.trace or (failure.status == Exit.FAULT and kind == _OTHERWISE):
        kind = "There is a fault in fitreport itself"
    # A message's subject comes first; what follows may list every column.
    subject = failure.message.partition(". ")[0]
    names = [f"'{name}'" for name in _typed_columns(plan) if f"'{name}'" in subject] if plan else []
    sentence = kind.format(
        file=f"'{plan.data_name}'" if plan else "",
        named=" or ".join(names) or "of a name that its options give",
        columns=f": {', '.join(names)}" * bool(names),
    )
    return f"{sentence}. The build's log has the rest."


def _typed_columns(plan: Plan) -> list[str]:
    texts = [plan.each] if plan.each else []
    for key, option in OPTIONS.items():
        if key != "exclude" and option.metavar.startswith(("COL", "EXPR")):
            given = getattr(plan.spec, key) or ()
            for text in [given] if isinstance(given, str) else given:
                texts.append(text.partition("=")[0] if option.takes_pairs else text)
    names = [name for text in texts for found in _NAME.findall(text) for name in found if name]
    return list(dict.fromkeys([*(text for text in texts if "'" not in text), *names]))
