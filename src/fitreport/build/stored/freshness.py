"""Whether a report must be made again, judged by the content of all that goes into it."""

import os
import time
from functools import cache
from pathlib import Path

from fitreport.build.planning.plan import Config, Plan
from fitreport.build.stored.state import Record, digest, relative
from fitreport.output.files import file_sha256
from fitreport.resources import TEMPLATES
from fitreport.spec import OPTIONS
from fitreport.version import __version__

_NOT_IN_A_REPORT = ("email", "fail_on_warning", "timeout")


class Freshness:
    """Lives for one build, in which it reads each input once."""

    def __init__(self, config: Config) -> None:
        self._home = config.home
        self._outputs = {config.home, *(plan.output for plan in config.plans)}
        self.sha256 = cache(file_sha256)
        self.templates = cache(self._templates)

    def recipe(self, plan: Plan) -> str:
        """A digest of everything but the data. It survives moving the project's folder."""
        spec = plan.spec
        options = {
            key: getattr(spec, key)
            for key, option in OPTIONS.items()
            if option.kind != "path" and key not in _NOT_IN_A_REPORT
        }
        source = [location.shown for location in plan.data.all], plan.each, plan.level
        looks = self.templates(spec.templates), spec.logo and self.sha256(Path(spec.logo))
        mail = bool(plan.email), plan.eml and (relative(plan.eml, self._home), spec.email)
        return digest([options, source, looks, mail, relative(plan.output, self._home)])

    def is_current(self, plan: Plan, record: Record, data_sha256: str) -> bool:
        return (
            record.data_sha256 == data_sha256
            and record.recipe == self.recipe(plan)
            and record.stale == is_stale(plan, record.data_changed)
            and all(file_sha256(self._home / path) == sha for path, sha in record.files.items())
        )

    def _templates(self, folder: str | None) -> str:
        own = None if folder is None else [Path(folder).is_dir(), self._contents(Path(folder))]
        return digest([__version__, self._contents(TEMPLATES), own])

    def _contents(self, folder: Path) -> dict[str, str]:
        """Every file, since a template may include any other."""
        found = {}
        for parent, folders, names in os.walk(folder):
            folders[:] = [
                name
                for name in folders
                if not name.startswith(".") and Path(parent, name) not in self._outputs
            ]
            for path in (Path(parent, name) for name in names if not name.startswith(".")):
                found[relative(path, folder)] = self.sha256(path)
        return found


def changed_at(record: Record | None, data_sha256: str, modified: float | None) -> float:
    """A file's own date counts only at first sight: an export may rewrite the same rows."""
    now = time.time()
    if record is not None:
        return record.data_changed if record.data_sha256 == data_sha256 else now
    return now if modified is None else min(modified, now)


def is_stale(plan: Plan, data_changed: float) -> bool:
    return plan.max_age is not None and time.time() - data_changed > plan.max_age
