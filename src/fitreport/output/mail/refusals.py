"""What a server's answer, or its silence, means for a message and for those after it."""

import re
import smtplib
import ssl
from dataclasses import dataclass, replace

from fitreport.output.mail.login import NoToken
from fitreport.output.mail.settings import PREFIX, Server

UNCONFIRMED = (
    "The server took the whole message but never confirmed it. It is not sent again, since that "
    "could deliver copies; ask whether it arrived."
)
# No code stands for either, so these go by the words of Gmail, Microsoft 365, SES and Postfix.
_QUOTA_SPENT = re.compile(
    r"daily.{0,30}(quota|limit)|(sending|submission) ?quota|\b5\.4\.5\b", re.IGNORECASE
)
_TOO_MANY_RECIPIENTS = re.compile(
    r"too many recipients|recipient count|\b[45]\.5\.3\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Refusal:
    reason: str
    temporary: bool = False
    of_all_mail: bool = False  # any other message would meet it too
    crowded: bool = False  # a message to fewer recipients may pass


def answered(code: int, reply: bytes | str) -> Refusal:
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    reason = f"The server answered “{code} {text}”."
    if _QUOTA_SPENT.search(text):
        return Refusal(f"The sending quota is spent. {reason}", of_all_mail=True)
    if _TOO_MANY_RECIPIENTS.search(text):
        return Refusal(reason, crowded=True)
    return Refusal(reason, temporary=400 <= code < 500)


def sender_refused(code: int, reply: bytes) -> Refusal:
    refusal = answered(code, reply)
    if refusal.of_all_mail or code == 552:  # which is about this message's size
        return refusal
    reason = f"The sender was refused. {refusal.reason} Check {PREFIX}FROM and _USER."
    return Refusal(reason, refusal.temporary, of_all_mail=True)


def explained(error: OSError, server: Server) -> Refusal:
    place = f"{server.host}:{server.port}"
    check = f"Check {PREFIX}HOST, _PORT and _SECURITY."
    if isinstance(error, NoToken):
        return Refusal(str(error))
    if isinstance(error, smtplib.SMTPAuthenticationError):
        answer = answered(error.smtp_code, error.smtp_error)
        secret = "_PASSWORD; Microsoft 365 needs _TOKEN_COMMAND instead"
        check = f"Check {PREFIX}USER and {'_TOKEN_COMMAND' if server.token_command else secret}."
        return replace(answer, reason=f"The login failed. {answer.reason} {check}")
    if isinstance(error, smtplib.SMTPResponseException):
        return answered(error.smtp_code, error.smtp_error)
    if isinstance(error, ssl.SSLCertVerificationError):
        return Refusal(
            f"The certificate of {place} cannot be trusted: {error.verify_message}. If your "
            "own authority signed it, set SSL_CERT_FILE to that authority's certificate."
        )
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        return Refusal(f"TLS with {place} failed: {error.reason or error}. {check}")
    if type(error) in (smtplib.SMTPNotSupportedError, smtplib.SMTPException):
        return Refusal(f"{place} lacks what the settings ask for: {error} {check}")
    reason = f"The connection to {place} failed: {error.strerror or error}. {check}"
    return Refusal(reason, temporary=True)


def too_large(message: bytes, limit: int, whose: str) -> Refusal | None:
    if not limit or len(message) <= limit:  # a server's SIZE 0 means no limit
        return None
    return Refusal(
        f"The message takes {len(message) / 10**6:.3g} MB, and {whose} is {limit / 10**6:.3g} MB. "
        "Raise the limit, use a smaller logo, or share the files another way."
    )
