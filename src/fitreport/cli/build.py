"""The command that builds many reports, and what it shows meanwhile."""

import contextlib
import sys
from typing import TYPE_CHECKING

import click

from fitreport.cli.console import complain, say
from fitreport.cli.report import SETTINGS
from fitreport.errors import Exit

if TYPE_CHECKING:
    from rich.progress import Progress

    from fitreport.build.fate import Fate
    from fitreport.build.making.workers import Runner


@click.command(context_settings=SETTINGS, no_args_is_help=True)
@click.argument("file", metavar="REPORTS.toml")
@click.option("--force", is_flag=True, help="Also make the reports that are up to date.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many reports to make at once. Default: one for each core, up to 8.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Make the reports on this Dask cluster.")
def command(file: str, force: bool, jobs: int | None, scheduler: str | None) -> Exit:
    """Make the reports of a TOML file that are out of date, mail them, and write index.html.

    One report's failure stops no other. The exit status is the lowest that is not 0.
    """
    from fitreport.build.planning.config import read_config
    from fitreport.build.planning.plan import INDEX
    from fitreport.build.run import build

    config = read_config(file)
    with contextlib.closing(_runner(jobs, scheduler)) as runner, contextlib.closing(_Log()) as log:
        finished = build(config, runner, log, force)
    built = sum(fate.built for fate in finished.fates)
    failed = sum(fate.failure is not None for fate in finished.fates)
    unchanged = len(finished.fates) - built - failed
    log.tell(f"{built} built, {unchanged} unchanged, {failed} failed. See {config.home / INDEX}")
    return finished.status


def _runner(jobs: int | None, scheduler: str | None) -> "Runner":
    if scheduler:
        from fitreport.build.making.cluster import ClusterRunner

        return ClusterRunner(scheduler)
    from fitreport.build.making.workers import LocalRunner

    return LocalRunner(jobs)


class _Log:
    """A line for each event; on a terminal, with a progress bar below."""

    def __init__(self) -> None:
        self._bar: Progress | None = None

    def started(self, reports: int) -> None:
        if not reports or not sys.stderr.isatty():
            return
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        self._bar = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        )
        self._bar.add_task("Building", total=reports)
        self._bar.start()

    def finished(self, fate: "Fate") -> None:
        name, record = fate.plan.name, fate.record
        if fate.failure is not None:
            self.warn(f"{name} failed: {fate.failure.message}\n{fate.failure.trace}".strip())
        elif record is not None and fate.built:
            self.tell(" ".join([f"Built {name}: {record.snapshot.headline}.", *record.notes]))
        elif record is not None:
            self.tell(" ".join([f"Unchanged {name}.", *record.notes[: record.stale]]))
        if fate.status == Exit.WARNED and record is not None:
            self.warn(f"{name}: these checks warn: {', '.join(record.snapshot.warnings.values())}.")
        if self._bar is not None:
            self._bar.advance(self._bar.task_ids[0])
            if self._bar.finished:
                self.close()

    def tell(self, news: str) -> None:
        say(" ".join(news.splitlines()))

    def warn(self, problem: str) -> None:
        complain(problem)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
