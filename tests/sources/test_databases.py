"""SQLite, and PostgreSQL through SQLAlchemy."""

import contextlib
import gzip
import socket
import sqlite3
import sys
import traceback

import pytest
from reading.tables import content, values
from support import line_table, results, run, slope

import fitreport
from fitreport.errors import InputError
from fitreport.read import sizes
from fitreport.read.sources.statements import reading_statement
from sources.pages import text_of
from sources.servers import closed_port, postgres, postgres_url  # noqa: F401

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
WRITES = [
    "DELETE FROM sales",
    "DELETE FROM sales RETURNING *",
    "SELECT * FROM sales; DELETE FROM sales",
    "SELECT 1; COMMIT; DROP TABLE sales; SELECT 1",
    "/* SELECT */ UPDATE sales SET y = 0",
    "CREATE TABLE more AS SELECT * FROM sales",
]


def execute(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def shop(folder):
    path = folder({}) / "shop #1.db"
    with contextlib.closing(sqlite3.connect(path)) as connection:
        line_table(40)[0].to_sql("sales", connection, index=False)
    return path


def test_sqlite_needs_no_extra_and_no_option_for_one_table(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    expected = slope(results(line_table(40)[0]))
    execute(shop, "PRAGMA journal_mode = WAL")
    shop.with_name("shop.gz").write_bytes(gzip.compress(shop.read_bytes()))
    for data in (shop, f"sqlite:///{shop.name}", f"sqlite:///{shop}", "shop.gz"):
        assert slope(results(data)) == expected
    assert results(shop, query="SELECT * FROM sales LIMIT 9; -- done")["model"]["n"] == 9


def test_sqlite_tables_by_name(shop, read):
    execute(
        shop,
        """CREATE TABLE "a ""b""; c" (n REAL, day TEXT);
        INSERT INTO "a ""b""; c" VALUES (1.234, '2024-01-31'), ('pending', NULL), (2, NULL)""",
    )
    table = read(shop, table='A "b"; c')
    assert content(table) == {"n": [1.234, None, 2], "day": ["2024-01-31", None, None]}
    assert table.columns[0].stray == {3: "pending"}
    assert list(content(read(shop, query="SELECT x, x FROM sales"))) == ["x_1", "x_2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "several tables: 'other' and 'sales'"),
        ({"table": "sale"}, "Did you mean 'sales'"),
        ({"table": "other"}, "empty"),
        ({"query": "SELECT z FROM sales"}, "no such column"),
        ({"query": "SELECT 1", "table": "sales"}, "Keep one"),
        ({"query": ENDLESS.format("max(i)"), "timeout": 0.05}, "time limit of 0.05 seconds"),
        ({"query": ENDLESS.format("i")}, "limit of 25,000 cells"),
    ],
)
def test_sqlite_refusals(shop, read, monkeypatch, options, message):
    monkeypatch.setattr(sizes, "MAX_CELLS", 25_000)
    execute(shop, "CREATE TABLE other (n)")
    with pytest.raises(InputError, match=message):
        read(shop, **options)


@pytest.mark.parametrize(
    "query",
    [
        *WRITES,
        "WITH a AS (SELECT 1) DELETE FROM sales RETURNING *",
        "ATTACH 'new.db' AS new",
        "VACUUM INTO 'new.db'",
        "PRAGMA user_version = 7",
    ],
)
def test_sqlite_refuses_to_write(shop, read, query):
    before = shop.read_bytes()
    with pytest.raises(InputError, match="nothing was changed"):
        read(shop, query=query)
    assert (list(shop.parent.iterdir()), shop.read_bytes()) == ([shop], before)


def test_a_missing_sqlite_file_is_not_created(folder, read):
    with pytest.raises(InputError, match="no such file"):
        read("sqlite:///none.db")
    assert list(folder({}).iterdir()) == []


def test_the_printed_query_names_no_excluded_column(shop):
    query = "SELECT x, y, -- and then\n  x * y AS salary FROM sales"
    page = text_of(
        fitreport.report(shop, query=query, y="y", x="x", exclude="sal*", format="html").html
    )
    assert "SELECT x, y, x * y AS … FROM sales" in page and "salary" not in page


@pytest.mark.parametrize(
    ("dialect", "sql", "reads"),
    [
        ("postgresql", "SELECT $a$;$a$, E'\\';', update FROM t -- ;", True),
        ("mysql", "SELECT 'it\\'s; DROP', truncate(x, 1), `delete` FROM t", True),
        ("mssql", "SELECT [update], t.merge, last_update FROM t", True),
        ("mssql", "SELECT 1 DELETE FROM t", False),
        ("mssql", "SELECT * INTO copy FROM t", False),
        ("mysql", "SELECT * FROM t INTO OUTFILE 'a'", False),
        ("snowflake", "CALL tidy()", False),
    ],
)
def test_statements_in_other_dialects(dialect, sql, reads):
    with contextlib.nullcontext() if reads else pytest.raises(InputError, match="refused"):
        assert reading_statement(sql, dialect) == sql


@pytest.mark.parametrize(
    ("absent", "url", "command"),
    [
        ("sqlalchemy", "postgresql", 'pip install "sqlalchemy>=2.1" "psycopg[binary]"'),
        ("psycopg", "postgresql", 'pip install "psycopg[binary]"'),
        ("pymysql", "mysql+pymysql", "pip install pymysql"),
    ],
)
def test_a_missing_extra_gets_its_command(read, monkeypatch, closed_port, absent, url, command):
    monkeypatch.setitem(sys.modules, absent, None)
    with pytest.raises(InputError) as error:
        read(f"{url}://me:hunter2@127.0.0.1:{closed_port}/shop")
    assert str(error.value).endswith(command) and "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@{}/shop",
        "postgresql://me:hun%2Fter2@{}/shop?password=hunter2",
        "postgresql://me:hun/ter2@{}/shop",
        "postgresql://me:hun?ter2@{}/shop",
        "postgresql://me:hun@ter2@{}/shop",
        "postgresql://me@{}/shop?sslmode=hunter2",
        "postgresql://me@{}/shop?connect_timeout=hunter2",
        "sqlite+pysqlcipher://:hunter2@/{}.db",
        "nosuch://me:hunter2@{}/shop",
        "jdbc:postgresql://{}/shop?password=hunter2",
        "postgresql:/me:hunter2@{}/shop",
        "host={} password=hunter2",
        "env:postgresql://me:hunter2@{}/shop",
    ],
)
def test_no_error_shows_a_password(read, closed_port, url):
    with pytest.raises(InputError) as error:
        read(url.format(f"127.0.0.1:{closed_port}"), table="sales")
    shown = "".join(traceback.format_exception(error.value))
    assert "hun" not in shown and "ter2" not in shown


def test_a_database_that_never_answers(read):
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(InputError, match="timed"):
        read(f"postgresql://me@127.0.0.1:{silent.getsockname()[1]}/shop", timeout=0.05)


def test_postgres_tables_and_types(postgres, read):
    postgres.run("UPDATE sales SET x = x WHERE id = 1")  # which moves the row to the end
    assert values(read(postgres.url), "id") == list(range(1, 61))
    postgres.run(
        """CREATE MATERIALIZED VIEW "Odd ""%s:name" AS SELECT 0.3::real AS r, 0.3::numeric AS n,
        9007199254740993 AS id, true AS ok, date '9999-12-31' AS day, interval '36 h' AS took,
        timestamp '2024-01-31 23:30' AS at, '{"a": 1}'::jsonb AS j, NULL AS nothing"""
    )
    table = read(postgres.url, table=f'{postgres.schema}.odd "%s:name', categorical="id")
    assert [found for (found,) in content(table).values()] == [
        *(0.3, 0.3, "9007199254740993", "True", "9999-12-31", 1.5),
        *("2024-01-31 23:30", '{"a": 1}', None),
    ]
    query = "SELECT i::text AS n FROM generate_series(1, 25000) i WHERE ':a;' LIKE '%a%';"
    assert values(read(postgres.url, query=query), "n") == list(range(1, 25_001))


@pytest.mark.parametrize(
    "query",
    [
        *WRITES,
        "WITH gone AS (DELETE FROM sales RETURNING *) SELECT * FROM gone",
        "SELECT * INTO more FROM sales",
        "SELECT wipe()",
        "SELECT nextval('counter')",
    ],
)
def test_postgres_refuses_to_write(postgres, read, query):
    postgres.run(
        "CREATE SEQUENCE counter; "
        "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM sales; SELECT 1' LANGUAGE sql"
    )
    state = "SELECT sum(y), to_regclass('more'), (SELECT is_called FROM counter) FROM sales"
    before = postgres.run(state)
    with pytest.raises(InputError, match="nothing was changed"):
        read(postgres.url, query=query)
    assert postgres.run(state) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": "SELECT * FROM sales WHERE false"}, "empty"),
        ({"query": "SELECT z FROM sales"}, 'column "z" does not exist'),
        ({"query": "SELECT pg_sleep(60)", "timeout": 0.2}, "time limit"),
        ({"query": ENDLESS.format("i")}, "limit of 25,000 cells"),  # so it is streamed
        ({"query": "SELECT 1 / (15000 - i) FROM generate_series(1, 20000) i"}, "by zero"),
        (
            {"query": ENDLESS.format("i > 12000 AND pg_terminate_backend(pg_backend_pid())")},
            "termin",
        ),
    ],
)
def test_postgres_failures(postgres, read, monkeypatch, options, message):
    monkeypatch.setattr(sizes, "MAX_CELLS", 25_000)
    with pytest.raises(InputError, match=message):
        read(postgres.url, **options)


def test_totals_from_group_by_give_the_whole_table_s_result(postgres):
    rows = "SELECT i % 7 AS x, (i * 37 % 11 < 2 + i % 7)::int AS y FROM generate_series(1, 700) i"
    whole = slope(results(postgres.url, query=rows))["estimate"]
    counted = f"SELECT x, y, count(*) AS n FROM ({rows}) t GROUP BY 1, 2 ORDER BY 1, 2"
    summed = f"SELECT x, sum(y) AS y, count(*) AS n FROM ({rows}) t GROUP BY 1 ORDER BY 1"
    for options in ({"query": counted, "count": "n"}, {"query": summed, "trials": "n"}):
        assert slope(results(postgres.url, **options))["estimate"] == pytest.approx(whole)


def test_the_command_shows_no_password(postgres, tmp_path):
    options = "--table", "sales", "-y", "y", "-x", "x", "--format", "html,json"
    done = run("env:SHOP", *options, cwd=tmp_path, env={"SHOP": postgres.url})
    assert done.returncode == 0
    assert "fitreport env:SHOP -y y -x x --table sales" in text_of(
        (tmp_path / "reports/sales.html").read_text("utf-8")
    )
    page = text_of(fitreport.report(postgres.url, y="y", x="x", format="html").html)
    assert "fitreport postgresql://127.0.0.1:" in page
    for secret in ("only-for-tests", "search_path"):
        assert secret not in page + done.stdout + done.stderr
