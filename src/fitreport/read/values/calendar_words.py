"""Months and weekdays, in English, German, French, Spanish, Italian, Dutch and Portuguese.

Scandinavian months are here too: most read as German ones, and the rest would lose their rows.
"""

_MONTHS = (
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz maerz mrz mars marzo maart mrt março marts",
    "april avril abril aprile",
    "may mai mayo maggio mei maio maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus augusti",
    "september septembre septiembre settembre setembro setiembre",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro desember",
)
_WEEKDAYS = (
    "monday montag lundi lunes lunedì maandag segunda",
    "tuesday dienstag mardi martes martedì dinsdag terça",
    "wednesday weds mittwoch mercredi miércoles mercoledì woensdag quarta",
    "thursday donnerstag jeudi jueves giovedì donderdag quinta",
    "friday freitag vendredi viernes venerdì vrijdag sexta",
    "saturday samstag sonnabend samedi sábado sabato zaterdag",
    "sunday sonntag dimanche domingo domenica zondag",
)


def _by_beginning(names: tuple[str, ...]) -> dict[str, int]:
    """Each name's number, also under every abbreviation that fits no other number."""
    numbers: dict[str, set[int]] = {}
    for number, spellings in enumerate(names, 1):
        for name in spellings.split():
            for length in range(3, len(name) + 1):
                numbers.setdefault(name[:length], set()).add(number)
    return {name: found.pop() for name, found in numbers.items() if len(found) == 1}


MONTHS = _by_beginning(_MONTHS)
WEEKDAYS = _by_beginning(_WEEKDAYS) | {
    name: number
    for short in ("mo tu we th fr sa su", "mo di mi do fr sa so")
    for number, name in enumerate(short.split(), 1)
}
