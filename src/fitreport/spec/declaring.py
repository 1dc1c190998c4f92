"""How an option is declared."""

from dataclasses import dataclass, field
from typing import Any, Literal

ValueKind = Literal["text", "texts", "path", "integer", "number", "flag"]


@dataclass(frozen=True)
class Option:
    """How one field of Spec appears on the command line."""

    group: str
    kind: ValueKind
    metavar: str
    help: str
    short: str = ""

    @property
    def takes_pairs(self) -> bool:
        """COL=something, or in Python and TOML a dict."""
        return self.metavar.startswith("COL=")


def option(
    group: str, kind: ValueKind, metavar: str, help: str, default: Any = None, short: str = ""
) -> Any:
    if default is None:
        default = {"texts": (), "flag": False}.get(kind)
    return field(default=default, metadata={"option": Option(group, kind, metavar, help, short)})


def flag(key: str) -> str:
    """An option as users type it."""
    return f"-{key}" if len(key) == 1 else "--" + key.replace("_", "-")
