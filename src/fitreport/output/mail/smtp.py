"""Getting a letter to each of its readers once, and saying who did not get it and why."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

from fitreport.errors import InputError
from fitreport.output.mail.addresses import Address
from fitreport.output.mail.login import Login
from fitreport.output.mail.message import addressed, one_line
from fitreport.output.mail.refusals import UNCONFIRMED, Refusal, too_large
from fitreport.output.mail.session import hand_over
from fitreport.output.mail.settings import PREFIX, Server

_FIRST_WAIT = 1.0  # seconds; each later wait is twice the one before
_LONGEST_REASON = 500
_MOST_RECIPIENTS = 50  # of one message at Amazon SES
_MOST_COPIES = 2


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
            f"The email {'may not have reached' if reason == UNCONFIRMED else 'was not sent to'} "
            f"{', '.join(mailboxes)}. {reason}"
            for reason, mailboxes in by_reason.items()
        )


def handed_over(to: Sequence[Address], missed: Mapping[str, str]) -> list[str]:
    """The mailboxes that have the message or may have it, and must not be sent it again."""
    return [a.mailbox for a in to if missed.get(a.mailbox, UNCONFIRMED) == UNCONFIRMED]


class Mailer:
    """Once the server has proved unusable, later messages fail at once for the same reason.

    A build then neither waits out every retry for each report, nor repeats a wrong password
    until the account is locked.
    """

    def __init__(self, server: Server) -> None:
        self.server = server
        self._login = Login(server)
        self._at_once = _MOST_RECIPIENTS
        self._unusable = "" if server.host else f"No mail server is set; name one in {PREFIX}HOST."

    def send(self, letter: bytes, to: Sequence[Address]) -> dict[str, str]:
        """The reason for each mailbox that did not get the letter."""
        missed = {}
        waiting = list(to)
        while waiting and not self._unusable:
            batch, waiting = waiting[: self._at_once], waiting[self._at_once :]
            refusals = self._send_with_retries(letter, batch)
            crowded = [a for a in batch if a.mailbox in refusals and refusals[a.mailbox].crowded]
            if crowded == batch and len(batch) > 1:
                self._at_once = len(batch) // 2
            for address in crowded if len(batch) > 1 else ():
                del refusals[address.mailbox]
                waiting.append(address)
            for mailbox, refusal in refusals.items():
                missed[mailbox] = one_line(self._login.hidden_in(refusal.reason), _LONGEST_REASON)
                if refusal.of_all_mail and refusal.reason == UNCONFIRMED:
                    self._unusable = "The server stopped answering during an earlier message."
                elif refusal.of_all_mail:
                    self._unusable = missed[mailbox]
        return missed | {address.mailbox: self._unusable for address in waiting}

    def _send_with_retries(self, letter: bytes, to: Sequence[Address]) -> dict[str, Refusal]:
        server, waiting = self.server, [address.mailbox for address in to]
        message = addressed(letter, server.sender, to)
        if refusal := too_large(message, server.most_bytes, f"the limit set by {PREFIX}MAX_MB"):
            return dict.fromkeys(waiting, refusal)
        refusals: dict[str, Refusal] = {}
        unconfirmed: Counter[str] = Counter()
        for attempt in range(server.retries + 1):
            if attempt:
                time.sleep(_FIRST_WAIT * 2 ** (attempt - 1))
            latest = hand_over(server, self._login, message, waiting)
            refusals = {box: why for box, why in refusals.items() if box not in waiting} | latest
            unconfirmed.update(box for box, why in latest.items() if why.reason == UNCONFIRMED)
            waiting = [
                box
                for box, why in latest.items()
                if why.temporary and unconfirmed[box] < _MOST_COPIES
            ]
            if not waiting:
                break
        return refusals
