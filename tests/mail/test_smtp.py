"""Delivery: security, logins, retries, and naming whoever was missed."""

import datetime
import smtplib
import socket
import sys

import pytest

from fitreport import InputError
from fitreport.output.mail import message, smtp
from fitreport.output.mail.addresses import recipients
from fitreport.output.mail.message import plain_letter
from fitreport.output.mail.settings import Server
from mail.server import DROP, KEEP_AND_DROP, KEEP_IN_SILENCE, PASSWORD, USER, free_port

A, B, C = EVERYONE = ["a@example.com", "b@example.com", "c@example.com"]
WRITTEN = datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC)
TEXT = ".\n..x\nDate: in the body\n" + "x\n" * 2_000
LETTER = plain_letter("Hello", TEXT, WRITTEN).as_bytes()


def new_mailer():
    return smtp.Mailer(Server.from_environment())


def send(to=(A,), mailer=None):
    return (mailer or new_mailer()).send(LETTER, recipients(to))


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("password", [PASSWORD, "pässwörd"])
def test_it_logs_in_and_sends_encrypted(serve, configure, security, password):
    inbox = serve(security)
    inbox.password = password
    configure(user=USER, password=password)
    assert send() == {}
    assert (inbox.recipients, inbox.encrypted, inbox.logins) == ([[A]], [True], [USER])


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("flaw", [{"trusted": False}, {"certificate_for": "other.example.com"}])
def test_a_bad_certificate_gets_neither_password_nor_mail(serve, configure, security, flaw):
    inbox = serve(security, **flaw)
    configure(user=USER, password=PASSWORD)
    assert "cannot be trusted" in send()[A]
    assert inbox.logins == inbox.received == []


@pytest.mark.parametrize(("security", "said"), [("", "STARTTLS"), ("tls", "TLS with")])
def test_it_never_falls_back_to_plain_text(serve, configure, security, said):
    inbox = serve("none")
    configure(security=security, user=USER, password=PASSWORD)
    assert said in send()[A]
    assert inbox.logins == inbox.received == []


def test_a_wrong_password_is_neither_shown_nor_tried_for_each_message(serve, configure):
    inbox = serve("starttls")
    configure(user=USER, password="hunter2")
    mailer = new_mailer()
    reason, tries = send([A], mailer)[A], len(inbox.logins)
    assert "login failed" in reason
    assert "hunter2" not in reason + repr(mailer.server)
    assert send([B], mailer) == {B: reason}
    assert len(inbox.logins) == tries


@pytest.mark.parametrize("trouble", ["451 Try later", DROP])
def test_temporary_trouble_is_retried(serve, trouble):
    inbox = serve()
    inbox.data_script = [trouble, "451 Try later"]
    assert send() == {}
    assert (inbox.sessions, inbox.recipients) == (3, [[A]])


def test_retries_back_off_and_end(serve, monkeypatch):
    inbox, waits = serve(), []
    inbox.data_script = ["451 Try later"] * 9
    monkeypatch.setattr(smtp, "_FIRST_WAIT", 1)
    monkeypatch.setattr(smtp.time, "sleep", waits.append)
    assert "451 Try later" in send()[A]
    assert waits == [1, 2, 4]


def test_a_permanent_refusal_is_not_retried_and_stops_no_later_message(serve):
    inbox, mailer = serve(), new_mailer()
    inbox.data_script = ["554 Spam"]
    assert "554 Spam" in send([A], mailer)[A]
    assert inbox.sessions == 1
    assert send([B], mailer) == {}


def test_each_recipient_has_a_fate_of_their_own(serve):
    inbox = serve()
    inbox.rcpt_scripts = {B: ["450 Greylisted"], C: ["550 No such user"]}
    assert send(EVERYONE) == {C: "The server answered “550 No such user”."}
    assert inbox.recipients == [[A], [B]]


def test_a_session_that_closes_halfway_through_the_list_reached_nobody(serve, configure):
    inbox = serve()
    inbox.rcpt_scripts = {B: ["421 Shutting down"]}
    configure(retries=0)
    assert list(send(EVERYONE)) == EVERYONE
    assert inbox.received == []


def test_a_rude_goodbye_does_not_send_the_mail_twice(serve):
    inbox = serve()
    inbox.quit_reply = "451 Whatever"
    assert send() == {}
    assert inbox.recipients == [[A]]


def test_the_final_reply_gets_ten_minutes_and_silence_sends_no_copy(serve, monkeypatch):
    inbox, mailer, getreply, allowed = serve(), new_mailer(), smtplib.SMTP.getreply, []
    inbox.data_script = [KEEP_IN_SILENCE]

    def skipping_the_long_wait(self):
        allowed.append(self.sock.gettimeout())
        if allowed[-1] == 600:
            inbox.kept_one.wait()
            self.sock.settimeout(0.001)
        return getreply(self)

    monkeypatch.setattr(smtplib.SMTP, "getreply", skipping_the_long_wait)
    said = str(smtp.Undelivered(send([A], mailer)))
    assert (set(allowed[:-1]), allowed[-1]) == ({30}, 600)
    assert f"may not have reached {A}" in said and "not sent to" not in said
    assert f"not sent to {B}" in str(smtp.Undelivered(send([B], mailer)))
    assert inbox.recipients == [[A]]


def test_a_server_that_always_hangs_up_at_the_end_gets_two_copies_at_most(serve):
    inbox = serve()
    inbox.data_script = [KEEP_AND_DROP] * 9
    inbox.rcpt_scripts = {B: ["550 No such user"]}
    missed = send([A, B])
    assert "never confirmed" in missed[A] and "No such user" in missed[B]
    assert inbox.recipients == [[A], [A]]
    assert len({got["Message-ID"] for _, got in inbox.received}) == 1


@pytest.mark.parametrize("limit", [50, 7, 1])
@pytest.mark.parametrize("at_rcpt", ["", "452 No more", "552 5.5.3 Too many recipients"])
def test_a_long_list_reaches_everyone_once(serve, configure, limit, at_rcpt):
    inbox, to = serve(), [f"reader{number:02}@example.com" for number in range(max(limit + 10, 16))]
    inbox.most_recipients, inbox.crowded_at_rcpt = limit, at_rcpt
    configure(retries=0)
    assert send(to) == {}
    assert sorted(mailbox for part in inbox.recipients for mailbox in part) == to
    assert max(len(got["To"].addresses) for _, got in inbox.received) <= 50


def test_a_server_that_takes_no_recipient_is_given_up(serve):
    inbox = serve()
    inbox.most_recipients = 0
    assert sorted(send(EVERYONE)) == EVERYONE


@pytest.mark.parametrize("step", ["mail", "rcpt", "data"])
@pytest.mark.parametrize(
    "reply",
    [
        "454 Throttling failure: Daily message quota exceeded",
        "550 5.4.5 Daily user sending limit exceeded.",
        "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException",
    ],
)
def test_a_spent_quota_is_met_once(serve, step, reply):
    inbox, mailer = serve(), new_mailer()
    setattr(inbox, f"{step}_script", [reply])
    inbox.rcpt_scripts = {A: getattr(inbox, "rcpt_script", [])}
    assert "quota is spent" in send([A], mailer)[A]
    assert reply in send([B], mailer)[B]
    assert inbox.sessions == 1


def test_a_full_mailbox_or_a_rate_limit_is_no_spent_quota(serve):
    inbox, mailer = serve(), new_mailer()
    inbox.rcpt_scripts = {A: ["552 5.2.2 Mailbox is over quota"]}
    inbox.data_script = ["454 Throttling failure: Maximum sending rate exceeded"]
    assert list(send([A, B], mailer)) == [A]
    assert send([C], mailer) == {}


def test_a_refused_sender_is_not_tried_for_each_message(serve):
    inbox, mailer = serve(), new_mailer()
    inbox.mail_script = ["553 Not yours"]
    assert "_FROM" in send([A], mailer)[A] and "_FROM" in send([B], mailer)[B]
    assert inbox.sessions == 1


def test_a_letter_that_waited_is_dated_when_it_is_sent_and_arrives_whole(serve, monkeypatch):
    inbox, later = serve(), WRITTEN + datetime.timedelta(days=3)
    send()
    monkeypatch.setattr(message, "localtime", lambda: later)
    send()
    (_, first), (_, second) = inbox.received
    assert [date.datetime for date in second.get_all("Date")] == [later]
    assert second["Message-ID"] == first["Message-ID"]
    assert second.get_content().splitlines() == TEXT.splitlines()


@pytest.fixture
def token_command(tmp_path, configure):
    """Each run of the command prints the next of s3cret1, s3cret2 and so on, then runs `ending`."""

    def token_command(ending=""):
        (tmp_path / "get.py").write_text(
            "import sys\n"
            "with open(__file__ + '.runs', 'a') as runs:\n"
            "    runs.write('.')\n"
            "    for stream in sys.stdout, sys.stderr:\n"
            "        print(f's3cret{runs.tell()}', file=stream)\n" + ending
        )
        configure(user=USER, token_command=f'"{sys.executable}" "{tmp_path / "get.py"}"')

    return token_command


def test_one_token_serves_until_it_expires(serve, configure, token_command):
    inbox = serve("starttls")
    token_command()
    configure(password="left over", retries=0)
    mailer = new_mailer()
    for inbox.tokens in ({"s3cret1"}, {"s3cret1"}, {"s3cret2"}, {"s3cret2"}):
        assert send([A], mailer) == {}
    assert (len(inbox.received), inbox.logins) == (4, [])


@pytest.mark.parametrize(
    ("ending", "said"),
    [("", "535 5.7.3 *** holds ***"), ("sys.exit(7)", "status 7"), ("print('é')", "nothing else")],
)
def test_a_token_is_never_shown(serve, token_command, tmp_path, capfd, ending, said):
    inbox = serve("starttls")
    token_command(ending)
    mailer = new_mailer()
    reason = send([A], mailer)[A]
    assert said in reason and "_TOKEN_COMMAND" in reason
    assert "s3cret" not in reason + "".join(capfd.readouterr())
    assert "get.py" not in reason + repr(mailer.server)
    assert send([B], mailer) == {B: reason}
    assert ((tmp_path / "get.py.runs").read_text(), inbox.received) == (".", [])


def test_a_silent_server_times_out(configure):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        configure(host="127.0.0.1", port=silent.getsockname()[1], timeout=0.1, retries=0)
        assert "timed out" in send()[A]


def test_a_closed_port_is_named(configure):
    configure(host="127.0.0.1", port=(port := free_port()))
    assert f"127.0.0.1:{port}" in send()[A]


def test_a_large_message_is_explained_before_it_is_sent(serve, configure):
    inbox = serve(data_size_limit=2_000)
    assert "the server's limit is 0.002 MB" in send()[A]
    configure(max_mb=0.001)
    assert "FITREPORT_SMTP_MAX_MB is 0.001 MB" in send()[A]
    assert inbox.sessions == 0


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"security": "ssl"}, "starttls, tls or none"),
        ({"port": "abc"}, "_PORT takes a number"),
        ({"timeout": "0"}, "_TIMEOUT takes a number"),
        ({"from": "nobody"}, "_FROM takes an email address"),
        ({"host": "smtp://me:hunter2@mail.invalid"}, "only a host's name"),
        ({"host": "mail..invalid"}, "only a host's name"),
        ({"user": "me"}, "set both"),
        ({"token_command": "echo hunter2"}, "set both"),
        ({"user": "mé", "token_command": "echo hunter2"}, "in ASCII"),
        ({"user": USER, "token_command": "echo hunter2", "security": "none"}, "unencrypted"),
        ({"user": "AKIAEXAMPLE", "password": "hunter2"}, "Set FITREPORT_SMTP_FROM"),
        ({"user": USER, "password": "hunter2", "from": "fitreport@localhost"}, "Set FITREPORT"),
        ({"user": "me", "password": "hunter2", "security": "none"}, "unencrypted"),
    ],
)
def test_bad_settings_are_refused_without_connecting(configure, settings, said):
    configure(**{"host": "mail.invalid", **settings})
    with pytest.raises(InputError, match=said) as raised:
        Server.from_environment()
    assert "hunter2" not in str(raised.value)
