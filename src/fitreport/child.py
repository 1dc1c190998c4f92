"""A Python process of our own, which runs pickled jobs and sends back their results.

It is a plain subprocess because multiprocessing would run the caller's script again, or fork a
process that has threads.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from typing import Any, Self

from fitreport.interpreter import on_a_roomy_stack

_MODULES_OF_A_LIBRARY = 100


class Died(Exception):
    """The process ended before it had answered."""


class Child:
    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        variables = {
            "OPENBLAS_NUM_THREADS": "1",  # the other cores have work of their own
            **{name: value for name, value in os.environ.items() if "FITREPORT_SMTP" not in name},
            **(environment or {}),
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        }
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,
            env=variables,
        )

    def send(self, message: object) -> None:
        """A job to call, or what the running job waits for in `received`."""
        assert self.process.stdin is not None
        pickled = pickle.dumps(message)
        with contextlib.suppress(OSError, ValueError):  # it has died, which `result` tells
            self.process.stdin.write(pickled)
            self.process.stdin.flush()

    def result(self) -> Any:
        assert self.process.stdout is not None
        try:
            return pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            raise Died(f"status {self.process.returncode}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """The end of its input lets it remove its temporary files and leave."""
        with contextlib.suppress(OSError), self.process:
            pass


def received() -> Any:
    """In the child: the next message."""
    return pickle.load(sys.stdin.buffer)


def _serve() -> None:
    # Whatever a library prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.set_threshold(1_000_000, 50, 50)  # collect between jobs, rather than during them
    job, modules = received(), 0
    while True:
        pickle.dump(job(), replies)
        replies.flush()
        job = received()
        gc.collect()
        if len(sys.modules) > modules + _MODULES_OF_A_LIBRARY:
            gc.freeze()  # libraries stay for good, so later collections need not search them
            modules = len(sys.modules)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError, KeyboardInterrupt):  # no longer wanted
        on_a_roomy_stack(_serve)
    gc.freeze()  # nothing is worth collecting on the way out
