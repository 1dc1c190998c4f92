"""Click options derived from Spec, and help that shows them in groups."""

from typing import Any

import click

from fitreport.spec import OPTIONS, Spec, flag

_TYPES = {"integer": click.INT, "number": click.FLOAT}


def spec_options() -> list[click.Parameter]:
    options: list[click.Parameter] = []
    for key, option in OPTIONS.items():
        default = getattr(Spec, key)
        text = option.help + " Repeatable." * (option.kind == "texts" and not default)
        if default:
            text += f" Default: {','.join(default) if isinstance(default, tuple) else default}."
        settings: dict[str, Any] = {"is_flag": True}
        if option.kind != "flag":
            kind = _TYPES.get(option.kind, click.STRING)
            settings = {"type": kind, "metavar": option.metavar, "multiple": option.kind == "texts"}
        names = dict.fromkeys(filter(None, (option.short, flag(key))))
        options.append(click.Option([*names, key], help=text, **settings))
    return options


def spec_from(values: dict[str, Any]) -> Spec:
    return Spec.of({key: value for key, value in values.items() if value != ()})


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                option = OPTIONS.get(parameter.name or "")
                groups.setdefault(option.group if option else "Other", []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=26)
