"""A user's project folder, built in this process on real workers or as a command of its own."""

import csv
import json
import os
import subprocess
import sys

import numpy as np

from fitreport.build.planning.config import read_config
from fitreport.build.run import build

DEFAULTS = {"output": "out", "data": "d.csv", "y": "y", "x": "x", "format": "json"}
HOUR, DAY = 3_600, 86_400


class Clock:
    """Stands in for `time`. A sleep passes at once, and takes a step of `meanwhile`."""

    def __init__(self):
        self.now = 1_700_000_000.0
        self.meanwhile = iter(())

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now += seconds
        next(self.meanwhile, None)


class Log:
    def __init__(self):
        self.lines = []
        self.tell = self.warn = self.lines.append
        self.started = self.finished = lambda _: None


class Project:
    def __init__(self, folder, runner, clock):
        self.folder, self.runner, self.clock = folder, runner, clock
        self.toml, self.out = folder / "reports.toml", folder / "out"
        self.state = self.out / ".fitreport" / "state.json"
        self.write_data()
        self.configure({})

    def write_data(self, name="d.csv", rows=60, slope=2.0, curve=0.0, **columns):
        """More rows extend the same table. Each further column repeats the values given."""
        x, noise = np.random.default_rng(1).normal(size=(rows, 2)).T
        table = {"x": x.round(3), "y": (5 + slope * x + curve * x**2 + noise).round(3)}
        table |= {column: (values * rows)[:rows] for column, values in columns.items()}
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(table), *zip(*table.values(), strict=True)])
        self.date(name, HOUR)

    def date(self, name, age):
        os.utime(self.folder / name, (self.clock.now - age,) * 2)

    def configure(self, *reports, **defaults):
        if any("templates" in keys for keys in (defaults, *reports)):
            defaults.setdefault("sections", "summary")  # a short layout shows no figure
        tables = [("[defaults]", DEFAULTS | defaults), *(("[[report]]", keys) for keys in reports)]
        lines = []
        for header, keys in tables:
            lines += [header, *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
        self.toml.write_text("\n".join(lines))

    def short_layout(self):
        """A templates folder that makes a PDF quick to typeset."""
        (self.folder / "looks").mkdir(exist_ok=True)
        (self.folder / "looks" / "report.html").write_text("<title>x</title>{{ report.title }}")
        return "looks"

    def build(self, force=False, runner=None):
        """The names of the reports that were made. The rest is left in attributes."""
        log = Log()
        finished = build(read_config(self.toml), runner or self.runner, log, force)
        self.status, self.log = finished.status, "\n".join(log.lines)
        self.failures = {
            fate.plan.name: fate.failure.message for fate in finished.fates if fate.failure
        }
        return [fate.plan.name for fate in finished.fates if fate.built]

    def start(self, *options, before="pass", **environment):
        """The command in a process of its own, after the Python statements in `before`."""
        code = f"{before}\nfrom fitreport.cli import run\nrun()"
        return subprocess.Popen(
            [sys.executable, "-c", code, "build", str(self.toml), *options],
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, *options, **more):
        process = self.start(*options, **more)
        self.log = process.communicate(timeout=120)[0]
        return process.returncode

    def results(self, name="d"):
        return json.loads((self.out / f"{name}.json").read_bytes())

    def files(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}

    @property
    def index(self):
        return (self.out / "index.html").read_text(encoding="utf-8").partition("<body>")[2]
