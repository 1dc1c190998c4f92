"""What a build makes of a server's limits and silences."""

import pytest
from building.conftest import project, runner  # noqa: F401

from mail.server import KEEP_AND_DROP, USER

A = "a@example.com"


@pytest.fixture
def two_reports(project):  # noqa: F811
    project.configure({"name": "one"}, {"name": "two"}, email=A, templates=project.short_layout())
    return project


def test_unconfirmed_mail_is_reported_and_not_sent_by_the_next_build(two_reports, serve):
    inbox = serve()
    inbox.data_script = [KEEP_AND_DROP] * 2
    two_reports.build()
    assert two_reports.status == 3
    assert f"may not have reached {A}" in two_reports.log
    two_reports.build()
    assert (len(inbox.received), two_reports.status) == (3, 0)


def test_mail_waits_for_the_quota_and_no_token_is_stored(two_reports, serve, configure):
    inbox = serve("starttls")
    inbox.tokens = {"s3cret"}
    inbox.data_script = ["454 Throttling failure: Daily message quota exceeded"]
    configure(user=USER, token_command="echo s3cret")
    two_reports.build()
    assert (inbox.sessions, two_reports.status) == (1, 3)
    two_reports.build()
    assert (len(inbox.received), two_reports.status) == (2, 0)
    assert b"s3cret" not in b"".join(two_reports.files().values())
