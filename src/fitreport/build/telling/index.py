"""index.html: every report with its headline, status and changes, those in trouble first."""

import datetime
import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from urllib.parse import quote

from fitreport.build.fate import Fate
from fitreport.build.planning.plan import INDEX, Config
from fitreport.build.stored.folder import Folder
from fitreport.build.stored.state import WRITER, Record, digest, main_course, relative
from fitreport.build.telling.disclosure import told
from fitreport.errors import InputError
from fitreport.output.files import file_sha256, write_files
from fitreport.output.provenance import protect_others, tagged

# In the order of the page.
_LABELS = {
    "failed": "Failed",
    "gone": "Not built",
    "stale": "Stale data",
    "unmailed": "Not mailed",
    "warn": "Warning",
    "changed": "Changed",
    "caution": "Caution",
    "pass": "OK",
}


@dataclass(frozen=True)
class Sparkline:
    """The main effect over past builds, as the points of a drawing 100 wide and 100 high."""

    line: str
    band: str
    zero: float | None  # its height, if it is in the picture
    caption: str

    @classmethod
    def of(cls, record: Record) -> "Sparkline | None":
        name, builds = main_course(record.history)
        if len(builds) < 2:
            return None
        _, values, lows, highs = zip(*builds, strict=True)
        bottom, span = min(lows), max(highs) - min(lows) or 1.0

        def height(value: float) -> float:
            return round(float(95 - 90 * (value - bottom) / span), 1)

        def points(ends: Sequence[float]) -> list[str]:
            return [f"{100 * i / (len(ends) - 1):.1f},{height(v)}" for i, v in enumerate(ends)]

        first, last, low, high = (
            f"{float(f'{value:.3g}'):,.15g}".replace("-", "−")
            for value in (values[0], values[-1], lows[-1], highs[-1])
        )
        caption = (
            f"Effect of {name.partition('[')[0]} over {len(builds)} builds: first {first}, now "
            f"{last} (interval {low} to {high})"
        )
        band = [*points(lows), *points(highs)[::-1]]
        zero = height(0) if bottom <= 0 <= bottom + span else None
        return cls(" ".join(points(values)), " ".join(band), zero, caption)


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    labels: dict[str, str]  # for each status that holds, the gravest first
    problems: list[str]
    headline: str  # this and the rest are those of its last good build
    changes: str
    facts: list[str]
    links: dict[str, str]
    course: Sparkline | None = None

    @property
    def status(self) -> str:
        return next(iter(self.labels))

    @property
    def label(self) -> str:
        return self.labels[self.status]


def write_index(config: Config, folder: Folder, fates: Sequence[Fate], looks: str) -> None:
    """`looks` is the templates' digest. The page is rendered only if it would differ."""
    rows = sorted(_rows(config, folder, fates), key=lambda row: list(_LABELS).index(row.status))
    path, inputs = config.home / INDEX, digest([looks, [asdict(row) for row in rows]])
    if folder.state.index == [inputs, sha256 := file_sha256(path)]:
        return
    if sha256 not in folder.state.index:
        protect_others([path])
    try:
        page = _page(rows, config.templates)
    except InputError:
        write_files({path: _page(rows, None)}, WRITER)  # better plain than out of date
        raise
    write_files({path: page}, WRITER)
    folder.state.index = [inputs, hashlib.sha256(page).hexdigest()]


def _page(rows: list[Row], templates: str | None) -> bytes:
    from fitreport.output.embedding import font_faces
    from fitreport.output.html import render_template

    tally = {label: sum(status in row.labels for row in rows) for status, label in _LABELS.items()}
    page = render_template(
        "index.html",
        templates,
        rows=rows,
        tally={label: count for label, count in tally.items() if count},
        fonts=font_faces(),
    )
    return tagged(page).encode()


def _rows(config: Config, folder: Folder, fates: Sequence[Fate]) -> list[Row]:
    rows = []
    for fate in fates:
        plan, record = fate.plan, fate.record
        # The page may be public, so it shows no address, path or cell.
        problems = []
        if fate.failure is not None:
            problems.append(told(fate.failure, plan))
        if fate.missed:
            whom = "everyone" if len(fate.missed) < len(plan.email) else "anyone"
            problems.append(f"Its email is not known to have reached {whom}. The log says why.")
        rows.append(_row(folder, plan.name, plan.spec.title, _statuses(fate), problems, record))
    # A file or a level that has left the data must not leave the page unnoticed.
    expanding = {plan.origin for plan in config.plans if plan.expands}
    present = {fate.plan.name for fate in fates}
    failed = {fate.plan.origin for fate in fates if fate.failure and fate.plan.expands}
    owners = ("", relative(config.path, config.home))
    for name, record in folder.state.reports.items():
        if record.origin in expanding and record.owner in owners and name not in present:
            why = "Its file or its rows are gone. Delete its files to take it off this page."
            if record.origin in failed:
                why = f"It comes from {record.origin}, which failed."
            rows.append(_row(folder, name, None, ["gone"], [why], record))
    return rows


def _statuses(fate: Fate) -> list[str]:
    record = fate.record
    if fate.failure is not None or record is None:
        return ["failed"]
    reasons = {
        "stale": record.stale,
        "unmailed": fate.missed,
        "warn": record.snapshot.open_warnings or record.snapshot.reversal,
        "changed": record.material,
        "caution": record.snapshot.cautions and not record.snapshot.open_warnings,
    }
    return [status for status, holds in reasons.items() if holds] or ["pass"]


def _row(
    folder: Folder,
    name: str,
    title: str | None,
    statuses: list[str],
    problems: list[str],
    record: Record | None,
) -> Row:
    start = name, title or "", {status: _LABELS[status] for status in statuses}, problems
    if record is None:
        return Row(*start, "", "", [], {})
    dated = datetime.datetime.fromisoformat(record.dated).strftime("%Y-%m-%d %H:%M")
    facts = [
        f"{'Last good build' if statuses[0] in ('failed', 'gone') else 'Built'} {dated}",
        f"{record.snapshot.rows_used:,} rows",
    ]
    if warnings := record.snapshot.open_warnings:
        facts.append(f"Checks that warn: {', '.join(warnings.values())}")
    if record.snapshot.reversal:
        facts.append("The direction reverses within groups")
    published = folder.published(name, record)
    links = {kind.upper(): quote(path, errors="replace") for kind, path in published.items()}
    changes = " ".join(record.index_notes)
    return Row(*start, record.snapshot.headline, changes, facts, links, Sparkline.of(record))
