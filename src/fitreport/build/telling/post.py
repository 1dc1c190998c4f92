"""A build's mail: each result once to each reader, and each problem once to whoever watches."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from fitreport.build.fate import Fate, Watcher
from fitreport.build.planning.plan import Plan
from fitreport.build.stored.folder import Folder
from fitreport.build.stored.state import Record, letter_path, mark, relative
from fitreport.errors import InputError
from fitreport.output.files import file_sha256
from fitreport.output.mail.addresses import Address
from fitreport.output.mail.message import plain_letter
from fitreport.output.mail.settings import Server
from fitreport.output.mail.smtp import Mailer, Undelivered, handed_over


@dataclass(frozen=True)
class Trouble:
    name: str  # of a report
    text: str  # all that a notice says of it
    logged: str  # the whole of it, which tells one problem from another


def owed(plan: Plan, record: Record) -> list[Address]:
    return [address for address in plan.email if mark(address.mailbox) not in record.mailed]


class Post:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._mailer: Mailer | None = None

    def mail_report(self, fate: Fate, folder: Folder) -> None:
        """To those who have not had it, whether it was made by this build or an earlier one."""
        plan, record = fate.plan, fate.record
        if record is None or not (to := owed(plan, record)):
            return
        path = letter_path(folder.home, plan.name)
        if record.files.get(relative(path, folder.home)) != file_sha256(path):
            return  # only a report that has just failed can lack its letter
        fate.missed = self._send(plan.name, path.read_bytes(), to)
        reached = [mark(mailbox) for mailbox in handed_over(to, fate.missed)]
        fate.record = folder.state.reports[plan.name] = replace(
            record,
            mailed=[*record.mailed, *reached],
            unmailed_notes=record.unmailed_notes if fate.missed else [],
        )

    def notify(
        self, build: str, problems: Mapping[Address, Sequence[Trouble]], notified: list[str]
    ) -> bool:
        """Update `notified`, and say whether everyone was reached.

        A problem that has gone is dropped from it, so that it is news again if it comes back.
        """
        known, notified[:] = set(notified), []
        audiences: dict[tuple[Trouble, ...], list[Address]] = {}
        for address, theirs in problems.items():
            marks = {_mark(address.mailbox, problem): problem for problem in theirs}
            notified += [each for each in marks if each in known]
            if news := tuple(problem for each, problem in marks.items() if each not in known):
                audiences.setdefault(news, []).append(address)
        everyone = True
        for news, to in audiences.items():
            missed = self._send("a notice of problems", _notice(build, news), to)
            everyone &= not missed
            reached = handed_over(to, missed)
            notified += [_mark(mailbox, problem) for mailbox in reached for problem in news]
        notified.sort()
        return everyone

    def _send(self, what: str, letter: bytes, to: Sequence[Address]) -> dict[str, str]:
        mailboxes = [address.mailbox for address in to]
        try:
            # Read late: a wrong setting holds up the mail, but not the reports.
            self._mailer = self._mailer or Mailer(Server.from_environment())
            missed = self._mailer.send(letter, to)
        except InputError as error:
            missed = dict.fromkeys(mailboxes, str(error))
        if reached := [mailbox for mailbox in mailboxes if mailbox not in missed]:
            self._watcher.tell(f"Mailed {what} to {', '.join(reached)}")
        if missed:
            self._watcher.warn(f"{what}: {Undelivered(missed)}")
        return missed


def _mark(mailbox: str, problem: Trouble) -> str:
    return mark(mailbox, problem.name, problem.logged)


def _notice(build: str, problems: Sequence[Trouble]) -> bytes:
    lines = [f"{problem.name}: {problem.text}" for problem in problems]
    about = lines[0] if len(lines) == 1 else f"{len(lines)} reports need attention"
    paragraphs = [
        f"The build of {build} needs attention.",
        *lines,
        "A report that fails keeps its last good files, and every build tries it again. You hear "
        "of each problem once.",
    ]
    now = datetime.datetime.now().astimezone()
    return plain_letter(f"fitreport: {about}", "\n\n".join(paragraphs), now).as_bytes()
