"""An SMTP server on loopback that keeps what it gets, and can be told to misbehave."""

import asyncio
import base64
import contextlib
import email
import email.policy
import os
import socket
import ssl
import threading

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from fitreport.output.mail import smtp

DROP = "drop the connection"
KEEP_AND_DROP = "keep the message, and drop the connection"
KEEP_IN_SILENCE = "keep the message, and never answer"
USER, PASSWORD = "robot@example.com", "correct horse"


class Inbox:
    """The scripts are replies to give in turn; once they run out, everything is accepted."""

    def __init__(self):
        self.received = []  # (recipients, message)
        self.rcpt_scripts = {}
        self.mail_script = []
        self.data_script = []
        self.most_recipients = 1_000
        self.crowded_at_rcpt = ""  # else the whole message is refused, as by Amazon SES
        self.tokens = set()
        self.offers = []
        self.kept_one = threading.Event()
        self.quit_reply = "221 Bye"
        self.password = PASSWORD
        self.logins = []
        self.sessions = 0
        self.encrypted = []

    @property
    def recipients(self):
        return [to for to, _ in self.received]

    @property
    def last_text(self):
        return self.received and self.received[-1][1].get_body(("plain",)).get_content()

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(given.login.decode())
        if given.password.decode() == self.password:
            return AuthResult(success=True)
        tactless = f"535 {given.password.decode()} is wrong"
        return AuthResult(success=False, handled=False, message=tactless)

    async def auth_XOAUTH2(self, server, arguments):
        self.offers.append(offer := base64.b64decode(arguments[1]).decode())
        if offer in {f"user={USER}\1auth=Bearer {token}\1\1" for token in self.tokens}:
            return AuthResult(success=True)
        assert await server.challenge_auth('{"status":"401"}') == b""
        tactless = f"535 5.7.3 {arguments[1]} holds {offer.split()[-1][:-2]}"
        return AuthResult(success=False, handled=False, message=tactless)

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.sessions += 1
        if self.mail_script:
            return self.mail_script.pop(0)
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if script := self.rcpt_scripts.get(address):
            return script.pop(0)
        if self.crowded_at_rcpt and len(envelope.rcpt_tos) == self.most_recipients:
            return self.crowded_at_rcpt
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if len(envelope.rcpt_tos) > self.most_recipients:
            return f"554 Transaction failed: Recipient count exceeds {self.most_recipients}."
        reply = self.data_script.pop(0) if self.data_script else "250 OK"
        if reply in ("250 OK", KEEP_AND_DROP, KEEP_IN_SILENCE):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            self.received.append((envelope.rcpt_tos, message))
            self.encrypted.append(server.transport.get_extra_info("ssl_object") is not None)
            self.kept_one.set()
        if reply in (DROP, KEEP_AND_DROP):
            server.transport.abort()
        if reply == KEEP_IN_SILENCE:
            await asyncio.Future()
        return reply

    async def handle_QUIT(self, server, session, envelope):
        return self.quit_reply


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(autouse=True)
def configure(monkeypatch):
    """Starts from no settings, so that a developer's own server is never used."""

    def configure(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"FITREPORT_SMTP_{name.upper()}", str(value))

    for name in [name for name in os.environ if name.startswith("FITREPORT_SMTP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(smtp, "_FIRST_WAIT", 0.001)
    return configure


@pytest.fixture
def serve(configure, monkeypatch, tmp_path_factory):
    """Starts a server and points the settings at it."""

    def serve(security="none", certificate_for="127.0.0.1", trusted=True, **options):
        inbox, port = Inbox(), free_port()
        if security != "none":
            authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert(certificate_for).configure_cert(context)
            options["tls_context" if security == "starttls" else "ssl_context"] = context
            if trusted:
                pem = tmp_path_factory.mktemp("authority") / "ca.pem"
                authority.cert_pem.write_to_path(pem)
                monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        controller = Controller(
            inbox,
            "127.0.0.1",
            port,
            ready_timeout=600,
            authenticator=inbox.authenticate,
            auth_require_tls=security == "starttls",
            **options,
        )
        controller.start()
        running.callback(controller.stop)
        configure(host="127.0.0.1", port=port, security="" if security == "starttls" else security)
        return inbox

    with contextlib.ExitStack() as running:
        yield serve
