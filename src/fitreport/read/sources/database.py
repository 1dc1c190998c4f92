"""The rows of a table or query in any database that SQLAlchemy reaches: streamed, and read-only."""

import importlib.util
import re
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from fitreport.errors import InputError
from fitreport.read.formats.records import BATCH_ROWS, arrow_file
from fitreport.read.sources import urls
from fitreport.read.sources.statements import chosen_table, reading_statement, writes
from fitreport.spec import Spec

if TYPE_CHECKING:
    from sqlalchemy import Connection, CursorResult, Engine

_NOT_DATABASES = ("file", "ftp", "ftps", "sftp", "s3", "s3a", "gs", "az", "abfs", "abfss", "hdfs")
_PACKAGES = {
    "psycopg": '"psycopg[binary]"',
    "psycopg2": "psycopg2-binary",
    "MySQLdb": "mysqlclient",
    "mysql": "mysql-connector-python",
}
_HAVE_READ_ONLY = ("postgresql", "mysql", "mariadb", "oracle")
# A write in a read-only transaction, and PostgreSQL's words for one inside a cursor.
_REFUSED_WRITE = re.compile("read.only transaction|data-modifying|INTO is not allowed", re.I)
_LONGEST_REASON = 300


def query(name: str, url: str, spec: Spec, deadline: float) -> bytes:
    url = re.sub(r"(?i)^postgres(?=[:+])", "postgresql", url)  # as libpq also writes it
    _require_sqlalchemy(name, urls.scheme(url))
    stage = "reached", "Check the URL, the login and that the server is up"
    try:
        engine = _engine(name, url)
        sql = None if spec.query is None else reading_statement(spec.query, engine.dialect.name)
        with engine.connect() as connection:  # which rolls back at its end
            stage = "read", "Check the query, or try again"
            _restrict(connection, deadline)
            with _rows(name, connection, sql, spec.table) as result:
                return arrow_file(name, list(result.keys()), _batches(result, deadline))
    except (InputError, MemoryError, TimeoutError):
        raise
    except Exception as error:  # each driver has errors of its own
        reason = urls.scrubbed(str(getattr(error, "orig", None) or error), url)
    # Raised out here, so that no traceback holds the driver's error, which may quote the URL.
    if _REFUSED_WRITE.search(reason):
        raise writes()
    reason = reason.strip().partition("\n")[0][:_LONGEST_REASON].rstrip(".")
    raise InputError(f"The database '{name}' cannot be {stage[0]}: {reason}. {stage[1]}.")


def _require_sqlalchemy(name: str, scheme: str) -> None:
    if scheme in _NOT_DATABASES or ":" in scheme:
        raise InputError(
            f"Cannot read '{name}': a URL must be http://, https://, or a database's as SQLAlchemy "
            "writes it. Copy the file here, or give its https:// address."
        )
    if importlib.util.find_spec("sqlalchemy") is None:
        driver = f" {_PACKAGES['psycopg']}" * (scheme in ("postgresql", "postgresql+psycopg"))
        raise InputError(
            f"'{name}' needs SQLAlchemy, of the extra 'sql'. Install it: "
            f'pip install "sqlalchemy>=2.1"{driver}'
        )


def _engine(name: str, url: str) -> "Engine":
    import sqlalchemy

    try:
        parsed = sqlalchemy.make_url(url)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        parsed = None
    # The rest of such a password would be sent out as the name of a host.
    if parsed is None or "@" in f"{parsed.host}{parsed.database}":
        raise InputError(
            f"'{name}' is not a valid database URL. Write it as dialect://user:password@host/name, "
            "with any @ in the password as %40."
        )
    try:
        return sqlalchemy.create_engine(parsed, poolclass=sqlalchemy.NullPool)
    except sqlalchemy.exc.NoSuchModuleError:
        raise InputError(
            f"SQLAlchemy knows no database '{parsed.drivername}'. Check the start of the URL, or "
            "pip install the package that holds that dialect."
        ) from None
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        raise InputError(
            f"'{name}' needs the driver {module}. Install it: "
            f"pip install {_PACKAGES.get(module, module)}"
        ) from None


def _restrict(connection: "Connection", deadline: float) -> None:
    if connection.dialect.name in _HAVE_READ_ONLY:
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
    if connection.dialect.name == "postgresql":  # so that the server stops working too
        milliseconds = max(int((deadline - time.monotonic()) * 1000), 0) + 1
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {milliseconds}")


def _rows(
    name: str, connection: "Connection", sql: str | None, typed: str | None
) -> "CursorResult[Any]":
    import sqlalchemy

    streamed = {"stream_results": True, "yield_per": BATCH_ROWS}
    if sql:  # as it stands, so that % and :name are no placeholders
        return connection.exec_driver_sql(sql, execution_options=streamed | {"no_parameters": True})
    inspector, schema = sqlalchemy.inspect(connection), None
    if typed and "." in typed and not inspector.has_table(typed):
        schema, typed = typed.rsplit(".", 1)
    views = inspector.get_view_names(schema)
    if connection.dialect.name == "postgresql":
        views = [*views, *inspector.get_materialized_view_names(schema)]
    table = chosen_table(name, typed, sorted(inspector.get_table_names(schema)), sorted(views))
    # Without an order, the same rows could come back as other lines, and look like new data.
    key = inspector.get_pk_constraint(table, schema)["constrained_columns"]
    everything = (
        sqlalchemy.select(sqlalchemy.text("*"))
        .select_from(sqlalchemy.table(table, schema=schema))
        .order_by(*map(sqlalchemy.column, key))
    )
    return connection.execute(everything, execution_options=streamed)


def _batches(result: "CursorResult[Any]", deadline: float) -> Iterator[Sequence[Any]]:
    for rows in result.partitions(BATCH_ROWS):
        if time.monotonic() > deadline:
            raise TimeoutError
        yield rows
