"""MIME. A letter is a whole message but for its addresses, so a build can store it without them."""

import datetime
import email.policy
import hashlib
import re
from collections.abc import Sequence
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, localtime

from fitreport.output.mail.addresses import NOBODY, Address

# Headers stay as they are folded here: folding encoded words again can gain or lose spaces.
POLICY = email.policy.SMTP.clone(cte_type="7bit", refold_source="none")
_LONGEST_SUBJECT = 250


def plain_letter(subject: str, text: str, date: datetime.datetime) -> EmailMessage:
    letter = EmailMessage(POLICY)
    letter.set_raw("Subject", _encoded(one_line(subject, _LONGEST_SUBJECT)))
    letter["Date"] = format_datetime(date)
    letter["Auto-Submitted"] = "auto-generated"  # RFC 3834: no out-of-office replies
    letter.set_content(encodable(text), cte="quoted-printable")
    return letter


def addressed(letter: bytes, sender: Address | None, to: Sequence[Address]) -> bytes:
    """The message to send now, though its letter may have waited for days."""
    date = f"Date: {format_datetime(localtime())}\r\n".encode()
    return _addresses(letter, sender or NOBODY, to) + date + _without(b"Date", letter)


def draft(letter: bytes, sender: Address | None, to: Sequence[Address]) -> bytes:
    """The message for a person to send. Without a sender, their mail client fills in its own."""
    return b"X-Unsent: 1\r\n" + _addresses(letter, sender, to) + _without(b"Auto-Submitted", letter)


def _addresses(letter: bytes, sender: Address | None, to: Sequence[Address]) -> bytes:
    """With an ID that follows from the content, so that a repeat can be recognised."""
    headers = f"From: {_shown(sender)}\r\n" if sender else ""
    if to:
        headers += "To: " + ",\r\n ".join(map(_shown, to)) + "\r\n"
    unique = hashlib.sha256(headers.encode() + letter).hexdigest()[:32]
    domain = (sender or NOBODY).mailbox.rpartition("@")[2]
    return f"{headers}Message-ID: <{unique}@{domain}>\r\n".encode()


def _without(header: bytes, letter: bytes) -> bytes:
    """Every letter has this header, on one line, so the first match is not in the body."""
    return re.sub(rb"(?m)^%b: .*\n" % header, b"", letter, count=1)


def one_line(text: str, most: int) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def encodable(text: str) -> str:
    """An argument or a file name that was not valid UTF-8 holds lone surrogates."""
    return text.encode(errors="replace").decode()


def _encoded(subject: str) -> str:
    # Text that only looks like an encoded word is encoded too, or a client would decode it.
    plain = subject.isascii() and "=?" not in subject and len(subject) <= 69
    return subject if plain else Header(subject, "utf-8", header_name="Subject").encode()


def _shown(address: Address) -> str:
    return formataddr((address.name, address.mailbox))
