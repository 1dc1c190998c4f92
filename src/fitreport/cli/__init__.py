"""Arguments in; findings, messages and an exit status out."""

import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module

import click

from fitreport.cli import report
from fitreport.cli.console import complain
from fitreport.errors import Exit, InputError

_SUBCOMMANDS = ("build", "demo", "score")


def main(arguments: Sequence[str]) -> int:
    name = "fitreport"
    command: click.Command = report.command
    if arguments and arguments[0] in _SUBCOMMANDS:
        word, *arguments = arguments
        name = f"{name} {word}"
        command = report.demo if word == "demo" else import_module(f"{__name__}.{word}").command
    try:
        return int(command.main(list(arguments), name, standalone_mode=False))
    except click.ClickException as error:
        error.show()
        return Exit.UNUSABLE
    except InputError as error:
        complain(str(error))
        return Exit.UNUSABLE
    except MemoryError:
        complain("There is not enough memory for this table. Use fewer rows, columns or terms.")
        return Exit.UNUSABLE
    except click.Abort:
        return Exit.INTERRUPTED
    except Exception:
        traceback.print_exc()
        complain("This is a fault in fitreport itself. Please report it with the lines above.")
        return Exit.FAULT


def run() -> None:
    """The command's entry point, which tunes a process that is ours alone."""
    # BLAS threads spin while they wait, on the core that the PDF process needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up makes many objects and little garbage.
    gc.set_threshold(1_000_000, 50, 50)
    # A service may start us with these closed.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = main(sys.argv[1:])
    gc.freeze()  # nothing is worth collecting on the way out
    sys.exit(status)
