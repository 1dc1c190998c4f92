"""What may be asked of a database: one statement that reads, or a table that is there."""

import re
from collections.abc import Sequence

from fitreport.errors import InputError, did_you_mean
from fitreport.read.wording import listed

_NOT_CODE = r"--[^\r\n]*|/\*(?![!M]).*?\*/|`[^`]*`"  # MySQL runs what stands in /*! */
_STANDARD = r"""'[^']*'|"[^"]*\""""
_ESCAPED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BRACKETS = r"\[[^\]]*\]"
_QUOTED = {
    "postgresql": rf"\b[eE]'(?:[^'\\]|\\.|'')*'|{_STANDARD}|(?<!\w)\$(\w*)\$.*?\$\1\$",
    "sqlite": f"{_STANDARD}|{_BRACKETS}",
    "mssql": f"{_STANDARD}|{_BRACKETS}",
    **dict.fromkeys(("mysql", "mariadb", "bigquery"), rf"{_ESCAPED}|#[^\r\n]*"),
    **dict.fromkeys(("snowflake", "redshift", "databricks", "clickhouse"), _ESCAPED),
}
_READS = re.compile(r"[\s(]*(select|with|values|table|from)\b[^;]*[;\s]*", re.I)
_WRITES = re.compile(
    r"(?<![.\w])((insert|truncate)\b(?!\s*\()|(update|delete|merge|into|create|alter|drop|grant"
    r"|revoke|exec|execute|commit)\b)",
    re.I,
)
_REFUSE_WRITES_THEMSELVES = ("postgresql", "sqlite")  # where `update` can be a column's name


def reading_statement(sql: str, dialect: str) -> str:
    """The query without its closing semicolon, if it is a single one that only reads."""
    passed_over = f"{_QUOTED.get(dialect, _STANDARD)}|{_NOT_CODE}"
    code = re.sub(passed_over, lambda found: " " * len(found[0]), sql, flags=re.S)
    if not _READS.fullmatch(code) or (
        dialect not in _REFUSE_WRITES_THEMSELVES and _WRITES.search(code)
    ):
        raise writes()
    return sql[: len(code.partition(";")[0])]


def writes() -> InputError:
    return InputError(
        "The query was refused, and nothing was changed: the database is read-only here, so "
        "--query takes a single SELECT that writes nothing."
    )


def chosen_table(name: str, typed: str | None, tables: Sequence[str], views: Sequence[str]) -> str:
    known = [*tables, *views]
    if not known:
        raise InputError(f"'{name}' is empty: it has no tables. Check the database.")
    if typed is None:
        if len(only := tables or views) == 1:
            return only[0]
        raise InputError(
            f"'{name}' has several tables: {listed(known, limit=12)}. Choose one with --table, "
            "or give --query."
        )
    alike = [table for table in known if table.casefold() == typed.casefold()]
    if typed in known or len(alike) == 1:
        return typed if typed in known else alike[0]
    raise InputError(
        f"'{name}' has no table '{typed}'.{did_you_mean(typed, known)} "
        f"--table takes {listed(known, 'or', 12)}."
    )
