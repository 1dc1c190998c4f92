"""One [[report]] as many: a report for each file of a glob, or for each level of a column."""

import contextlib
import hashlib
from collections import Counter
from dataclasses import replace

from fitreport.build.planning.plan import Plan
from fitreport.output.file_names import default_name, safe_name
from fitreport.read.sources.locations import Location, Locations

_LONGEST_PART = 80


def per_file(plan: Plan) -> list[Plan]:
    plans, (folder,) = [], plan.data.paths
    for path in plan.data.all[0].files()[0]:
        steps = path.relative_to(folder).parts
        part = "-".join([*map(safe_name, steps[:-1]), default_name(path.name)])
        name = "-".join(filter(None, [plan.spec.name, part]))
        spec = replace(plan.spec, name=name, title=plan.spec.title and f"{plan.spec.title}: {part}")
        plans.append(replace(plan, data=Locations((Location(path=path),)), pattern="", spec=spec))
    return plans


def per_level(plan: Plan, levels: list[str]) -> list[Plan]:
    plans = []
    merged = Counter(map(_as_number, levels))
    for level in levels:
        name, first = (
            f"{plan.spec.name}-{_name_part(text)}" for text in (level, _as_number(level))
        )
        title = f"{plan.spec.title or plan.spec.name} ({plan.each}: {level})"
        spec = replace(plan.spec, name=name, title=title)
        first *= merged[_as_number(level)] == 1
        plans.append(replace(plan, level=level, spec=spec, first_name=first))
    return plans


def _as_number(level: str) -> str:
    """As release 0.1.0 named a level in a column of numbers."""
    with contextlib.suppress(ValueError):
        return f"{float(level):.15g}"
    return level


def _name_part(level: str) -> str:
    """A level that had to be altered gets a mark, so that a/b and a:b stay apart."""
    safe = safe_name(level, _LONGEST_PART)
    return safe if safe == level else f"{safe}-{hashlib.sha256(level.encode()).hexdigest()[:6]}"
