"""A second process for the PDF, so that WeasyPrint loads and lays out while we fit and draw.

It is a plain subprocess because multiprocessing would run the caller's script again, or fork a
process that has threads.
"""

import contextlib
import gc
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from fitreport.errors import NoPdf


class Printer:
    """Makes one PDF. Start it early, and leave its `with` block to stop it."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Closing its input ends it cleanly, with its temporary font files removed.
        for pipe in (self._process.stdin, self._process.stdout):
            assert pipe is not None
            with contextlib.suppress(OSError):
                pipe.close()
        self._process.wait()

    def make_pdf(self, html: str, figures: Callable[[], Sequence[bytes]]) -> bytes:
        """Like pdf.make_pdf, but `figures` runs here while the pages are laid out there."""
        assert self._process.stdout is not None
        with ThreadPoolExecutor(1) as sender:  # a write waits until the other side reads
            sender.submit(self._send, html)
            sender.submit(self._send, figures())
            try:
                result = pickle.load(self._process.stdout)
            except EOFError:
                raise RuntimeError(
                    f"The PDF process ended with status {self._process.wait()}."
                ) from None
        if isinstance(result, Exception):
            raise result
        return bytes(result)

    def _send(self, message: object) -> None:
        assert self._process.stdin is not None
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()


def _serve() -> None:
    gc.disable()  # a short life with many small objects: collecting would only cost time
    # Without Pango, WeasyPrint prints a banner before it raises.
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, io.StringIO()
    from fitreport.output import pdf, weasy

    result: bytes | Exception
    try:
        weasy.load_fonts()
        result = pdf.make_pdf(pickle.load(requests), lambda: pickle.load(requests))
    except NoPdf as error:
        result = error
    pickle.dump(result, replies)
    replies.flush()


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError, KeyboardInterrupt):  # no longer wanted
        _serve()
    gc.freeze()
