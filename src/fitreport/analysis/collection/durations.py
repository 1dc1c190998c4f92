"""A response that is a duration, of which some had not ended when the data were taken.

Any two-valued column can look like the flag for that, so here names have to help.
"""

import re

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Doubt, Hint, Reading, Seen
from fitreport.columns import roles
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Mask, correlation, few_distinct, ranks
from fitreport.read.names import typed_name
from fitreport.text import phrases

_DURATION = re.compile(
    r"time\b|\b(duration|dur|durat|tenure|life|surv\w*|follow ?up|spell|wait\w*|until|to|t)\b"
)
_IN_TIME_UNITS = re.compile(r"\b(hours?|days?|weeks?|months?|years|yrs|cycles)\b")
_ENDED = re.compile(
    r"\b(events?|died|dead|death|deceased|churn\w*|fail\w*|relapse\w*|recur\w*|arrest\w*|ended|"
    r"finished|done|closed|complete\w*|resolved|cancel\w*|quit|attrition|exit\w*|broke\w*|"
    r"sold|observed|uncensored|terminated|converted|defaulted|recovered|discharged|lapsed)\b"
)
_RUNNING = re.compile(
    r"\b(censored|alive|active|ongoing|open|running|still|surviv\w+|current|pending|retained|"
    r"unfinished|working|not)\b"
)
_EITHER = re.compile(r"\b(status|fustat|stat|delta|cens|censor|outcome|state|flag)\b")
_TECHNICAL = re.compile(r"\b(event|cens|censor|censored)\b")
_YES = {"1", "yes", "y", "true", "t"}
_FEWEST_VALUES = 8  # a response with fewer is a rating
_FEWEST_PILED, _LEAST_PILE = 5, 0.1  # rows, and their share
_TOWERING = 3  # times the piles just below
_NEAR_ZERO = 0.25  # of the median
_STRAY = 0.1  # the share that may break a pattern
_LEANS, _LEANS_CLEARLY, _LEANS_AGAINST = 1, 2, -4  # standard errors


def durations(reading: Reading) -> Seen | None:
    data, drawn, y = reading.data, reading.data.sampling, reading.data.response
    if y.categorical or y.log or y.values.min() < 0 or drawn.size or drawn.event:
        return None
    if (
        reading.spec.family
        or reading.spec.line
        or few_distinct(y.values, _FEWEST_VALUES - 1) is not None
    ):
        return None
    words = roles.words_of(f"{y.name} {y.unit}")
    timed = bool(_DURATION.search(words) or _IN_TIME_UNITS.search(words))
    flags = [c for c in data.unused if c.present.all() and few_distinct(c.values, 3) is not None]
    flags = [c for c in flags if c.kind != "date" and roles.varies(c)]
    # Of several flags, a duration's own usually follows it.
    places = {column.name: place for place, column in enumerate(data.unpooled)}
    flags.sort(key=lambda flag: (places[flag.name] - places[y.name]) % len(places))
    for flag in flags:
        if (running := _cut_off(flag, data, timed)) is not None:
            return _assumed(reading, flag, running)
    named = [(flag, value) for flag in flags if (value := _running_by_name(flag)) is not None]
    if timed and named:
        flag, running = named[0]
        # Days may be days of absence, which nothing ends.
        if _DURATION.search(words) or _lean(flag.values == running, data) > _LEANS:
            return _assumed(reading, flag, running)
        return _doubt(reading, flag, [running]) if _is_skewed(data) else None
    vague = [flag for flag in flags if _EITHER.search(roles.words_of(flag.name))]
    if timed and vague:
        return _by_convention(reading, vague[0])
    rivals = named or [(flag, value) for flag in vague[:1] for value in np.unique(flag.values)]
    for flag, value in rivals if _is_skewed(data) else ():
        # Customers who left also spent less, so a response with a name of its own needs more.
        technical = len(words) <= 2 or _TECHNICAL.search(roles.words_of(flag.name))
        if technical and _lean(flag.values == value, data) > _LEANS_CLEARLY:
            return _doubt(reading, flag, [value])
    top = y.values == y.values.max()
    if timed and top.sum() >= max(_LEAST_PILE * data.n, _FEWEST_PILED, _TOWERING * _next_pile(y)):
        found = reading.with_options(event=f"{typed_name(y)} < {float(y.values.max())!r}")
        if found is None:
            return None
        return Assumed(
            found,
            f"Many rows stop at the highest value of {y.label}, so those are taken as durations "
            "that had not yet ended.",
        )
    return None


def _next_pile(y: Variable) -> int:
    return int(np.unique(y.values, return_counts=True)[1][-4:-1].max())


def _is_skewed(data: Dataset) -> bool:
    """Durations start near zero."""
    shortest, usual = np.quantile(data.y, [0.05, 0.5])
    return bool(shortest < _NEAR_ZERO * usual)


def _cut_off(flag: Variable, data: Dataset, timed: bool) -> float | None:
    """The flag's value in rows that all end together: at the longest durations, or on one day."""
    values = np.unique(flag.values)
    hinted = timed or _running_by_name(flag) is not None or _is_skewed(data)
    if len(values) != 2 or not hinted:
        return None
    starts = [c.values for c in data.unpooled if c.kind == "date" and c.present.all()]
    ends = [start + days * data.y for start in starts for days in (1, 7, 30.44, 365.25)]
    for value in values:
        rows = flag.values == value
        if rows.sum() < _FEWEST_PILED:
            continue
        limits, counts = np.unique(data.y[rows], return_counts=True)
        piled = limits[counts >= max(2 * _LEAST_PILE * rows.sum(), _FEWEST_PILED)]
        apart = np.isin(data.y, piled)
        # A few shared limits hold nearly all these rows, and hardly any others.
        if max((~apart[rows]).mean(), apart[~rows].mean()) < _STRAY and data.y.max() in piled:
            return float(value)
        for end in ends:
            last = end[rows].mean() > np.quantile(end[~rows], 1 - _STRAY)
            if last and np.ptp(end[rows]) < _STRAY * np.ptp(end):
                return float(value)
    return None


def _running_by_name(flag: Variable) -> float | None:
    values = np.unique(flag.values)
    if len(values) != 2:
        return None
    words = [roles.words_of(flag.levels[v]) if flag.categorical else f"{v:g}" for v in values]
    running = [bool(_RUNNING.search(word)) for word in words]
    ended = [bool(_ENDED.search(word)) and not _RUNNING.search(word) for word in words]
    if sum(running) == 1 or sum(ended) == 1:
        return float(values[running.index(True) if sum(running) == 1 else ended.index(False)])
    yes, name = [word in _YES for word in words], roles.words_of(flag.name)
    if (
        sum(yes) != 1
        or "2" in words
        or not (_RUNNING.search(name) or _ENDED.search(name) or name == "left")
    ):
        return None
    return float(values[yes.index(bool(_RUNNING.search(name)))])


def _lean(running: Mask, data: Dataset) -> float:
    """In standard errors, how far these rows avoid short durations, as unfinished ones do."""
    early = np.minimum(ranks(data.y), data.n / 3)
    return float(correlation(running.astype(float), early) * np.sqrt(data.n))


def _by_convention(reading: Reading, flag: Variable) -> Seen | None:
    """The lower code usually means unfinished. The data must not speak against that."""
    leans = {float(v): _lean(flag.values == v, reading.data) for v in np.unique(flag.values)}
    likeliest, usual = sorted(leans, key=lambda value: -leans[value])[:2], min(leans)
    coded = not flag.categorical and len(leans) == 2
    if coded and not _LEANS_AGAINST <= leans[usual] <= _LEANS:
        return _assumed(reading, flag, likeliest[0])
    doubt = _doubt(reading, flag, likeliest)
    if coded and (found := _assumed(reading, flag, usual)) is not None:
        other = reading.with_options(event=_ending(flag, max(leans)))
        # Read the wrong way round, the rate is that of leaving the study, and says nothing.
        harmless = other is None or not other.clear or not found.reading.disagrees_with(other)
        if isinstance(doubt, Hint) or (leans[usual] > -_LEANS and harmless):
            return found
    return doubt


def _ending(flag: Variable, running: float) -> str:
    """The condition under which a duration is finished."""
    others = [value for value in np.unique(flag.values) if value != running]
    sign, value = ("==", others[0]) if len(others) == 1 else ("!=", running)
    typed = repr(flag.levels[int(value)]) if flag.categorical else f"{value:g}"
    return f"{typed_name(flag)} {sign} {typed}"


def _assumed(reading: Reading, flag: Variable, running: float) -> Assumed | None:
    found = reading.with_options(event=_ending(flag, running))
    if found is None:
        return None
    return Assumed(
        found,
        f"Rows where {flag.label} is {phrases.value_of(flag, running)} are taken as durations "
        "that had not yet ended.",
    )


def _doubt(reading: Reading, flag: Variable, rivals: list[float]) -> Doubt | Hint:
    tried = ((value, reading.with_options(event=_ending(flag, value))) for value in rivals)
    found = [(f"If {phrases.value_of(flag, v)} means unfinished", one) for v, one in tried if one]
    option = phrases.option("--event", _ending(flag, rivals[0]))
    advice = f"Say when a duration is finished, as in {option}."
    if not reading.clear and not any(one.clear for _, one in found):
        return Hint(f"The column {flag.label} may mark durations that had not yet ended. {advice}")
    return Doubt(
        f"whether {flag.label} marks unfinished durations",
        (("If every duration is finished", reading), *found),
        advice,
    )
