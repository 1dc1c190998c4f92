"""Times `fitreport score` beside reading and writing the rows: python benchmarks/scoring.py [ROWS].

Times are CPU seconds of whole processes, the best of three. The script beside it reads the table
with pandas and writes it again, with as many further columns as the scores have.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from reading import bills

import fitreport

COPY = """
import sys, numpy, pandas
table = pandas.read_{kind}(sys.argv[1])
for name in ("predicted", "low", "high", "residual"):
    table[name] = numpy.random.default_rng(0).random(len(table))
table.assign(note="").to_{kind}(sys.argv[2], index=False)
"""


def cpu_seconds(*arguments):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(3):
        before = spent()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(spent() - before)
    return min(times)


def main(rows=1_000_000):
    table = bills(rows)
    print("| Format | `fitreport score` | Reading and writing | Ratio |")
    with tempfile.TemporaryDirectory() as folder:
        report = fitreport.report(table[:5_000], y="tip", x=["total_bill", "day"], format="json")
        (results,) = report.save(folder)
        for kind in ("csv", "parquet"):
            new, scored = Path(folder, f"new.{kind}"), Path(folder, f"scored.{kind}")
            getattr(table, f"to_{kind}")(new, index=False)
            ours = cpu_seconds("-m", "fitreport", "score", results, new, "-o", scored)
            theirs = cpu_seconds("-c", COPY.format(kind=kind), new, scored)
            print(f"| {kind} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.1f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
