"""Times loading tables of several kinds and sizes: python benchmarks/reading.py [--large].

Each file is loaded in a process of its own, so that its peak memory can be told. Times are CPU
seconds, over all threads.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

REPEATS = 3


def bills(rows):
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(0)
    bill = random.gamma(5, 4, rows).round(2)
    choices = {
        "sex": ["Female", "Male"],
        "smoker": ["No", "Yes"],
        "day": ["Thur", "Fri", "Sat", "Sun"],
        "time": ["Lunch", "Dinner"],
    }
    return pd.DataFrame(
        {
            "total_bill": bill,
            "tip": (1 + 0.1 * bill + random.normal(0, 0.3, rows)).round(2),
            **{
                name: pd.Categorical.from_codes(random.integers(len(levels), size=rows), levels)
                for name, levels in choices.items()
            },
            "size": random.integers(1, 7, rows),
        }
    )


def _repeated(path, table, rows):
    header, body = table.to_csv(index=False).split("\n", 1)
    with path.open("w") as file:
        file.writelines([header + "\n", *[body] * (rows // len(table))])


def clean(path, rows):
    _repeated(path, bills(min(rows, 1_000_000)), rows)


def thirty_columns(path, rows):
    import numpy as np

    random, table = np.random.default_rng(0), bills(min(rows, 100_000))
    for at in range(22):
        table[f"x{at}"] = random.normal(50, 10, len(table)).round(3 if at % 7 else 0)
    table["date"] = np.datetime64("2024-01-01") + random.integers(700, size=len(table))
    _repeated(path, table, rows)


def awkward(path, rows):
    table = bills(rows)
    table["date"] = [f"{row % 28 + 1:02}.{row % 12 + 1:02}.2024" for row in range(rows)]
    body = table.to_csv(sep=";", decimal=",", index=False)
    path.write_text(f"Umsätze\n\n{body}Total;1;1;;;;;\n\nQuelle: Kasse\n", encoding="cp1252")


def wide(path, columns):
    import numpy as np
    import pandas as pd

    values = np.random.default_rng(0).normal(size=(100, columns)).round(4)
    pd.DataFrame(values).add_prefix("x").to_csv(path, index=False)


def workbook(path, rows):
    bills(rows).to_excel(path, index=False)


def parquet(path, rows):
    bills(rows).to_parquet(path)


CASES = (
    ("clean CSV, rows", clean, ".csv", 1_000_000),
    ("30 columns, rows", thirty_columns, ".csv", 1_000_000),
    ("semicolons, title and total, rows", awkward, ".csv", 100_000),
    ("100 rows, columns", wide, ".csv", 2_000),
    ("workbook, rows", workbook, ".xlsx", 10_000),
    ("Parquet, rows", parquet, ".parquet", 1_000_000),
)


def best_time(work: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss would include the parent's memory
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure(path: Path) -> dict[str, float]:
    from fitreport.read.load import load
    from fitreport.spec import Spec

    first = best_time(lambda: load(path, Spec()), 1)
    figures = {"first": first, "peak": peak_megabytes()}
    figures["warm"] = best_time(lambda: load(path, Spec()))
    if path.stem in ("clean", "thirty_columns", "wide"):
        import pandas as pd

        figures["pandas"] = best_time(lambda: pd.read_csv(path, engine="pyarrow"))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="also at ten times the size")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(json.dumps(measure(arguments.measure)))
        return
    print(f"{'table':<46}{'first s':>8}{'warm s':>8}{'peak MB':>9}{'read_csv s':>12}")
    with tempfile.TemporaryDirectory() as folder:
        for label, write, suffix, usual in CASES:
            is_scaled = arguments.large and write is not thirty_columns
            for size in (usual, 10 * usual) if is_scaled else (usual,):
                path = Path(folder, write.__name__ + suffix)
                write(path, size)
                command = [sys.executable, __file__, "--measure", path]
                took = json.loads(subprocess.check_output(command))
                rival = f"{took['pandas']:12.2f}" if "pandas" in took else ""
                times = f"{took['first']:8.2f}{took['warm']:8.2f}{took['peak']:9.0f}{rival}"
                print(f"{f'{label}: {size:,}':<46}{times}", flush=True)
    from fitreport.read.load import load
    from fitreport.spec import Spec

    frame = bills(200).astype(dict.fromkeys(("sex", "smoker", "day", "time"), "str"))
    print(f"DataFrame of 200 rows: {best_time(lambda: load(frame, Spec()), 50) * 1000:.1f} ms")


if __name__ == "__main__":
    main()
