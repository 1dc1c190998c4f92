"""Trials for ablation.py: things that only look like a flaw or a design, and the real ones.

Each draws a table and returns whether the conclusion was right.
"""

import numpy as np
import pandas as pd
import planted
from designs import CURVES, amounts, counts

import fitreport

TRIALS = {}


def trial(*sizes):
    def listed(function):
        TRIALS[function] = sizes
        return function

    return listed


def _analysed(table, **options):
    return fitreport.analyze(table, **{"y": "y", "x": "x"} | options)


def _results(table, **options):
    return _analysed(table, **options).to_dict()


def _answer(table, **options):
    return _results(table, **options)["answer"]


def _clear(table, **options):
    return _answer(table, **options)["effects"][0]["clear"]


def _odd_rows(table, **options):
    """Those of the typed model that the answer does not explain."""
    checks = _analysed(table, **options).card
    return {line - 2 for row in checks for line in row.left.lines}


def _no_design(table, **options):
    return not _analysed(table, **options).findings.seen


def _curve(case, low=1.0, high=6.0):
    """In noise sds."""
    shape = CURVES[case.random.integers(len(CURVES))](case.x)
    return 20 + case.random.uniform(low, high) * (shape - shape.min()) / shape.std()


def _table(case, y, **columns):
    return pd.DataFrame({"x": case.x, "y": y, **columns})


def _chances(case, log_odds):
    return case.random.random(case.n) < 1 / (1 + np.exp(-log_odds))


@trial(30, 200)
def long_tail_has_no_odd_rows(case):
    noise = case.skewed() if case.random.random() < 0.7 else case.random.standard_t(4, case.n)
    return not _odd_rows(case.table(noise))


@trial(15, 40, 200)
def curve_has_no_odd_rows(case):
    case.x = case.random.lognormal(3, case.random.uniform(0.3, 1.5), case.n)
    power = case.x ** case.random.choice([0.3, 0.6, 1.5, 2]) * np.exp(0.1 * case.normal())
    y = power if case.random.random() < 0.5 else _curve(case) + case.normal()
    return not any(check["rows"] for check in _results(_table(case, y))["checks"].values())


@trial(30, 200)
def funnel_has_no_odd_rows(case):
    return not _odd_rows(case.table(case.funnel(5)))


@trial(30, 200)
def counts_and_amounts_have_no_odd_rows(case):
    mean, draw = case.random.choice([counts, amounts])(case)
    return not _odd_rows(_table(case, draw(mean)))


@trial(12, 30, 200)
def typo_is_the_only_odd_row(case):
    random, column = case.random, case.random.choice(["x", "y"])
    table = case.table(random.choice([case.normal, case.skewed, case.funnel])())
    if random.random() < 0.4:
        table["y"] = _curve(case) + case.normal()
    rows = random.choice(np.argsort(-table[column])[: case.n // 3], 1 + random.integers(2))
    table.loc[rows, column] *= random.choice([5, 10, 100])
    named = {row - 2 for check in _results(table)["checks"].values() for row in check["rows"]}
    return named == set(rows)


@trial(60, 200)
def typo_in_counts_or_chances_is_named(case):
    mean, draw = counts(case)
    table, row = _table(case, draw(mean)), int(np.argsort(case.x)[-case.n // 4])
    if case.random.random() < 0.5:
        table.loc[row, "y"] = 10 * table["y"].max()
        return _odd_rows(table, family="poisson") == {row}
    table["y"] = _chances(case, 2 * case.z)
    table.loc[row, ["x", "y"]] = 10 * case.x[row], False
    return _odd_rows(table) == {row}


@trial(20, 60)
def one_row_makes_or_hides_no_finding(case):
    real = case.random.random() < 0.5
    table = _table(case, 20 + 1.5 * real * case.z + case.normal())
    table.loc[0] = case.x.mean() + case.random.uniform(4, 12) * case.x.std(), 20 + 15 * (not real)
    return _clear(table) == real


@trial(60, 200)
def small_group_is_no_odd_cluster(case):
    apart = np.arange(case.n) < case.n // 10
    group = np.where(apart, "z", case.groups(3))
    table = case.table(case.normal() + case.random.uniform(5, 9) * apart, group=group)
    return not any(check["rows"] for check in _results(table)["checks"].values())


@trial(60, 200)
def rating_or_wandering_has_no_odd_rows(case):
    if case.random.random() < 0.5:
        return not _odd_rows(case.table(case.autoregressive(0.95), date=case.dates()))
    rating = np.clip(np.round(4.6 + 0.2 * case.z + 0.5 * case.normal()), 1, 5)
    return not _odd_rows(_table(case, np.where(case.random.random(case.n) < 0.08, 1, rating)))


@trial(12, 30)
def sharp_curve_in_few_rows_is_followed(case):
    y = 20 + case.random.uniform(3, 8) * case.bend(1) + case.z + case.normal()
    return _answer(_table(case, y))["terms"] != ["x"]


@trial(40, 200)
def step_is_told_from_curve(case):
    time, stepped = np.linspace(0, 1, case.n), case.random.random() < 0.5
    shape = time > case.random.uniform(0.3, 0.7) if stepped else np.tanh(5 * time - 2)
    table = pd.DataFrame({"x": case.dates(), "y": 50 + 4 * shape + case.normal()})
    return (_results(table)["alternatives"]["recommended"] == "step") == stepped


@trial(60, 200)
def turn_is_told_from_plateau(case):
    turns = case.random.random() < 0.5
    shape = -np.abs(case.z) if turns else np.minimum(case.z, 0)
    headline = _results(_table(case, 50 + 4 * shape + case.normal()))["summary"][0]
    return ("then falls" in headline) == turns


@trial(60, 200)
def wandering_makes_no_curve(case):
    case.x = 50 + 5 * case.autoregressive(0.95)
    table = _table(case, 20 + case.z + case.autoregressive(0.9), date=case.dates())
    return _answer(table)["terms"] == ["x"]


@trial(40, 200)
def linked_trends_are_confirmed(case):
    delay, walk = case.random.choice([0, 0, 1 + case.n // 100]), case.normal().cumsum()
    case.x = 100 + walk
    y = 50 + np.r_[np.zeros(delay), walk][: case.n] + 0.7 * case.normal()
    found = _results(_table(case, y, date=case.dates()))
    confirmed = not found["trend"] or found["trend"]["verdict"] == "confirmed"
    return confirmed and found["answer"]["effects"][0]["clear"]


@trial(40, 200)
def shared_trend_is_no_finding(case):
    time = np.linspace(0, case.random.uniform(1.5, 8), case.n)
    case.x = 50 + time + case.normal()
    table = _table(case, 20 + time + case.normal(), week=np.arange(case.n))
    clocks = (table, table.assign(week=case.dates()), table.drop(columns="week"))
    found = _results(clocks[case.random.integers(3)])
    doubted = found["trend"] and found["trend"]["verdict"] != "confirmed"
    return bool(doubted) or not found["answer"]["effects"][0]["clear"]


@trial(48, 200)
def seasons_are_taken_out_if_there_are_any(case):
    size, month = case.random.choice([0, 3]), np.arange(case.n)
    y = 50 + month / 20 + size * np.sin(month * np.pi / 6) + case.normal()
    table = pd.DataFrame({"x": pd.date_range("2001-01", periods=case.n, freq="MS"), "y": y})
    return (len(_answer(table)["terms"]) > 1) == (size > 0)


@trial(60, 200)
def groups_undo_only_a_false_slope(case):
    group, real = case.random.integers(3, size=case.n), case.random.random() < 0.5
    case.x = 20 + case.random.uniform(1, 3) * group + case.normal()
    level = case.random.choice([np.minimum(case.x, 21.5), case.x]) if real else group
    y = 2 * level + case.normal()
    answer = _answer(_table(case, 20 + y, group=np.array(list("abc"))[group]))
    return answer["effects"][0]["clear"] == real and ("group" in answer["terms"]) != real


@trial(60, 200)
def groups_reveal_only_a_true_slope(case):
    group, slope = case.groups(4), case.random.choice([0, 0.6])
    y = 50 + 15 * (group == "a") + 8 * (group == "b") + slope * case.z + case.normal()
    return _clear(_table(case, y, group=group)) == (slope > 0)


@trial(60, 200)
def opposite_slopes_are_told(case):
    group = case.groups(2)
    y = 50 + np.where(group == "a", 1, -1) * case.z + case.normal()
    return bool(_answer(_table(case, y, group=group))["interactions"])


@trial(60, 200)
def idle_columns_are_not_listed(case):
    site = np.arange(case.n) // 5
    noise, other, options = (
        (case.normal(), case.normal(), {"by": "group"}),
        (case.autoregressive(0.8), case.autoregressive(0.8), {"time": "t"}),
        (case.normal()[site] + case.normal(), case.normal()[site], {"cluster": "site"}),
    )[case.random.integers(3)]
    table = case.table(noise, other=other, group=case.groups(6), site=site, t=np.arange(case.n))
    if case.random.random() < 0.3:
        table["y"] = _chances(case, case.z + noise)
    found = _results(table, **options)
    listed = {one["column"] for one in found["omitted"] if one["matters"]} - {"site", "t"}
    return not listed and not any(g["slopes_differ"] or g["reversal"] for g in found["groups"])


@trial(60)
def causes_are_listed_and_disguises_are_not(case):
    cause = case.normal()
    table = case.table(case.normal() + cause, cause=cause)
    y, other = table["y"], case.random.lognormal(0, 0.3, case.n)
    disguised = (
        {"a": y.shift(1), "b": y.shift(-2)},
        {"a": y * other / 3, "b": y - y * other / 3},
        {"a": y * other, "b": other},
        {"a": y.where(other < 1, y * other)},
    )[case.random.integers(4)]
    listed = _results(table.assign(**disguised))["omitted"]
    return {one["column"] for one in listed if one["matters"] and one["gain"] < 0.99} == {"cause"}


@trial(60, 200)
def confounder_is_named_if_it_is_one(case):
    age, real = case.normal(), case.random.random() < 0.5
    case.x = 20 + age + case.normal()
    y = 20 + 2 * age + real * case.x + case.normal()
    return ("held fixed too" in " ".join(_results(_table(case, y, age=age))["summary"])) != real


@trial(40, 200)
def family_suits_the_response(case):
    random, z = case.random, case.z.clip(-2.5, 2.5)
    family, y = (
        ("gaussian", np.clip(np.round(2 + 0.5 * z + 0.8 * case.normal()), 0, 4)),
        ("gaussian", _curve(case, 1, 3) + case.normal()),
        ("poisson", random.poisson(np.exp(0.5 + 0.5 * z))),
        ("gamma", np.exp(5 + 0.7 * z + 0.5 * case.normal())),
    )[random.integers(4)]
    return _answer(_table(case, y))["family"] == family


@trial(60, 200)
def curve_or_product_is_no_interaction(case):
    z, kind = case.z.clip(-2.5, 2.5), case.random.integers(3)
    other = (z + case.normal(), case.normal(), case.normal())[kind]
    y = (
        20 + z**2 + case.normal(),
        np.exp(3 + 0.6 * z + 0.6 * other + 0.2 * case.normal()),
        50 + 5 * z + 5 * other + 0.4 * z * other + case.normal(),  # too slight to tell of
    )[kind]
    return not _answer(_table(case, y, w=other).assign(x=z), x=["x", "w"])["interactions"]


@trial(60, 200)
def whole_amounts_are_no_groups(case):
    random = case.random
    age = random.choice([random.integers(20, 45, case.n), random.poisson(12, case.n)])
    pull = random.choice([age / age.std(), np.sin(age / age.std() * 1.5), 1.0 * (age > age.mean())])
    case.x = case.x + random.choice([0, 1]) * case.x.std() * age / age.std()
    table = case.table(case.normal() + 1.5 * pull, age=age)
    found = _analysed(table, x=["x", "age"][: random.integers(1, 3)]).findings
    return found.base is found.typed


@trial(30, 200)
def related_amount_is_no_size(case):
    random = case.random
    other = np.exp(4 + random.uniform(0.1, 0.8) * (0.5 * case.z + case.normal()))
    mean = random.choice([5, 50, 500]) * (other / other.mean()) ** random.choice([0, 0.3, 2])
    y = random.poisson(mean * np.exp(0.3 * case.z.clip(-3, 3)))
    table = _table(case, y, **{str(random.choice(["m", "size"])): other.round(random.integers(2))})
    found = _analysed(table).findings
    return found.base is found.typed and found.answer.focus.clear


@trial(30, 200)
def trials_are_found(case):
    trials = case.random.integers(3, case.random.choice([12, 60]), case.n)
    y = case.random.binomial(trials, 1 / (1 + np.exp(-case.z - case.random.uniform(0, 1))))
    return _answer(_table(case, y, m=trials))["trials"] == "m"


@trial(60, 200)
def plain_flag_marks_no_duration(case):
    random, flag = case.random, case.random.random(case.n) < 0.4
    y = np.exp(3 + 0.4 * case.z.clip(-3, 3) - random.choice([0, 0.5]) * flag + 0.8 * case.normal())
    name, other = (
        ("spend", "churned"),
        ("spend", "status"),
        ("days", "member"),
        ("time", "member"),
        ("score", "done"),
    )[random.integers(5)]
    table = pd.DataFrame({"x": case.x, name: np.ceil(y), other: flag * 1})
    found = _analysed(table, y=name).findings
    return found.answer.data.sampling.event is None and all(
        type(one).__name__ != "Doubt" for one in found.seen
    )


@trial(200)
def common_end_marks_durations(case):
    """The flag's name says nothing."""
    random = case.random
    start, true = random.integers(0, 300, case.n), np.ceil(random.exponential(200, case.n))
    limit = 365 - start if random.random() < 0.5 else random.choice([180, 365], case.n)
    table = _table(case, np.minimum(true, limit), k=1 * (true < limit))
    table["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(start, "D")
    return _answer(table)["event"] == "k == 1"


@trial(12, 24)
def counted_rows_are_told_from_cases(case):
    random, counted, place = case.random, case.random.random() < 0.5, np.arange(case.n)
    table = pd.DataFrame({"x": place // 2 % 2, "g": np.array(list("abcdef"))[place // 4]})
    table["y"] = np.where(place % 2 if counted else random.random(case.n) < 0.5, "yes", "no")
    table[str(random.choice(["k", "n"]))] = random.integers(5, 90, case.n)
    return bool(_answer(table)["count"]) == counted


@trial(200)
def only_survey_weights_are_pointed_out(case):
    rare, survey = case.random.random(case.n) < 0.5, case.random.random() < 0.5
    y = 20 + np.where(rare, 2, -0.5) * case.z + case.normal()
    weight = np.where(rare, 1, 20) if survey else np.where(rare, 55, 90)
    table = _table(case, y, weight=weight * case.random.uniform(0.9, 1.1, case.n))
    return ("--weight" in " ".join(_results(table)["summary"])) == survey


@trial(40, 200)
def sorted_groups_are_no_step(case):
    after = np.arange(case.n) >= case.n // 2
    table = pd.DataFrame({"x": np.where(after, "b", "a"), "g": case.groups(3)})
    table["y"] = 20 + 1.5 * after + (table["g"] == "c") * case.random.choice([0, 2]) + case.normal()
    keys = (["x"], ["x", "y"], ["x", "g"])[case.random.integers(3)]
    return _no_design(table.sort_values(keys, kind="stable"))


@trial(400)
def outer_clusters_are_taken(case):
    """Pupils in classes in schools, with a treatment by school."""
    room = np.arange(case.n) // 5
    school = room // 4
    y = 50 + 0.7 * case.normal()[school] + 0.7 * case.normal()[room] + case.normal()
    table = pd.DataFrame({"x": school % 2, "y": y, "room": room + 1, "school": school + 1})
    return _answer(table)["cluster"] == "school"


@trial(120)
def matched_sets_are_found(case):
    match = np.arange(case.n) // 3
    hit = np.arange(case.n) % 3 == 0
    case.x = 20 + 3 * case.normal()[match] + case.normal() + hit
    return _clear(_table(case, hit, k=match + 1))


@trial(200)
def panel_keeps_a_true_slope(case):
    unit, period = np.arange(case.n) // 10, np.arange(case.n) % 10
    with_time = case.random.random() < 0.5
    case.x = 3 * case.normal()[unit] + (
        period + 0.1 * case.normal() if with_time else case.normal()
    )
    y = 50 + 3 * case.normal()[unit] + 0.5 * case.x + case.normal()
    clock = {"year": 2000 + period} if case.random.random() < 0.5 else {"visit": 1 + period}
    return _clear(_table(case, y, k=unit + 1, **clock))


@trial(200)
def slow_drift_does_not_undo_a_link(case):
    """Many rows to a day, or a predictor that is itself a clock."""
    day = np.arange(case.n) // case.random.choice([1, 10])
    case.x = 50 + (day if day[1] else day / 10 + 2 * case.normal())
    table = _table(case, 20 + case.z + day / day.max() + case.normal(), date=case.dates()[day])
    return "trend" not in _results(table)["summary"][0]


@trial(200)
def wandering_errors_are_not_skewed(case):
    table = case.table(case.autoregressive(0.95), date=case.dates())
    return _results(table)["checks"]["normality"]["status"] != "warn"


@trial(200)
def skewed_clusters_are_found(case):
    site = np.arange(case.n) // 8
    case.x = 20 + case.normal()[site] + 0.7 * case.normal()
    y = 20 + np.exp(0.8 * case.normal()[site] + 1.2 * case.normal())
    return _answer(_table(case, y, site=site + 1))["cluster"] == "site"


@trial(200)
def bands_of_a_curve_are_no_clusters(case):
    band = np.array(list("abcdefghijklmnopqrst"))[np.argsort(np.argsort(case.x)) * 20 // case.n]
    return not _answer(_table(case, 20 + case.z**2 + case.normal(), band=band))["cluster"]


@trial(400)
def ages_of_people_seen_often_are_no_codes(case):
    person = np.arange(case.n) // 10
    age = case.random.permutation(30 + np.arange(case.n // 10) // 2)[person]
    table = case.table(case.normal() + 2 * case.normal()[person], age=age, person=person + 1)
    return not _analysed(table, x=["x", "age"]).findings.data.predictors[1].categorical


@trial(60)
def part_of_a_count_is_no_size(case):
    y = case.random.poisson(np.exp(3 + 0.3 * case.z.clip(-3, 3) + 0.4 * case.normal()))
    return _no_design(_table(case, y, part=case.random.binomial(y, 0.55) + (y > 0) * (y < 9)))


@trial(1_000)
def slight_curve_that_is_all_there_is_gets_found(case):
    return _answer(_table(case, 20 + case.bend(0.16) + case.normal()))["terms"] != ["x"]


@trial(14)
def sharp_curve_in_a_second_predictor_is_followed(case):
    other = case.normal()
    table = _table(case, 20 + other + 3 * case.bend(1) + case.normal(), w=other)
    return "x" not in _answer(table, x=["w", "x"])["terms"]


@trial(30, 200)
def line_gets_no_curve(case):
    serial = case.random.random() < 0.5
    noise = case.autoregressive(0.8) if serial else case.funnel(6)
    case.x = np.sort(case.x) if serial else case.x
    found = _results(case.table(noise, date=case.dates()))
    return found["checks"]["linearity"]["status"] != "warn" and found["answer"]["terms"] == ["x"]


@trial(200)
def reversal_needs_most_groups(case):
    """One of three groups runs clearly the pooled way."""
    group = case.random.integers(3, size=case.n)
    inside = case.normal()
    case.x = 20 + 3 * group + inside
    y = 20 + 6 * group + np.where(group == 0, 0.7, -1.5) * inside + case.normal()
    found = _results(_table(case, y, g=np.array(list("abc"))[group]))
    return not any(one["reversal"] for one in found["groups"])


@trial(100, 400)
def drivers_are_told_from_idle_columns(case):
    random, n = case.random, case.n
    noise = random.choice(["normal", "uneven", "heavy", "outcomes", "counts", "amounts"])
    found = random.choice(
        [
            lambda: planted.trial(random, n, noise, 8),
            lambda: planted.nothing(random, n, noise, 8),
            lambda: planted.in_groups(random, n, n // 15, random.random() < 0.5),
            lambda: planted.in_time(random, n, 0.8),
        ]
    )()
    return not found["false"] and found.get("found", 1) == 1


@trial(8, 60)
def size_is_taken_only_for_counts_that_grow_with_it(case):
    random, size = case.random, np.exp(6 + 0.8 * case.normal()).round()
    rate = np.exp(0.4 * case.z.clip(-3, 3))
    name, real, y = (
        ("exposure", True, random.poisson(size / 20 * rate * random.exponential(1, case.n))),
        ("m", True, random.poisson(size / 20 * rate)),
        ("m", False, (size * rate * np.exp(0.15 * case.normal())).round()),  # a second outcome
        ("customers", False, (90 * size * rate * np.exp(0.3 * case.normal())).round()),  # takings
        ("n", False, random.poisson(60 * rate * random.gamma(3, 1 / 3, case.n))),
    )[random.integers(5)]
    table = _table(case, y, w=case.normal(), **{name: size})
    return (_answer(table, x=["x"] * random.integers(2))["exposure"] == name) == real


@trial(60, 200)
def flag_of_another_kind_marks_no_duration(case):
    random, start = case.random, case.random.integers(0, 300, case.n)
    wait, level = np.ceil(random.exponential(30, case.n)), (60 + 10 * case.normal()).round()
    name, y, other, flag = (
        ("y", wait, "status", random.random(case.n) < 0.4),
        ("days", level, "done", random.random(case.n) < 0.4),
        ("score", np.minimum(level, 68), "k", level >= 68),  # full marks
        ("time", wait, "k", wait + start == (wait + start).max()),
        ("time", wait, "k", wait + start > 220),
        ("time", np.minimum(wait, 90), "k", (wait > 25) & (wait < 99)),
    )[random.integers(6)]
    table = pd.DataFrame({"x": case.x + y / y.std() * case.x.std(), name: y, other: flag * 1})
    table["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(start, "D")
    found = _analysed(table, y=name).findings
    return found.answer.data.sampling.event is None and found.answer.focus.clear


@trial(60, 200)
def status_is_not_read_the_wrong_way_round(case):
    random = case.random
    true = random.exponential(100 * np.exp(0.7 * case.z.clip(-3, 3)))
    limit = random.exponential(random.choice([100, 300]), case.n)
    ended = random.integers(2)
    status = np.where(true < limit, ended, 1 - ended)
    table = pd.DataFrame({"x": case.x, "time": np.ceil(np.minimum(true, limit)), "status": status})
    event = _answer(table, y="time")["event"]
    return {None: 0.5, f"status == {ended}": 1}.get(event, 0)


@trial(200, 2_000)
def interaction_of_later_predictors_is_told_if_it_is_large(case):
    a, b, size = case.normal(), case.normal(), 0.6 if case.n < 1_000 else 0.09
    table = case.table(case.normal() + size * a * b, a=a, b=b)
    return bool(_answer(table, x=["x", "a", "b"])["interactions"]) == (size > 0.5)


@trial(200)
def numbered_clusters_with_the_first_half_treated(case):
    site = np.arange(case.n) // 10
    y = 20 + 0.3 * case.normal()[site] + case.normal()
    return _answer(pd.DataFrame({"x": site >= 10, "y": y, "k": site + 1}))["cluster"] == "k"


@trial(200)
def scattered_clusters_with_every_other_treated(case):
    site = case.random.integers(20, size=case.n)
    y = 20 + 0.3 * case.normal()[site] + case.normal()
    return _answer(pd.DataFrame({"x": site % 2, "y": y, "k": site + 1}))["cluster"] == "k"


@trial(200)
def lettered_clusters_may_rise_with_the_alphabet(case):
    site = case.random.integers(20, size=case.n)
    case.x = 20 + case.normal()[site] + case.normal()
    table = _table(case, 20 + site / 5 + case.normal(), site=[f"S{code:02}" for code in site])
    return _answer(table)["cluster"] == "site"


@trial(200)
def slope_that_is_only_between_units_is_not_claimed(case):
    """Beside a predictor that never changes within them."""
    unit = np.arange(case.n) // 5
    level = case.normal()[unit]
    case.x = 20 + 2 * level + case.normal()
    table = _table(case, 20 + 2 * level + case.normal(), w=case.normal()[unit], unit=unit + 1)
    return not _clear(table.sample(frac=1, random_state=0), x=["x", "w"])


@trial(200)
def nothing_fades_that_was_never_there(case):
    group = case.groups(4)
    y = 50 + 15 * (group == "a") + 8 * (group == "b") + case.normal()
    return "group" not in _answer(_table(case, y, group=group))["terms"]


@trial(2_000)
def amounts_in_a_large_table_get_no_needless_curve(case):
    mean, draw = amounts(case)
    return _answer(_table(case, draw(mean)))["terms"] == ["x"]


@trial(24)
def idle_factors_do_not_interact(case):
    place = np.arange(case.n)
    table = pd.DataFrame({"x": place % 2 > 0, "g": place // 2 % 2 > 0, "y": 20 + case.normal()})
    return not _answer(table, x=["x", "g"])["interactions"]


@trial(12)
def unrelated_column_named_like_a_size_is_none(case):
    y = case.random.poisson(5, case.n)
    return _no_design(_table(case, y, n=np.exp(3 + 0.35 * case.normal()).round()))


@trial(400)
def people_are_the_units_and_not_their_ages(case):
    person = np.arange(case.n) // 4
    age = case.random.integers(30, 42, case.n)[person]
    y = 50 + 2 * case.normal()[age] + 2 * case.normal()[person] + case.normal()
    table = pd.DataFrame({"x": person % 2, "y": y, "person": person + 1, "age": age})
    return _answer(table)["cluster"] == "person"


@trial(100)
def slope_between_series_is_kept(case):
    """The predictor hardly moves within them, so comparing there would show nothing."""
    unit, period = np.arange(case.n) // 5, np.arange(case.n) % 5
    case.x = 20 + 3 * case.normal()[unit] + case.random.uniform(0.2, 0.9) * case.normal()
    y = 50 + 0.25 * case.x + 0.7 * case.normal()[unit] + case.normal()
    return _clear(_table(case, y, k=unit + 1, year=2000 + period))


@trial(200)
def reversal_in_many_small_groups_is_found(case):
    group, inside = np.arange(case.n) // 20, case.normal()
    case.x = 20 + group + inside
    y = 20 + 2 * group - 0.3 * inside + case.normal()
    found = _results(_table(case, y, g=np.array(list("abcdefghij"))[group]), by="g")
    return found["groups"][0]["reversal"]


@trial(200)
def groups_are_added_only_if_a_clear_slope_all_but_goes(case):
    group = case.random.integers(3, size=case.n)
    case.x = 20 + 2 * group + case.normal()
    y = 20 + 2 * group + 0.45 * case.x + 0.5 * case.normal()
    return "g" not in _answer(_table(case, y, g=np.array(list("abc"))[group]))["terms"]


@trial(300)
def order_shows_through_wild_tails(case):
    y = 0.8 * case.z.clip(-2, 2) + case.random.standard_cauchy(case.n)
    return "goes with" in _results(_table(case, y))["summary"][0]


@trial(40)
def half_a_level_is_no_odd_cluster(case):
    level = np.where(np.arange(case.n) < 8, "z", case.groups(2))
    table = case.table(case.normal() + 9 * (np.arange(case.n) < 4), level=level)
    return len(_odd_rows(table, x=["x", "level"])) < 4


@trial(40, 200)
def power_law_is_followed_in_logs(case):
    case.x = case.random.lognormal(3, 1, case.n)
    y = case.x ** case.random.choice([0.6, 1.5]) * np.exp(0.1 * case.normal())
    answer = _answer(_table(case, y))
    return (answer["family"], answer["terms"]) == ("gamma", ["log(x)"])
