"""Times `fitreport build`, and watches its memory: python benchmarks/builds.py [--only PART].

The tables and the baseline come from ../shared/baseline. Every report is made in full, as HTML,
PDF and JSON, and every time is that of a whole command, start-up included.
"""

import argparse
import contextlib
import json
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import psutil
from reading import bills
from scoring import cpu_seconds

BASELINE = Path(__file__).resolve().parents[2] / "shared" / "baseline"
# The response, the predictors and the groups. With the sizes and the seeds, no two reports agree.
QUESTIONS = (
    ("tip", ["total_bill"], ["smoker"]),
    ("tip", ["total_bill", "size"], ["sex"]),
    ("total_bill", ["size"], ["day"]),
    ("total_bill", ["tip"], ["time"]),
    ("tip", ["total_bill"], []),
)
NO_OP_REPEATS = 5


def write_project(folder, count):
    """The TOML file, and each report as the baseline's arguments."""
    lines, reports = [], []
    for number in range(count):
        data, (y, x, by) = folder / f"table{number}.csv", QUESTIONS[number % len(QUESTIONS)]
        with mock.patch("sys.argv", ["", str(200 + 15 * (number % 20)), str(data), str(number)]):
            runpy.run_path(str(BASELINE / "make_table.py"))
        keys = {"data": data.name, "y": y, "x": x, "by": by}
        lines += ["[[report]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
        reports.append([data, folder / "baseline" / data.stem, y, ",".join(x), *by])
    (folder / "reports.toml").write_text("\n".join(lines))
    return folder / "reports.toml", reports


def build_command(toml):
    return [sys.executable, "-m", "fitreport", "build", toml]


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def measure_speed(count=20, baseline=True):
    """Seconds for a first build, for one with nothing to do, and for the baseline's runs."""
    with tempfile.TemporaryDirectory() as folder:
        toml, reports = write_project(Path(folder), count)
        found = {"reports": count, "build_seconds": seconds(build_command(toml))}
        found["no_op_seconds"] = statistics.median(
            seconds(build_command(toml)) for _ in range(NO_OP_REPEATS)
        )
        if baseline:
            script = [sys.executable, BASELINE / "notebook_report.py"]
            found["baseline_seconds"] = sum(seconds([*script, *report]) for report in reports)
            found["share_of_baseline"] = found["build_seconds"] / found["baseline_seconds"]
    return found


def measure_memory(count=200):
    """Resident megabytes of the build and its workers together, taken as each report lands."""
    with tempfile.TemporaryDirectory() as folder:
        toml, _ = write_project(Path(folder), count)
        with psutil.Popen(build_command(toml), stdout=subprocess.PIPE) as process:
            samples = [megabytes(process) for line in process.stdout if line.startswith(b"Built")]
    if len(samples) != count:
        raise RuntimeError(f"Only {len(samples)} of {count} reports were built.")
    tenth = max(count // 10, 1)
    medians = [statistics.median(samples[at : at + tenth]) for at in range(0, count, tenth)]
    return {
        "reports": count,
        "megabytes_by_tenth": [round(median) for median in medians],
        "largest_sample_megabytes": round(max(samples)),
        "growth_after_first_tenth": medians[-1] / medians[1] - 1,
    }


def measure_each(rows=30_000):
    """CPU seconds of a build with `each`, on one worker, by the number of levels."""
    found = {}
    for levels in (30, 300):
        with tempfile.TemporaryDirectory() as folder:
            table, toml = bills(rows), Path(folder, "reports.toml")
            table.assign(shop=table.index % levels).to_csv(Path(folder, "bills.csv"), index=False)
            keys = {"data": "bills.csv", "each": "shop", "y": "tip", "x": "total_bill"}
            toml.write_text("\n".join(["[[report]]", *(f'{k} = "{v}"' for k, v in keys.items())]))
            command = [*build_command(toml), "--jobs", "1"]
            found[levels] = {work: cpu_seconds(command) for work in ("first", "nothing_to_do")}
    return found


def megabytes(process):
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total / 10**6


def main():
    parts = {"speed": measure_speed, "memory": measure_memory, "each": measure_each}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    if not BASELINE.is_dir():
        sys.exit(f"This benchmark needs {BASELINE}.")
    for name in [only] if only else parts:
        print(name, json.dumps(parts[name](), indent=1), flush=True)


if __name__ == "__main__":
    main()
