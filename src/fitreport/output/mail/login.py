"""Logging in with a password or an OAuth token, and keeping both out of messages."""

import base64
import contextlib
import re
import smtplib
import subprocess

from fitreport.output.mail.settings import PREFIX, Server

_TOKEN_SECONDS = 60


class NoToken(OSError):
    """The token command gave no token."""


class Login:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._token = ""
        self._secrets = {server.password, _base64(server.password), self._plain()} - {""}

    def on(self, smtp: smtplib.SMTP) -> None:
        user, password = self._server.user, self._server.password
        if self._server.token_command:
            self._with_token(smtp)
        elif user and (user + password).isascii():
            smtp.login(user, password)
        elif user:  # RFC 4616 allows UTF-8, which smtplib's login cannot send
            code, reply = smtp.docmd("AUTH", f"PLAIN {self._plain()}")
            if code != 235:
                raise smtplib.SMTPAuthenticationError(code, reply)

    def hidden_in(self, text: str) -> str:
        """A server may quote the login back, and its words go into logs."""
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text

    def _plain(self) -> str:
        return _base64(f"\0{self._server.user}\0{self._server.password}")

    def _with_token(self, smtp: smtplib.SMTP) -> None:
        """One token serves a whole build, unless it expires on the way."""
        earlier, self._token = self._token, ""
        if earlier:
            with contextlib.suppress(smtplib.SMTPAuthenticationError):
                return self._offer(smtp, earlier)
        return self._offer(smtp, _new_token(self._server.token_command))

    def _offer(self, smtp: smtplib.SMTP, token: str) -> None:
        offer = f"user={self._server.user}\1auth=Bearer {token}\1\1"
        self._secrets |= {token, _base64(offer)}
        # A challenge is the server's refusal, which it completes after an empty answer.
        smtp.auth("XOAUTH2", lambda challenge=None: offer if challenge is None else "")
        self._token = token


def _new_token(command: str) -> str:
    """Neither the command nor what it prints is ever shown: either may hold a secret."""
    try:
        done = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TOKEN_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        trouble = f"did not finish in {_TOKEN_SECONDS} seconds"
    except subprocess.CalledProcessError as error:
        trouble = f"failed with status {error.returncode}"
    else:
        if re.fullmatch(rb"[!-~]+", token := done.stdout.strip()):
            return token.decode()
        trouble = "must print the token and nothing else"
    raise NoToken(f"{PREFIX}TOKEN_COMMAND {trouble}. Run it yourself to see what it says.")


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="surrogateescape")).decode()
