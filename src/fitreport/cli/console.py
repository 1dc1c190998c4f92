"""What the command prints."""

import contextlib
import io
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from typing import TextIO

from fitreport.errors import InputError

# Text from a table must not reach the terminal as an escape sequence.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_POWER = re.compile("[⁻⁰¹²³⁴-⁹]+")
_IN_ASCII = str.maketrans(
    dict(zip("−–×÷‘’“”⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--x/''\"\"-0123456789", strict=True))
    | {"≤": "<=", "≥": ">=", "≠": "!=", "∞": "inf", "…": "..."}
)


def say(text: str = "", indent: str = "") -> None:
    """Wrapped on a terminal, and one line to a message in a log."""
    text = indent + _printable(text, sys.stdout)
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, 100)
        text = textwrap.fill(
            text,
            width,
            subsequent_indent=" " * len(indent),
            break_long_words=False,
            break_on_hyphens=False,
        )
    _print(text, "stdout")


def complain(message: str) -> None:
    _print(f"fitreport: {_printable(message, sys.stderr)}", "stderr")


def write_out(content: bytes) -> None:
    """To standard output, as the command's product."""
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        sys.stdout = io.StringIO()  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from None


def _print(line: str, stream: str) -> None:
    """A log on a full disk, or a closed pipe, is no reason to stop building or mailing."""
    try:
        print(line, file=getattr(sys, stream), flush=True)
    except OSError:
        setattr(sys, stream, io.StringIO())


def _printable(text: str, stream: TextIO) -> str:
    """Redirected output on Windows is in a code page such as cp1252, which has no minus sign."""
    try:
        text.encode(stream.encoding or "utf-8")
    except UnicodeEncodeError:
        text = _POWER.sub(r"^\g<0>", text).translate(_IN_ASCII)
    return _CONTROL.sub("?", text)


@contextlib.contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    """A function that shows the current step, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console

    with Console(stderr=True).status("Starting") as status:
        yield status.update
