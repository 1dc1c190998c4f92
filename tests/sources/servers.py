"""A web server on loopback that can misbehave, and the PostgreSQL server that .ci/run starts."""

import contextlib
import os
import secrets
import socket
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

_STARTING_SECONDS = 300  # CI may still be installing it


class Handler(BaseHTTPRequestHandler):
    """A page is bytes, or a function that answers by itself."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        page = self.server.pages.get(self.path.partition("?")[0])
        with contextlib.suppress(OSError):
            if page is None:
                self.send_error(404, f"No {self.path}")
            elif callable(page):
                page(self)
            else:
                self.answer(page)

    def answer(self, body=b"", status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(pages, tls=False, trusted=True, certified="127.0.0.1"):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.pages, server.requests, server.ended = pages, [], threading.Event()
        server.url = f"http{'s' * tls}://127.0.0.1:{server.server_port}"
        if tls:
            authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert(certified).configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
            if trusted:
                authority.cert_pem.write_to_path(tmp_path / "ca.pem")
                monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.ended.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def closed_port():
    """Ours for the test, with nothing that listens on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(scope="session")
def postgres_url():
    if not (url := os.environ.get("FITREPORT_TEST_POSTGRES")):
        pytest.skip("FITREPORT_TEST_POSTGRES names no PostgreSQL server; .ci/postgres starts one")
    import psycopg

    for _ in range(_STARTING_SECONDS):
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(url):
            return url
        time.sleep(1)
    pytest.fail("The PostgreSQL server did not start")


class Database:
    def __init__(self, connection, url, schema):
        self.connection, self.schema = connection, schema
        self.url = f"{url}?options=-csearch_path%3D{schema}"

    def run(self, sql):
        cursor = self.connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def postgres(postgres_url):
    """A schema of its own, with a table `sales`."""
    import psycopg

    schema = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute(
            f"CREATE SCHEMA {schema}; SET search_path = {schema}; CREATE TABLE sales AS SELECT "
            "i AS id, i % 17 AS x, (2 * (i % 17) + sin(i * i))::numeric(8, 2) AS y "
            "FROM generate_series(1, 60) i; ALTER TABLE sales ADD PRIMARY KEY (id)"
        )
        yield Database(connection, postgres_url, schema)
        connection.execute(f"DROP SCHEMA {schema} CASCADE")
