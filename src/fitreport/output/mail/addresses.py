"""Addresses as users type them, held to a form that cannot break out of a header or a command."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from fitreport.errors import InputError

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_MAILBOX = re.compile(rf"{_ATOM}(\.{_ATOM})*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*")
_NAMED = re.compile(r"([^<>@]{0,100})<([^<>]*)>")
_LONGEST_MAILBOX = 254  # RFC 5321's 256, less the angle brackets


@dataclass(frozen=True)
class Address:
    mailbox: str
    name: str = ""

    @classmethod
    def of(cls, text: str, setting: str = "--email") -> "Address":
        """From "team@example.com" or "Sales team <team@example.com>"."""
        named = _NAMED.fullmatch(text.strip())
        name, mailbox = named.groups() if named else ("", text.strip())
        if (
            _MAILBOX.fullmatch(mailbox)
            and len(mailbox) <= _LONGEST_MAILBOX
            and text.isprintable()
            and "=?" not in text  # mail software would decode what follows
        ):
            return cls(mailbox, name.strip().strip('"'))
        hint = ""
        if text.count("@") > 1:
            hint = " Give each address separately."
        elif not mailbox.isascii():
            hint = " Use its ASCII form; that of an accented domain starts with xn--."
        raise InputError(
            f"{setting} takes an email address, as in team@example.com, not {text!r}.{hint}"
        )


NOBODY = Address("fitreport@localhost")  # the sender where none is set


def recipients(texts: Iterable[str], setting: str = "--email") -> tuple[Address, ...]:
    """Each address once, in the order given."""
    found: dict[str, Address] = {}
    for text in texts:
        address = Address.of(text, setting)
        found.setdefault(address.mailbox.lower(), address)
    return tuple(found.values())
