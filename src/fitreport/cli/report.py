"""The commands that make one report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fitreport import pipeline
from fitreport.cli.console import complain, say, spinner
from fitreport.cli.options import GroupedCommand, spec_from, spec_options
from fitreport.errors import Exit
from fitreport.output.files import Inputs
from fitreport.output.mail.addresses import recipients
from fitreport.output.mail.settings import Server, sender
from fitreport.resources import SAMPLE
from fitreport.spec import Spec
from fitreport.version import __version__

if TYPE_CHECKING:
    from fitreport.output.report import Report

SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}

_EXAMPLES = """\b
Examples:
  fitreport demo
  fitreport sales.csv
  fitreport sales.csv -y profit -x ads -x region --by season -o out
  fitreport sales.xlsx -y 'log(profit)' -x ads --where "region == 'North'"
  fitreport sales.csv -y profit -x ads --predict 'ads=10,20' --email team@example.com
  fitreport 'exports/*.csv' -y profit -x ads --last 90d
  fitreport env:SALES_DB --query 'SELECT * FROM orders' -y profit -x ads
  fitreport score reports/sales.json new.csv -o scored.csv
  fitreport build reports.toml

\b
Exit status:
  0 done, 1 a fault in fitreport, 2 the request or the data cannot be used,
  3 the email was not delivered to everyone, 4 a check warned (with --fail-on-warning)
"""


@click.command(
    cls=GroupedCommand,
    params=spec_options(),
    epilog=_EXAMPLES,
    context_settings=SETTINGS,
    no_args_is_help=True,
)
@click.argument("data", nargs=-1, required=True)
@click.version_option(__version__, message="fitreport %(version)s")
def command(data: tuple[str, ...], **options: Any) -> Exit:
    """Turn a table into a regression report, as HTML, PDF and JSON.

    DATA is a file: delimited text, a workbook, Parquet, JSON, SPSS, Stata, SAS or SQLite. It can
    also be several files, a quoted glob or a folder, which are stacked; a web or database URL;
    env:NAME for a variable that holds one of these; or - for standard input.

    An EXPR is a column's name, or arithmetic and comparisons over columns, such as
    'rate = tip / total_bill'. Without -x, the report is about what drives the response, among
    all the columns.
    """
    return _run(data, spec_from(options))


@click.command(cls=GroupedCommand, params=spec_options(), context_settings=SETTINGS)
def demo(**options: Any) -> Exit:
    """Make a report from the bundled restaurant tips (Bryant and Smith, 1995)."""
    options |= {"y": options["y"] or "tip", "x": options["x"] or ("total_bill",)}
    return _run((str(SAMPLE),), spec_from(options))


def _run(data: tuple[str, ...], spec: Spec) -> Exit:
    _check_mail_options(data, spec)
    with spinner() as progress:
        report = pipeline.make_report(data, spec, progress)
        paths = report.save()
    analysis = report.analysis
    for sentence in analysis.summary.sentences:
        say(sentence)
    say()
    for row in analysis.card:
        if row.standing in ("warn", "handled"):
            say(
                f"{row.check.name}: {row.message}",
                "Warning, " if row.standing == "warn" else "Allowed for, ",
            )
    for path in dict.fromkeys(path.parent if path.suffix == ".png" else path for path in paths):
        say(f"Wrote {path}")
    if replaced := [path.name for path in report.replaced if path.suffix != ".png"]:
        say(f"Replaced the earlier {', '.join(replaced)}")
    if spec.email and not _mailed(report):
        return Exit.UNDELIVERED
    warned = analysis.warnings or any(row.standing == "warn" for row in analysis.card)
    return Exit.WARNED if spec.fail_on_warning and warned else Exit.DONE


def _check_mail_options(data: tuple[str, ...], spec: Spec) -> None:
    """Before the work, which may be long."""
    if recipients(spec.email):
        Server.from_environment()
    if spec.eml is not None:
        sender()
        Inputs(Path(path) for path in (*data, spec.logo) if path).protect_from([Path(spec.eml)])


def _mailed(report: "Report") -> bool:
    from fitreport.output.mail.smtp import Undelivered

    missed = {}
    try:
        with spinner() as progress:
            progress("Sending the email")
            report.send()
    except Undelivered as error:
        complain(str(error))
        missed = error.missed
    everyone = (address.mailbox for address in recipients(report.analysis.spec.email))
    if reached := [mailbox for mailbox in everyone if mailbox not in missed]:
        say(f"Mailed {', '.join(reached)}")
    return not missed
