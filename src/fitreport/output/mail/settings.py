"""The mail server and the sender, from the FITREPORT_SMTP_ variables."""

import ipaddress
import math
import os
from dataclasses import dataclass, field

from fitreport.errors import InputError
from fitreport.limits import MAX_MESSAGE_MEGABYTES
from fitreport.output.mail.addresses import NOBODY, Address

PREFIX = "FITREPORT_SMTP_"
_PORTS = {"starttls": 587, "tls": 465, "none": 25}


@dataclass(frozen=True)
class Server:
    host: str  # empty if none is set
    port: int
    security: str
    user: str
    password: str = field(repr=False)
    token_command: str = field(repr=False)
    sender: Address
    timeout: float
    retries: int
    most_bytes: int

    @classmethod
    def from_environment(cls) -> "Server":
        host, user = _setting("HOST"), _setting("USER")
        password = os.environ.get(f"{PREFIX}PASSWORD", "")
        token_command, from_ = _setting("TOKEN_COMMAND"), sender() or NOBODY
        security = _setting("SECURITY").lower() or "starttls"
        if security not in _PORTS:
            raise InputError(f"{PREFIX}SECURITY takes starttls, tls or none, not '{security}'.")
        # The value is not shown, since a URL may have the password in it.
        if not _is_host(host):
            raise InputError(
                f"{PREFIX}HOST takes only a host's name, as in smtp.example.com. The port and the "
                f"login go in {PREFIX}PORT, _USER and _PASSWORD."
            )
        if host and bool(user) != bool(password or token_command):
            raise InputError(
                f"To log in, set both {PREFIX}USER and {PREFIX}PASSWORD or _TOKEN_COMMAND."
            )
        if token_command and not user.isascii():
            raise InputError(f"With a token, {PREFIX}USER takes the mailbox's address in ASCII.")
        if host and user and security == "none" and not _is_this_machine(host):
            raise InputError(
                f"With {PREFIX}SECURITY=none the login would cross the network unencrypted. "
                "Use starttls or tls, or send without a login."
            )
        if host and user and from_.mailbox == NOBODY.mailbox:
            raise InputError(
                f"Set {PREFIX}FROM to an address that this login may send from. Mail from "
                f"{NOBODY.mailbox} would be refused or taken for spam."
            )
        return cls(
            host,
            int(_number("PORT", _PORTS[security], 1, 65_535)),
            security,
            user,
            password,
            token_command,
            from_,
            timeout=_number("TIMEOUT", 30, 0.1, 3_600),
            retries=int(_number("RETRIES", 3, 0, 10)),
            most_bytes=int(_number("MAX_MB", MAX_MESSAGE_MEGABYTES, 0.001, 1_000) * 10**6),
        )


def sender() -> Address | None:
    if given := _setting("FROM"):
        return Address.of(given, f"{PREFIX}FROM")
    try:
        return Address.of(_setting("USER"))
    except InputError:
        return None


def _setting(name: str) -> str:
    return os.environ.get(PREFIX + name, "").strip()


def _number(name: str, default: float, least: float, most: float) -> float:
    try:
        value = float(_setting(name) or default)
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise InputError(
            f"{PREFIX}{name} takes a number from {least} to {most}, not '{_setting(name)}'."
        )
    return value


def _is_host(host: str) -> bool:
    try:
        if ":" in host:
            ipaddress.IPv6Address(host)
        else:
            host.encode("idna")
    except ValueError:
        return False
    return not set(host) & set("/@ ")


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
