"""Keeping reports from writing over each other, the index, or anything that the build reads."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from fitreport.build.planning.plan import INDEX, Config, Plan
from fitreport.errors import InputError
from fitreport.output.files import Inputs
from fitreport.spec import is_file_name


class Claims:
    """The names and paths that are taken so far."""

    def __init__(self, config: Config, readers: Iterable[Plan]) -> None:
        read = [Path(p) for plan in readers for p in (*plan.data.paths, plan.spec.logo) if p]
        self._inputs = Inputs([config.path, *read])
        self._names: set[str] = set()
        self._paths = {_folded(config.home / INDEX): "the index"}

    def add(self, plan: Plan) -> None:
        if _folded(plan.name) in self._names:
            raise InputError(
                f"Two reports have the name '{plan.name}', or differ only in its capitals. "
                "Give one another 'name'."
            )
        self._names.add(_folded(plan.name))
        if plan.expands:
            return
        if not is_file_name(plan.name):
            raise InputError(f"'{plan.name}' is too long for a file's name. Set a shorter 'name'.")
        paths = [*plan.files.values(), *filter(None, [plan.eml])]
        self._inputs.protect_from(paths)
        for path in paths:
            if owner := self._paths.get(_folded(path)):
                raise InputError(f"'{path.name}' is taken by {owner}. Choose another name.")
            self._paths[_folded(path)] = f"the report '{plan.name}'"


def _folded(name: str | Path) -> str:
    """As the usual disks of Windows and macOS compare names."""
    return unicodedata.normalize("NFC", str(name)).casefold()
