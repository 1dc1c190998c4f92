"""What the TOML file asks for."""

from dataclasses import dataclass
from pathlib import Path

from fitreport.output.file_names import figure_folder, file_name
from fitreport.output.mail.addresses import Address
from fitreport.read.sources.locations import Locations
from fitreport.spec import Spec

INDEX = "index.html"


@dataclass(frozen=True)
class Plan:
    """One report; or, until `pattern` and `each` are expanded, several."""

    origin: str  # the name of its [[report]]
    data: Locations
    spec: Spec  # with absolute paths
    pattern: str = ""  # as it may be shown, where `data` is a glob with a report for each file
    each: str | None = None
    level: str | None = None  # of `each`
    first_name: str | None = None  # a level's in release 0.1.0; empty if it shared a report there
    email: tuple[Address, ...] = ()
    email_when: str = "always"
    notify: tuple[Address, ...] = ()
    max_age: float | None = None  # seconds

    @property
    def expands(self) -> bool:
        return bool(self.pattern) or (self.each is not None and self.level is None)

    @property
    def name(self) -> str:
        """Its files' name; until it is expanded, with the part that varies: sales-{region}."""
        name = self.spec.name or ""
        if self.pattern:
            name = f"{name}-{self.pattern}" if name else self.pattern
        return f"{name}-{{{self.each}}}" if self.each and self.level is None else name

    @property
    def data_name(self) -> str:
        return self.data.name(self.spec.table)

    @property
    def output(self) -> Path:
        return Path(self.spec.output)

    @property
    def figure_folder(self) -> Path:
        return figure_folder(self.output, self.name)

    @property
    def files(self) -> dict[str, Path]:
        return {kind: self.output / file_name(self.name, kind) for kind in self.spec.format}

    @property
    def eml(self) -> Path | None:
        return None if self.spec.eml is None else Path(self.spec.eml)


@dataclass(frozen=True)
class Config:
    path: Path
    home: Path  # the output folder that holds the index and the state
    templates: str | None  # for the index
    plans: tuple[Plan, ...]
