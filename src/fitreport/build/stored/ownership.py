"""Whose a stored record is. A name alone does not say: it can pass from one client to another."""

import contextlib
import json
import os
from dataclasses import replace

from fitreport.build.planning.plan import Config, Plan
from fitreport.build.stored.folder import Folder
from fitreport.build.stored.state import Record, digest, mark, relative
from fitreport.errors import InputError
from fitreport.read.sources.locations import Location
from fitreport.read.sources.urls import without_credentials

# The options that choose from a source.
_SELECTION = ("sheet", "table", "query", "where", "last", "exclude")


class Ownership:
    def __init__(self, config: Config, folder: Folder) -> None:
        self._config, self._folder = config, folder
        self.owner = relative(config.path, config.home)

    def source(self, plan: Plan) -> str:
        """A digest of where its rows come from. It survives moving the project's folder."""
        places = list(map(self._place, plan.data.all))
        parts = {
            "data": places if places[1:] else places[0],
            "each": plan.each,
            "level": plan.level,
            **{key: getattr(plan.spec, key) for key in _SELECTION},
        }
        return digest({key: part for key, part in parts.items() if part})

    def _place(self, location: Location) -> str:
        if location.path is None:
            return without_credentials(location.url)
        path = location.path / location.pattern
        from_project = path.is_relative_to(self._config.path.parent)
        return relative(path, self._config.home) if from_project else str(path)

    def require_free(self, plan: Plan) -> None:
        """Another TOML file keeps a name for as long as it and the report's files are there."""
        record = self._folder.state.reports.get(plan.name)
        if record is None or not record.owner or not self._folder.published(plan.name, record):
            return
        other = self._config.home / record.owner
        if other.is_file() and not other.samefile(self._config.path):
            raise InputError(
                f"The name '{plan.name}' is taken by '{os.path.normpath(other)}', which builds "
                "into the same folder. Give one of them another 'name' or 'output', or delete "
                "that report's files."
            )

    def last_good(self, plan: Plan, recipe: str, data_sha256: str) -> Record | None:
        """The report's record, if it is of the same source and selection, and now marked so."""
        reports, source = self._folder.state.reports, self.source(plan)
        record = reports.get(plan.name)
        if record is None or not record.source:
            record = self._from_first_release(plan)
        elif record.source != source:
            if record.recipe != recipe or plan.data.paths:
                return None
            if not any(location.url for location in plan.data.all):
                return record  # its variable is not set, so there is no other source yet
            if record.data_sha256 != data_sha256:  # the same rows under a new token are no other's
                return None
        if record is not None:
            record = reports[plan.name] = replace(record, source=source, owner=self.owner)
        return record

    def _from_first_release(self, plan: Plan) -> Record | None:
        """Release 0.1.0 stored no source, so its record counts unless it is plainly another's."""
        reports, name = self._folder.state.reports, plan.name
        if plan.first_name == "" or (plan.first_name and name not in reports):
            name = plan.first_name
        record = reports.get(name)
        if record is None or record.source or plan.spec.exclude:
            return None
        readers = {mark(address.mailbox) for address in plan.email}
        if readers and record.mailed and readers.isdisjoint(record.mailed):
            return None
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            results = self._folder.home / self._folder.published(name, record)["json"]
            if json.loads(results.read_bytes())["data"]["name"] != plan.data_name:
                return None
        return record
