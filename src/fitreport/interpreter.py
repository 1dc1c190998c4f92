"""Two ways in which Python's defaults slow a short process that loads large libraries."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Given = ParamSpec("Given")
Result = TypeVar("Result")


def on_a_roomy_stack(work: Callable[[], Result]) -> Result:
    return work()


# Frames live in chunks of 16 kB, and a loop that calls across the end of one maps and frees the
# next each time (CPython issue 142183). This frame is so large that its chunk has 250 kB spare.
on_a_roomy_stack.__code__ = on_a_roomy_stack.__code__.replace(co_stacksize=33_000)


def tuned(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """On a roomy stack, and with no search for garbage, of which loading makes little."""

    @wraps(function)
    def call(*arguments: Given.args, **keywords: Given.kwargs) -> Result:
        was_on = gc.isenabled()
        gc.disable()
        try:
            return on_a_roomy_stack(lambda: function(*arguments, **keywords))
        finally:
            if was_on:
                gc.enable()

    return call
