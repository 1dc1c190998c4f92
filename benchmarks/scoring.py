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


def cpu_seconds(command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def best_of_three(*arguments):
    return min(cpu_seconds([sys.executable, *arguments]) for _ in range(3))


def main(rows=1_000_000):
    table = bills(rows)
    print("| Format | `fitreport score` | Reading and writing | Ratio |")
    with tempfile.TemporaryDirectory() as folder:
        report = fitreport.report(table[:5_000], y="tip", x=["total_bill", "day"], format="json")
        (results,) = report.save(folder)
        for kind in ("csv", "parquet"):
            new, scored = Path(folder, f"new.{kind}"), Path(folder, f"scored.{kind}")
            getattr(table, f"to_{kind}")(new, index=False)
            ours = best_of_three("-m", "fitreport", "score", results, new, "-o", scored)
            theirs = best_of_three("-c", COPY.format(kind=kind), new, scored)
            print(f"| {kind} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.1f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
