"""Who a build mails, and when."""

import pytest
from mail.server import PASSWORD, USER

from fitreport import InputError

A, B, OPS = "a@example.com", "b@example.com", "ops@example.com"


@pytest.fixture
def mailing(project):
    def configure(**keys):
        project.configure({"email": [A, B], **keys}, templates=project.short_layout())

    configure()
    return configure


def test_each_result_is_mailed_once(project, mailing, serve, configure):
    inbox = serve("starttls")
    configure(user=USER, password=PASSWORD)
    project.build()
    project.build()
    project.build(force=True)
    assert (inbox.recipients, project.status) == ([[A, B]], 0)
    project.write_data(rows=61)
    project.build()
    assert inbox.recipients == [[A, B]] * 2
    assert "rose from 60 to 61" in inbox.last_text
    stored = b"".join(project.files().values())
    assert not any(private.encode() in stored for private in (A, B, USER, PASSWORD))


def test_the_next_build_mails_only_those_who_missed_it(project, mailing, serve):
    inbox = serve()
    inbox.rcpt_scripts = {B: ["550 Mailbox full"]}
    project.build()
    assert project.status == 3
    assert f"not sent to {B}" in project.log
    assert "Not mailed" in project.index
    assert (project.build(), project.status) == ([], 0)
    assert "Not mailed" not in project.index
    mailing(email=[A, B, OPS])
    assert project.build() == []
    assert inbox.recipients == [[A], [B], [OPS]]


def test_mail_waits_for_a_server_and_outlives_its_data(project, mailing, serve, configure):
    assert (project.build(), project.status) == (["d"], 3)
    configure(port="abc")
    assert (project.build(), project.status) == ([], 3)
    inbox = serve()
    (project.folder / "d.csv").unlink()
    project.build()
    assert (inbox.recipients, project.status) == ([[A, B]], 2)


def test_only_material_changes_are_mailed_and_none_is_lost(project, mailing, serve):
    inbox = serve()
    mailing(email_when="changed")
    project.build()
    project.write_data(rows=61)
    project.build()
    assert inbox.recipients == [[A, B]]
    inbox.rcpt_scripts = {B: ["550 Mailbox full"]}
    project.write_data(rows=61, slope=3)
    project.build()
    project.write_data(rows=62, slope=3)
    project.build()
    assert inbox.recipients == [[A, B], [A], [B]]
    assert "rose from 61 to 62" in inbox.last_text
    assert "estimate for x moved" in inbox.last_text


def test_a_change_is_measured_from_what_the_readers_last_got(project, mailing, serve):
    inbox = serve()
    mailing(email_when="changed")
    mails = []
    for rows in (200, 170, 210, 164, 135, 111):
        project.write_data(rows=rows)
        project.build()
        mails.append(len(inbox.received))
    assert mails == [1, 1, 1, 1, 2, 2]
    assert "fell from 200 to 135" in inbox.last_text


def test_a_level_is_not_mailed_again_because_another_changed(project, mailing, serve):
    inbox = serve()
    mailing(each="region")
    for rows in (60, 61):
        project.write_data(rows=rows, region=["N", "S"])
        project.build()
    topics = [message["Subject"].partition(")")[0] for _, message in inbox.received]
    assert topics == ["d (region: N", "d (region: S", "d (region: N"]


def test_a_night_without_data_mails_no_level_twice_though_its_files_were_moved(
    project, mailing, serve
):
    inbox = serve()
    mailing(each="region")
    project.write_data(region=["N"])
    project.build()
    for path in (project.out / "d-N.json", project.folder / "d.csv"):
        path.unlink()
    project.build()
    project.write_data(region=["N"])
    assert (project.build(), inbox.recipients) == (["d-N"], [[A, B]])


def test_eml_needs_no_server(project):
    project.configure({"eml": "mail/d.eml"}, templates=project.short_layout())
    assert (project.build(), project.status) == (["d"], 0)
    assert b"application/pdf" in (project.folder / "mail" / "d.eml").read_bytes()
    assert project.build() == []


def test_notify_hears_of_each_problem_once_and_again_if_it_returns(project, serve):
    inbox = serve()
    inbox.rcpt_scripts = {OPS: ["550 Mailbox full"]}
    project.configure({"data": "a.csv"}, {"data": "b.csv"}, {}, notify=[OPS])
    for _ in range(3):
        project.build()
    assert inbox.recipients == [[OPS]]
    assert "a.csv" in inbox.last_text
    assert "b.csv" in inbox.last_text
    project.write_data("a.csv")
    project.build()
    (project.folder / "a.csv").unlink()
    project.build()
    assert len(inbox.received) == 2
    assert "b.csv" not in inbox.last_text


def test_notify_hears_of_an_output_folder_that_cannot_be_used(project, serve):
    inbox = serve()
    project.configure({}, notify=OPS)
    project.out.write_text("a file")
    with pytest.raises(InputError, match="Cannot write"):
        project.build()
    assert "Cannot write" in inbox.last_text
