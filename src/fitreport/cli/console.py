"""What the command prints."""

import contextlib
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator

# Text from a table must not reach the terminal as an escape sequence.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", indent: str = "") -> None:
    """Wrapped on a terminal, and one line to a message in a log."""
    text = indent + _CONTROL.sub("?", text)
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, 100)
        text = textwrap.fill(
            text,
            width,
            subsequent_indent=" " * len(indent),
            break_long_words=False,
            break_on_hyphens=False,
        )
    print(text, flush=True)


def complain(message: str) -> None:
    print(f"fitreport: {_CONTROL.sub('?', message)}", file=sys.stderr)


@contextlib.contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    """A function that shows the current step, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console

    with Console(stderr=True).status("Starting") as status:
        yield status.update
