"""A Spec as the command or the Python call that repeats its report."""

from dataclasses import replace
from typing import Any

from fitreport.shell import shell_word
from fitreport.spec import OPTIONS, Spec, flag


def as_command(spec: Spec, given: tuple[str, ...], excluded: tuple[str, ...]) -> str:
    """From Table.given and Table.excluded."""
    words = ["fitreport", *given]
    for key, value in _choices(replace(spec, exclude=excluded)).items():
        for item in value if isinstance(value, tuple) else (value,):
            words += [flag(key)] if item is True else [flag(key), str(item)]
    return " ".join(map(shell_word, words))


def as_call(spec: Spec, excluded: tuple[str, ...]) -> str:
    """On a DataFrame."""
    keywords = [
        f"{key}={list(value) if isinstance(value, tuple) else value!r}"
        for key, value in _choices(replace(spec, exclude=excluded)).items()
    ]
    return f"fitreport.report({', '.join(['table', *keywords])})"


def _choices(spec: Spec) -> dict[str, Any]:
    """What shapes the report and is not a default, without what is private."""
    return {
        key: getattr(spec, key)
        for key, option in OPTIONS.items()
        if option.group != "Output"
        and option.kind != "path"
        and key not in ("query", "timeout")
        and getattr(spec, key) != getattr(Spec, key)
    }
