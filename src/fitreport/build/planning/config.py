"""Reading the TOML file, and finding all that is wrong with it before any work starts."""

import os
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from fitreport.build.planning.claims import Claims
from fitreport.build.planning.plan import Config, Plan
from fitreport.errors import InputError, did_you_mean
from fitreport.output.file_names import default_name
from fitreport.output.mail.addresses import recipients
from fitreport.read.sources.locations import Locations
from fitreport.spec import OPTIONS, Spec

_BUILD_KEYS = ("data", "stack", "each", "email_when", "notify", "max_age")
_KEYS = (*OPTIONS, *_BUILD_KEYS)
_TABLES = ("defaults", "report")
_AGE = re.compile(r"(\d+(?:\.\d+)?) *([a-z]*)")
_SECONDS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400, "week": 604_800}

Keys = dict[str, Any]


def read_config(file: str | os.PathLike[str]) -> Config:
    path = Path(os.path.realpath(Path(file).parent), Path(file).name)
    defaults, reports = _tables(_parsed(Path(file)), path.name)
    places = [
        f"[[report]] {number}" + (f" ({keys['name']!r})" if "name" in keys else "")
        for number, keys in enumerate(reports, 1)
    ]
    problems = _unknown_keys("[defaults]", defaults)
    shared = Spec()
    try:
        shared = _spec(defaults, path.parent)
    except InputError as error:
        problems.append(f"[defaults]: {error}")
    plans = {}
    for place, keys in zip(places, reports, strict=True):
        problems += _unknown_keys(place, keys)
        try:
            plans[place] = _plan(defaults | keys, path.parent)
        except InputError as error:
            if f"[defaults]: {error}" not in problems:
                problems.append(f"{place}: {error}")
    outputs = {plan.output for plan in plans.values()}
    agreed = len(outputs) == 1 and "output" not in defaults
    home = outputs.pop() if agreed else Path(shared.output)
    config = Config(path, home, shared.templates, tuple(plans.values()))
    claims = Claims(config, config.plans)
    for place, plan in plans.items():
        try:
            claims.add(plan)
        except InputError as error:
            problems.append(f"{place}: {error}")
    if problems:
        raise InputError(
            "\n  ".join([f"'{file}' cannot be used, so nothing was built.", *problems])
        )
    return config


def _parsed(path: Path) -> Keys:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check its name.") from None
    except UnicodeDecodeError:
        raise InputError(f"'{path}' is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        hint = " Put a path with backslashes in single quotes." * ("\\" in str(error))
        raise InputError(f"'{path}' is not valid TOML: {error}.{hint}") from None


def _tables(document: Keys, file_name: str) -> tuple[Keys, list[Keys]]:
    for key in document:
        if key not in _TABLES:
            hint = " Put it under [defaults]." if key in _KEYS else did_you_mean(key, _TABLES)
            raise InputError(
                f"'{file_name}' holds only [defaults] and [[report]] tables, not '{key}'.{hint}"
            )
    defaults, reports = document.get("defaults", {}), document.get("report")
    if not isinstance(defaults, dict):
        raise InputError(f"In '{file_name}', write [defaults] once, in single brackets.")
    if not (reports and isinstance(reports, list) and all(isinstance(r, dict) for r in reports)):
        raise InputError(
            f"'{file_name}' lists no reports. Start each with [[report]], in double brackets."
        )
    return defaults, reports


def _unknown_keys(place: str, keys: Keys) -> list[str]:
    def hint(key: str) -> str:
        if re.search("smtp|password", key, re.IGNORECASE):
            return " Mail settings go in the FITREPORT_SMTP_ environment variables."
        return did_you_mean(key, _KEYS)

    return [f"{place}: There is no key '{key}'.{hint(key)}" for key in keys if key not in _KEYS]


def _spec(keys: Keys, base: Path) -> Spec:
    spec = Spec.of({key: value for key, value in keys.items() if key in OPTIONS})
    paths: Keys = {
        key: os.path.realpath(_path(key, value, base))
        for key, option in OPTIONS.items()
        if option.kind == "path" and (value := getattr(spec, key)) is not None
    }
    if paths.get("templates") == paths["output"]:
        raise InputError("Reports would replace the templates. Give 'output' a folder of its own.")
    return replace(spec, **paths)


def _path(key: str, text: str, base: Path) -> Path:
    if "\0" in text:
        raise InputError(f"'{key}' takes a path, not {text!r}.")
    return base / os.path.expanduser(text)  # noqa: PTH111  (Path's raises on an unknown user)


def _plan(keys: Keys, base: Path) -> Plan:
    spec, each, when = _spec(keys, base), keys.get("each"), keys.get("email_when", "always")
    data, pattern = _data(keys.get("data"), keys.get("stack"), base)
    if each is not None and not (each and isinstance(each, str)):
        raise InputError(f"'each' takes the name of one column, not {each!r}.")
    if when not in ("always", "changed"):
        raise InputError(f"'email_when' takes 'always' or 'changed', not {when!r}.")
    if spec.eml is not None and (pattern or each):
        raise InputError("'eml' names one file, so it cannot go with 'each' or a glob. Remove it.")
    notify = keys.get("notify", [])
    plan = Plan(
        "",
        data,
        spec if pattern or spec.name else replace(spec, name=default_name(data.name(spec.table))),
        pattern,
        each,
        email=recipients(spec.email, "'email'"),
        email_when=when,
        notify=recipients(map(str, notify if isinstance(notify, list) else [notify]), "'notify'"),
        max_age=_seconds(keys["max_age"]) if "max_age" in keys else None,
    )
    return replace(plan, origin=plan.name)


def _data(given: object, stack: object, base: Path) -> tuple[Locations, str]:
    """With the glob as it may be shown, if each of its files is to have a report."""
    texts: list[Any] = given if isinstance(given, list) else [given]
    if not texts or not all(isinstance(text, str) and text not in ("", "-") for text in texts):
        raise InputError(
            "'data' must name a file, a glob, a folder or a URL, as in data = \"sales.csv\"."
        )
    if not isinstance(stack, bool | None):
        raise InputError(f"'stack' takes true or false, not {stack!r}.")
    data = Locations.of(texts, base)
    if len(texts) == 1 and data.all[0].pattern and not stack:
        return data, data.all[0].shown
    if stack is False and data.is_stacked:
        raise InputError("A list or a folder is stacked. For a report on each file, give a glob.")
    return data, ""


def _seconds(age: object) -> float:
    if (match := _AGE.fullmatch(str(age).strip().lower())) and float(match[1]) > 0:
        for unit, seconds in _SECONDS.items():
            if (match[2] or "day") in (unit[0], unit, f"{unit}s"):
                return float(match[1]) * seconds
    raise InputError(f"'max_age' takes a length of time, as in '36h' or '7 days', not {age!r}.")
