"""The command that predicts for a new table from a report's JSON."""

from pathlib import Path
from typing import Any

import click

from fitreport import api
from fitreport.cli.console import complain, say, write_out
from fitreport.cli.options import GroupedCommand, spec_options
from fitreport.cli.report import SETTINGS
from fitreport.errors import Exit, InputError
from fitreport.output.files import Inputs, write_files
from fitreport.read.sources.locations import Locations
from fitreport.spec import OPTIONS

_KINDS = ("csv", "xlsx", "parquet")
_MOST_NOTES = 5


def _is_for_reading(key: str | None) -> bool:
    return OPTIONS[key or ""].group == "Reading" and key not in ("exclude", "categorical")


@click.command(
    cls=GroupedCommand,
    params=[option for option in spec_options() if _is_for_reading(option.name)],
    context_settings=SETTINGS,
    no_args_is_help=True,
)
@click.argument("results")
@click.argument("data", nargs=-1, required=True)
@click.option("-o", "--output", "file", metavar="FILE", help="A .csv, .xlsx or .parquet to write.")
def command(results: str, data: tuple[str, ...], file: str | None, **options: Any) -> Exit:
    """Predict for each row of DATA from RESULTS, the JSON file of a report.

    Every row and column of DATA is written, and then predicted, low, high, residual and note.
    Without -o, that goes to standard output as CSV.
    """
    kind = "csv" if file is None else Path(file).suffix.lower().removeprefix(".")
    if kind not in _KINDS:
        raise InputError(f"-o takes a name that ends in .csv, .xlsx or .parquet, not '{file}'.")
    if file is not None:
        parts = Locations.of(data).source().parts
        read = (part.location for part in parts if isinstance(part.location, Path))
        Inputs([Path(results), *read]).protect_from([Path(file)])
    scorer = api.load(results).scorer
    from fitreport.output.tabular import table_bytes
    from fitreport.scoring.saved_answer import scored
    from fitreport.scoring.tables import as_written, beside

    whole, scores = scored(scorer, data, options)
    content = table_bytes(beside(as_written(whole, kind != "csv"), scores), kind)
    for part in whole.table.left_out:
        complain(f"Left out, on line {whole.table.places.runs(part.lines, 5)}: {part.reason}.")
    if file is None:
        write_out(content)
        return Exit.DONE
    write_files({Path(file): content})
    for note, count in scores.noted[:_MOST_NOTES]:
        say(f"In {count:,} of the rows, {note}.")
    say(f"Wrote {file}")
    return Exit.DONE
