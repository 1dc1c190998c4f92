"""Times each source beside pandas' reader for it: python benchmarks/sources.py [ROWS ...].

Times are CPU seconds of this process, over all its threads, with every import already done.
PostgreSQL is timed if FITREPORT_TEST_POSTGRES names a server, in which a table is made and dropped.
"""

import argparse
import contextlib
import math
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import lxml.etree
import pandas as pd
import polars
import pyreadstat
from reading import bills

from fitreport.read.load import load
from fitreport.spec import Spec

FILES = 20
TABLE = "fitreport_benchmark"


def csv_folder(frame, path, _):
    path.mkdir()
    for at in range(FILES):
        frame[at::FILES].to_csv(path / f"{at}.csv", index=False)
    return path, lambda: pd.concat(map(pd.read_csv, path.iterdir()))


def parquet_folder(frame, path, _):
    frame.to_parquet(path, partition_cols=["day", "size"])
    return path, partial(pd.read_parquet, path)


def sqlite(frame, path, cleanup):
    connection = cleanup.enter_context(contextlib.closing(sqlite3.connect(path)))
    frame.to_sql(TABLE, connection, index=False)
    return path, partial(pd.read_sql, f"SELECT * FROM {TABLE}", connection)


def postgres(frame, _, cleanup):
    import psycopg

    url = os.environ["FITREPORT_TEST_POSTGRES"]
    connection = cleanup.enter_context(psycopg.connect(url, autocommit=True))
    frame[:0].to_sql(TABLE, url, index=False)
    cleanup.callback(connection.execute, f"DROP TABLE {TABLE}")
    with connection.cursor().copy(f"COPY {TABLE} FROM STDIN CSV") as copy:
        copy.write(frame.to_csv(index=False, header=False))
    return url, partial(pd.read_sql, f"SELECT * FROM {TABLE}", url)


def download(frame, path, cleanup):
    frame.to_csv(path, index=False)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-um",
        "http.server",
        "-b",
        "127.0.0.1",
        "-d",
        path.parent,
        str(port),
    ]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    cleanup.enter_context(server)
    cleanup.callback(server.terminate)
    server.stdout.readline()
    url = f"http://127.0.0.1:{port}/{path.name}"
    return url, partial(pd.read_csv, url)


def polars_frame(frame, *_):
    data = polars.from_pandas(frame)
    return data, partial(pd.DataFrame.from_arrow, data)


def file(write, read):
    def make(frame, path, _):
        write(frame, path)
        return path, partial(read, path)

    return make


def json_file(**how):
    return file(
        lambda frame, path: frame.to_json(path, orient="records", **how),
        partial(pd.read_json, **how),
    )


def write_html(frame, path):
    lines = frame.to_csv(index=False).splitlines()
    rows = (f"<tr><td>{line.replace(',', '</td><td>')}</td></tr>\n" for line in lines)
    path.write_text(f"<table>{''.join(rows)}</table>")


SOURCES = {
    f"{FILES} CSV files": csv_folder,
    "Partitioned Parquet": parquet_folder,
    "SQLite": sqlite,
    **({"PostgreSQL": postgres} if os.environ.get("FITREPORT_TEST_POSTGRES") else {}),
    "CSV over HTTP": download,
    "JSON records": json_file(),
    "JSON lines": json_file(lines=True),
    "HTML": file(write_html, partial(pd.read_html, header=0)),
    "SPSS": file(pyreadstat.write_sav, pd.read_spss),
    "Stata": file(partial(pd.DataFrame.to_stata, write_index=False, version=118), pd.read_stata),
    "SAS": file(
        pyreadstat.write_sas7bdat, partial(pd.read_sas, format="sas7bdat", encoding="utf-8")
    ),
    "Polars": polars_frame,
}


def cpu_seconds(work):
    """The best of three, or a single run of what takes long."""
    times = []
    while len(times) < 3 and sum(times) < 3:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--only", default="", help="the sources whose name has this text")
    arguments = parser.parse_args()
    print(f"{'source':<22}{'rows':>10}{'fitreport s':>13}{'pandas s':>10}{'ratio':>7}")
    for name, make in SOURCES.items():
        for rows in (200, *arguments.rows) if arguments.only in name else ():
            frame = bills(rows).astype(dict.fromkeys(("sex", "smoker", "day", "time"), "str"))
            spec = Spec(table=TABLE if make in (sqlite, postgres) else None)
            with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as cleanup:
                data, rival = make(frame, Path(folder, "data"), cleanup)
                ours, theirs = cpu_seconds(partial(load, data, spec)), math.nan
                with contextlib.suppress(lxml.etree.XPathEvalError):  # on a million rows of HTML
                    theirs = cpu_seconds(rival)
            if rows in arguments.rows:  # the first round is for the imports
                figures = f"{ours:13.3f}{theirs:10.3f}{ours / theirs:7.1f}"
                print(f"{name:<22}{rows:>10,}{figures}", flush=True)


if __name__ == "__main__":
    main()
