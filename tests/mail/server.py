"""An SMTP server on loopback that keeps what it gets, and can be told to misbehave."""

import contextlib
import email
import email.policy
import os
import socket
import ssl

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from fitreport.output.mail import smtp

DROP = "drop the connection"
USER, PASSWORD = "robot@example.com", "correct horse"


class Inbox:
    """The scripts are replies to give in turn; once they run out, everything is accepted."""

    def __init__(self):
        self.received = []  # (recipients, message)
        self.rcpt_scripts = {}
        self.data_script = []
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

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.sessions += 1
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if script := self.rcpt_scripts.get(address):
            return script.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.data_script:
            if (reply := self.data_script.pop(0)) == DROP:
                server.transport.abort()
            return reply
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received.append((envelope.rcpt_tos, message))
        self.encrypted.append(server.transport.get_extra_info("ssl_object") is not None)
        return "250 OK"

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
