"""Delivery: security, logins, retries, and naming whoever was missed."""

import datetime
import socket

import pytest

from fitreport import InputError
from fitreport.output.mail import smtp
from fitreport.output.mail.message import plain_letter
from fitreport.output.mail.settings import Server
from mail.server import DROP, PASSWORD, USER, free_port

A, B, C = EVERYONE = ["a@example.com", "b@example.com", "c@example.com"]
MESSAGE = plain_letter("Hello", "x\n" * 2_000, datetime.datetime.now(datetime.UTC)).as_bytes()


def send(to=(A,)):
    return smtp.Mailer(Server.from_environment()).send(MESSAGE, to)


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
    mailer = smtp.Mailer(Server.from_environment())
    reason, tries = mailer.send(MESSAGE, [A])[A], len(inbox.logins)
    assert "login failed" in reason
    assert "hunter2" not in reason + repr(mailer.server)
    assert mailer.send(MESSAGE, [B]) == {B: reason}
    assert len(inbox.logins) == tries


@pytest.mark.parametrize("trouble", ["451 Try later", DROP])
def test_temporary_trouble_is_retried(serve, trouble):
    inbox = serve()
    inbox.data_script = [trouble, trouble]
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
    inbox, mailer = serve(), smtp.Mailer(Server.from_environment())
    inbox.data_script = ["554 Spam"]
    assert "554 Spam" in mailer.send(MESSAGE, [A])[A]
    assert inbox.sessions == 1
    assert mailer.send(MESSAGE, [B]) == {}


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
        ({"user": "me", "password": "hunter2", "security": "none"}, "unencrypted"),
    ],
)
def test_bad_settings_are_refused_without_connecting(configure, settings, said):
    configure(**{"host": "mail.invalid", **settings})
    with pytest.raises(InputError, match=said) as raised:
        Server.from_environment()
    assert "hunter2" not in str(raised.value)
