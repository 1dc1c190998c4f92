"""Handing messages to the mail server, and saying who did not get them and why."""

import base64
import contextlib
import smtplib
import ssl
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fitreport.errors import InputError
from fitreport.output.mail.message import one_line
from fitreport.output.mail.settings import PREFIX, Server

_FIRST_WAIT = 1.0  # seconds; each later wait is twice the one before
_LONGEST_REASON = 500


class Undelivered(InputError):
    """The email did not reach everyone. `missed` gives the reason for each address."""

    def __init__(self, missed: Mapping[str, str]) -> None:
        super().__init__(missed)
        self.missed = dict(missed)

    def __str__(self) -> str:
        by_reason: dict[str, list[str]] = {}
        for mailbox, reason in self.missed.items():
            by_reason.setdefault(reason, []).append(mailbox)
        return "\n".join(
            f"The email was not sent to {', '.join(mailboxes)}. {reason}"
            for reason, mailboxes in by_reason.items()
        )


@dataclass(frozen=True)
class _Refusal:
    reason: str
    temporary: bool = False
    of_all_mail: bool = False  # any other message would meet it too


class Mailer:
    """Once the server has proved unusable, later messages fail at once for the same reason.

    A build then neither waits out every retry for each report, nor repeats a wrong password
    until the account is locked.
    """

    def __init__(self, server: Server) -> None:
        self.server = server
        self._unusable = "" if server.host else f"No mail server is set; name one in {PREFIX}HOST."

    def send(self, message: bytes, mailboxes: Sequence[str]) -> dict[str, str]:
        """The reason for each mailbox that did not get the message."""
        if reason := self._unusable or _too_large(message, self.server.most_bytes, ours=True):
            return dict.fromkeys(mailboxes, reason)
        refusals: dict[str, _Refusal] = {}
        waiting = list(mailboxes)
        for attempt in range(self.server.retries + 1):
            if attempt:
                time.sleep(_FIRST_WAIT * 2 ** (attempt - 1))
            refusals = {box: refusal for box, refusal in refusals.items() if box not in waiting}
            refusals |= self._attempt(message, waiting)
            waiting = [box for box, refusal in refusals.items() if refusal.temporary]
            if not waiting:
                break
        missed = {box: self._printable(refusal.reason) for box, refusal in refusals.items()}
        self._unusable = next((missed[box] for box in missed if refusals[box].of_all_mail), "")
        return missed

    def _attempt(self, message: bytes, mailboxes: list[str]) -> dict[str, _Refusal]:
        connected = False
        try:
            with contextlib.ExitStack() as stack:
                smtp = self._connect(stack)
                connected = True
                limit = smtp.esmtp_features.get("size", "")
                if limit.isdecimal() and (reason := _too_large(message, int(limit), ours=False)):
                    return dict.fromkeys(mailboxes, _Refusal(reason))
                refused = smtp.sendmail(self.server.sender.mailbox, mailboxes, message)
        except smtplib.SMTPRecipientsRefused as error:
            # A 421 ends the session part of the way through the list, and nobody gets the mail.
            closed = (421, b"The session was closed before the message was sent")
            refused = {box: error.recipients.get(box, closed) for box in mailboxes}
        except OSError as error:  # which smtplib's and ssl's errors all are
            return dict.fromkeys(mailboxes, self._explained(error, connected))
        return {box: _answered(*reply) for box, reply in refused.items()}

    def _connect(self, stack: contextlib.ExitStack) -> smtplib.SMTP:
        server = self.server
        smtp: smtplib.SMTP
        if server.security == "tls":
            context = ssl.create_default_context()  # without one, smtplib verifies nothing
            smtp = smtplib.SMTP_SSL(
                server.host, server.port, timeout=server.timeout, context=context
            )
        else:
            smtp = smtplib.SMTP(server.host, server.port, timeout=server.timeout)
        stack.callback(_hang_up, smtp)
        if server.security == "starttls":
            smtp.starttls(context=ssl.create_default_context())
        smtp.ehlo_or_helo_if_needed()
        if server.user and (server.user + server.password).isascii():
            smtp.login(server.user, server.password)
        elif server.user:  # RFC 4616 allows UTF-8, which smtplib's login cannot send
            code, reply = smtp.docmd("AUTH", f"PLAIN {self._plain_login()}")
            if code != 235:
                raise smtplib.SMTPAuthenticationError(code, reply)
        return smtp

    def _explained(self, error: OSError, connected: bool) -> _Refusal:
        place = f"{self.server.host}:{self.server.port}"
        check = f"Check {PREFIX}HOST, _PORT and _SECURITY."
        temporary = False
        if isinstance(error, smtplib.SMTPResponseException):
            answer = _answered(error.smtp_code, error.smtp_error)
            reason, temporary = answer.reason, answer.temporary
            if isinstance(error, smtplib.SMTPAuthenticationError):
                reason = f"The login failed. {reason} Check {PREFIX}USER and _PASSWORD."
            elif isinstance(error, smtplib.SMTPSenderRefused):
                reason = f"The sender was refused. {reason} Check {PREFIX}FROM and _USER."
        elif isinstance(error, ssl.SSLCertVerificationError):
            reason = (
                f"The certificate of {place} cannot be trusted: {error.verify_message}. If your "
                "own authority signed it, set SSL_CERT_FILE to that authority's certificate."
            )
        elif isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
            reason = f"TLS with {place} failed: {error.reason or error}. {check}"
        elif type(error) in (smtplib.SMTPNotSupportedError, smtplib.SMTPException):
            reason = f"{place} lacks what the settings ask for: {error} {check}"
        else:
            reason = f"The connection to {place} failed: {error.strerror or error}. {check}"
            temporary = True
        return _Refusal(reason, temporary, of_all_mail=not connected)

    def _plain_login(self) -> str:
        return _base64(f"\0{self.server.user}\0{self.server.password}")

    def _printable(self, reason: str) -> str:
        """A server may quote the login back, and its words go into logs."""
        if password := self.server.password:
            for secret in (self._plain_login(), _base64(password), password):
                reason = reason.replace(secret, "***")
        return one_line(reason, _LONGEST_REASON)


def _hang_up(smtp: smtplib.SMTP) -> None:
    """A mail that was accepted stays accepted, however the goodbye goes."""
    with contextlib.closing(smtp), contextlib.suppress(OSError):
        smtp.quit()


def _answered(code: int, reply: bytes | str) -> _Refusal:
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return _Refusal(f"The server answered “{code} {text}”.", temporary=400 <= code < 500)


def _too_large(message: bytes, limit: int, ours: bool) -> str:
    if not limit or len(message) <= limit:  # a server's SIZE 0 means no limit
        return ""
    whose = f"the limit set by {PREFIX}MAX_MB" if ours else "the server's limit"
    return (
        f"The message takes {len(message) / 10**6:.3g} MB, and {whose} is {limit / 10**6:.3g} MB. "
        "Raise the limit, use a smaller logo, or share the files another way."
    )


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="surrogateescape")).decode()
