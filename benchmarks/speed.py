"""Whole processes timed beside the baseline script: python benchmarks/speed.py [PART ...].

The parts are `baseline` and `shapes`; with none, both run. The baseline script and its table
generator are expected in ../shared/baseline.
"""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from tables import SHAPES

import fitreport
from fitreport.resources import SAMPLE

BASELINE = Path(__file__).parents[2] / "shared" / "baseline"
COMMAND = [sys.executable, "-m", "fitreport"]
GROUPS = ("smoker", "sex", "day")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def seconds(command, runs=3, status=0):
    """The median of several runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        if subprocess.run(command, check=False, **QUIET).returncode != status:
            raise SystemExit(f"Failed: {' '.join(map(str, command))}")
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_turns(commands, rounds=5):
    """Each one's median. A machine's speed drifts, so they take turns."""
    return np.median([[seconds(command, 1) for command in commands] for _ in range(rounds)], axis=0)


def megabytes(command):
    """The peak of a process and its children together, in a run of its own that is not timed."""
    process, peak = psutil.Popen(command, **QUIET), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.005)
    return peak / 1e6


def through_command(path, out, y, xs, options=None):
    words = [word for x in xs for word in ("-x", x)]
    for name, values in (options or {}).items():
        words += [f"--{name}={value}" for value in np.atleast_1d(values)]
    return [*COMMAND, path, "-y", y, *words, "-o", out]


def through_api(path, out, y, xs, options=None):
    call = (
        f"fitreport.report({str(path)!r}, y={y!r}, x={xs!r}, **{options or {}}).save({str(out)!r})"
    )
    return [sys.executable, "-c", f"import fitreport; {call}"]


def beside_baseline(folder):
    print("| Work | Baseline | Command | Speed | API | Baseline memory | Memory |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    took = {}
    for rows in (244, 100_000, 1_000_000, 10_000_000):
        path = SAMPLE if rows == 244 else folder / "bills.csv"
        if rows != 244:
            subprocess.run(
                [sys.executable, BASELINE / "make_table.py", str(rows), path, "7"], check=True
            )
        request = (path, folder / "out", "tip", ["total_bill"], {"by": GROUPS})
        script = [sys.executable, BASELINE / "notebook_report.py", path, folder / "base"]
        script += ["tip", "total_bill", ",".join(GROUPS)]
        commands = [through_command(*request), through_api(*request), script]
        ours, api, *base = in_turns(commands[:2], 1) if rows > 1_000_000 else in_turns(commands)
        took[rows], memory = ours, megabytes(commands[0])
        name = "Tips" if rows == 244 else f"{rows:,} rows"
        if rows > 1_000_000:
            growth = f"{ours / took[1_000_000]:.1f} times a million's"
            print(
                f"| {name} | not run | {ours:.1f} s | {growth} | {api:.1f} s | | {memory:,.0f} MB |"
            )
            continue
        (base,) = base
        print(
            f"| {name} | {base:.1f} s | {ours:.2f} s | {base / ours:.1f}x | {api:.2f} s "
            f"| {megabytes(script):,.0f} MB | {memory:,.0f} MB |",
            flush=True,
        )
        if rows == 244:
            only = seconds([*through_command(*request), "--format", "json"], 5)
            print(
                f"| Tips, `--format json` | {base:.1f} s | {only:.2f} s | {base / only:.1f}x | | "
                "| |"
            )
    for option, status in (("--help", 0), ("--version", 0), ("--degre", 2)):
        print(f"| `{option}` | | {seconds([*COMMAND, option], 5, status):.2f} s | | | | |")
    print(f"| `analyze`, 200 rows, warm | | | | {1000 * warm_analysis():.0f} ms | | |")


def warm_analysis():
    table, times = pd.read_csv(SAMPLE).head(200), []
    for _ in range(30):
        start = time.perf_counter()
        fitreport.analyze(table, y="tip", x="total_bill").to_dict()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def many_shapes(folder):
    print("| Table | Rows | Command | API | Memory |\n|---|--:|--:|--:|--:|")
    for name, write, usual in SHAPES:
        for rows in (usual, 10 * usual):
            path, *asked = write(rows, folder / "table")
            request = (path, folder / "out", "y", *asked)
            command, api = seconds(through_command(*request), 1), seconds(through_api(*request), 1)
            memory = megabytes(through_command(*request))
            print(
                f"| {name} | {rows:,} | {command:.1f} s | {api:.1f} s | {memory:,.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    parts = {"baseline": beside_baseline, "shapes": many_shapes}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
            print()
