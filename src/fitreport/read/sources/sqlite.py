"""The rows of a SQLite table or query, through a connection that cannot write."""

import contextlib
import sqlite3
import time
from pathlib import Path

from fitreport.errors import InputError
from fitreport.read.formats.records import BATCH_ROWS, arrow_file
from fitreport.read.sources.statements import chosen_table, reading_statement, writes
from fitreport.spec import Spec

_STEPS_BETWEEN_CHECKS = 100_000
_TABLES = "SELECT name FROM sqlite_master WHERE type = ? AND name NOT GLOB 'sqlite_*' ORDER BY 1"


def query(name: str, database: Path | bytes, spec: Spec, deadline: float) -> bytes:
    try:
        with contextlib.closing(_connected(database, spec.timeout)) as connection:
            connection.execute("PRAGMA query_only = ON")
            connection.set_authorizer(_without_attaching)
            connection.set_progress_handler(
                lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS
            )
            cursor = connection.execute(_statement(name, connection, spec))
            names = [column[0] for column in cursor.description or ()]
            return arrow_file(name, names, iter(lambda: cursor.fetchmany(BATCH_ROWS), []))
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_READONLY", "SQLITE_AUTH"):
            raise writes() from None
        raise InputError(
            f"The database '{name}' cannot be read: {error}. Check the query and the file."
        ) from None


def _connected(database: Path | bytes, seconds: float) -> sqlite3.Connection:
    if isinstance(database, Path):
        return sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", seconds, uri=True)
    connection = sqlite3.connect(":memory:")
    # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
    connection.deserialize(database[:18] + b"\1\1" + database[20:])
    return connection


def _without_attaching(action: int, *_: object) -> int:
    """Even a read-only connection would create the file that it attaches."""
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


def _statement(name: str, connection: sqlite3.Connection, spec: Spec) -> str:
    if spec.query is not None:
        return reading_statement(spec.query, "sqlite")
    tables, views = (
        [row[0] for row in connection.execute(_TABLES, [kind])] for kind in ("table", "view")
    )
    table = chosen_table(name, spec.table, tables, views).replace('"', '""')
    return f'SELECT * FROM "{table}"'
