"""One connection to the mail server, which carries one message.

smtplib's sendmail cannot wait longer for its last reply, nor say whether the message had gone.
"""

import contextlib
import re
import smtplib
import ssl
from collections.abc import Sequence
from dataclasses import replace

from fitreport.output.mail.login import Login
from fitreport.output.mail.refusals import (
    UNCONFIRMED,
    Refusal,
    answered,
    explained,
    sender_refused,
    too_large,
)
from fitreport.output.mail.settings import Server

_FINAL_REPLY_SECONDS = 600  # RFC 5321, 4.5.3.2.6: the server may scan the message first


def hand_over(
    server: Server, login: Login, message: bytes, mailboxes: Sequence[str]
) -> dict[str, Refusal]:
    """Why each mailbox that did not get the message was missed."""
    refused: dict[str, Refusal] = {}
    with contextlib.ExitStack() as stack:
        try:
            smtp = _connect(server, stack)
            login.on(smtp)
        except OSError as error:  # which smtplib's and ssl's errors all are
            return dict.fromkeys(mailboxes, replace(explained(error, server), of_all_mail=True))
        try:
            of_the_rest = _transact(smtp, server, message, mailboxes, refused)
        except OSError as error:
            of_the_rest = explained(error, server)
    return dict.fromkeys(mailboxes, of_the_rest) | refused if of_the_rest else refused


def _connect(server: Server, stack: contextlib.ExitStack) -> smtplib.SMTP:
    smtp: smtplib.SMTP
    if server.security == "tls":
        context = ssl.create_default_context()  # without one, smtplib verifies nothing
        smtp = smtplib.SMTP_SSL(server.host, server.port, timeout=server.timeout, context=context)
    else:
        smtp = smtplib.SMTP(server.host, server.port, timeout=server.timeout)
    stack.callback(_hang_up, smtp, server.timeout)
    if server.security == "starttls":
        smtp.starttls(context=ssl.create_default_context())
    smtp.ehlo_or_helo_if_needed()
    return smtp


def _transact(
    smtp: smtplib.SMTP,
    server: Server,
    message: bytes,
    mailboxes: Sequence[str],
    refused: dict[str, Refusal],
) -> Refusal | None:
    """Add to `refused` those refused by name, and return what befell the others."""
    limit = smtp.esmtp_features.get("size", "")
    if limit.isdecimal() and (refusal := too_large(message, int(limit), "the server's limit")):
        return refusal
    options = [f"size={len(message)}"] if smtp.has_extn("size") else []
    code, reply = smtp.mail(server.sender.mailbox, options)
    if code != 250:
        return sender_refused(code, reply)
    accepted = 0
    for mailbox in mailboxes:
        code, reply = smtp.rcpt(mailbox)
        if code in (250, 251):
            accepted += 1
        elif code == 421:  # the session is over
            return answered(code, reply)
        elif code == 452 and accepted:  # RFC 5321, 4.5.3.1.10: the list is full
            refused[mailbox] = Refusal(answered(code, reply).reason, crowded=True)
        else:
            refused[mailbox] = answered(code, reply)
    return _upload(smtp, message, server.timeout) if accepted else None


def _upload(smtp: smtplib.SMTP, message: bytes, timeout: float) -> Refusal | None:
    code, reply = smtp.docmd("DATA")
    if code != 354:
        return answered(code, reply)
    smtp.send(re.sub(rb"(?m)^\.", b"..", message.removesuffix(b"\r\n")) + b"\r\n.\r\n")
    assert smtp.sock is not None
    smtp.sock.settimeout(max(timeout, _FINAL_REPLY_SECONDS))
    try:
        code, reply = smtp.getreply()
    except smtplib.SMTPServerDisconnected as error:
        # A server that hangs up has usually dropped the message; a silent one usually has it.
        is_silent = isinstance(error.__context__, TimeoutError)
        return Refusal(UNCONFIRMED, temporary=not is_silent, of_all_mail=is_silent)
    return None if code == 250 else answered(code, reply)


def _hang_up(smtp: smtplib.SMTP, timeout: float) -> None:
    """A mail that was accepted stays accepted, however the goodbye goes."""
    with contextlib.closing(smtp), contextlib.suppress(OSError):
        if smtp.sock is not None:
            smtp.sock.settimeout(timeout)
            smtp.quit()
