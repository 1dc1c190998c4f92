"""Downloads, from real servers on loopback."""

import base64
import gzip
import traceback

import pytest
from reading.tables import content, values
from support import line_table

from fitreport.cli import main
from fitreport.errors import InputError
from fitreport.limits import MAX_BYTES
from fitreport.read import sizes
from fitreport.read.sources import urls
from sources.pages import text_of
from sources.servers import closed_port, web  # noqa: F401

TABLE = line_table(40)[0]
CSV = TABLE.to_csv(index=False).encode()


def redirect(to):
    return lambda handler: handler.answer(status=302, Location=to)


def trickle(handler):
    handler.answer(CSV, Content_Length=None)
    while not handler.server.ended.wait(0.01):
        handler.wfile.write(b"1,2\n")


@pytest.mark.parametrize("tls", [False, True])
def test_any_format_comes_over_the_web(web, read, tls):
    pages = {"/a%20%C3%A9.csv": CSV, "/b": gzip.compress(CSV), "/c": TABLE.to_parquet()}
    server = web(pages | {"/moved": redirect("/b")}, tls)
    for path in ("/a é.csv", "/b", "/c", "/moved"):
        assert content(read(server.url + path)) == content(read(TABLE))
    both = read([f"{server.url}/b", f"{server.url}/c"])
    assert (len(both.places.files), values(both, "x")) == (2, values(read(TABLE), "x"))


@pytest.mark.parametrize("fault", [{"trusted": False}, {"certified": "localhost"}])
def test_certificates_are_verified(web, read, fault):
    server = web({"/a": CSV}, tls=True, **fault)
    with pytest.raises(InputError, match="certificate cannot be verified"):
        read(f"{server.url}/a?token=hunter2")
    assert server.requests == []


def test_a_redirect_keeps_the_login_on_its_server_and_never_drops_tls(web, read):
    other = web({"/c": CSV})
    first = web({"/a": redirect("/b"), "/b": redirect(f"{other.url}/c")})
    read(first.url.replace("//", "//me:p%40ss@") + "/a")
    login = f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    assert (first.requests, other.requests) == ([("/a", login), ("/b", login)], [("/c", None)])
    with pytest.raises(InputError, match="from https to http"):
        read(web({"/a": redirect(f"{other.url}/c")}, tls=True).url + "/a")
    assert len(other.requests) == 1


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (None, "404 Not Found"),
        (b"", "empty"),
        (b"x,y\n", "no rows"),
        (b"<html><form>Log in</form></html>", "login"),
        (lambda h: h.answer(CSV, 503), "503"),
        (lambda h: h.answer(CSV, 206), "206"),
        (lambda h: h.answer(CSV, Link='</2>; rel="next"'), "one page of several"),
        (lambda h: h.answer(CSV, Content_Length=len(CSV) + 9), "cut off"),
        (lambda h: h.answer(b"8\r\nx,y\n1,2\n\r\n", Transfer_Encoding="chunked"), "cut off"),
        (lambda h: None, "cut off"),
        (lambda h: h.answer(CSV, Content_Length=MAX_BYTES + 1), "more than the limit"),
        (lambda h: h.answer(CSV * 99, Content_Length=None), "more than the limit"),
        (lambda h: h.wfile.write(h.path.encode() + b"\r\n"), "BadStatusLine"),
        (redirect("/a.csv?token=hunter2"), "302"),
        (redirect("file:///a.csv?token=hunter2"), "302"),
    ],
)
def test_a_failure_is_clear_and_shows_no_secret(web, read, monkeypatch, page, message):
    monkeypatch.setattr(sizes, "MAX_BYTES", 50_000)
    url = web({"/a.csv": page}).url.replace("//", "//me:hunter2@") + "/a.csv?token=hunter2"
    with pytest.raises(InputError, match=message) as error:
        read(url)
    assert "hunter2" not in "".join(traceback.format_exception(error.value))


@pytest.mark.parametrize("page", [trickle, lambda handler: handler.server.ended.wait()])
def test_the_time_limit_is_for_the_whole_download(web, read, page):
    with pytest.raises(InputError, match=r"time limit of 0\.2 seconds"):
        read(web({"/a": page}).url + "/a", timeout=0.2)


def test_packing_on_the_way_is_no_new_content(web, read):
    server = web({"/a": CSV, "/b": lambda h: h.answer(gzip.compress(CSV), Content_Encoding="gzip")})
    assert read(f"{server.url}/a").sha256 == read(f"{server.url}/b").sha256


def test_a_server_that_is_down(read, closed_port):
    with pytest.raises(InputError, match="refused"):
        read(f"http://127.0.0.1:{closed_port}/a.csv")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:pw@host:8/a/b.csv?key=1#top", "https://host:8/a/b.csv"),
        ("https://token@host/b.csv;jsessionid=1", "https://host/b.csv"),
        ("https://host/b.csv?user=a@b&key=1", "https://host/b.csv"),
        ("https://host/d/1BxiMVs0XRA5nFMdKvBdBZjg/export", "https://host/d/…/export"),
        ("https://me:12/pw@host/b.csv", "https://…"),
        ("https://me:p#w@host/b.csv", "https://…"),
    ],
)
def test_what_is_shown_of_a_url(url, shown):
    assert urls.shown(url) == shown


def test_the_command_shows_no_query_string(web, folder, capsys, monkeypatch):
    server, root = web({"/sales.csv": CSV}), folder({})
    monkeypatch.setenv("FEED", url := f"{server.url}/sales.csv?token=hunter2")
    for data in (url, "env:FEED"):
        assert main([data, "-y", "y", "-x", "x", "--format", "html,json"]) == 0
    assert [path for path, _ in server.requests] == ["/sales.csv?token=hunter2"] * 2
    assert f"fitreport {server.url}/sales.csv -y y" in text_of(
        (root / "reports/sales.html").read_text("utf-8")
    )
    assert "fitreport env:FEED -y y" in text_of((root / "reports/FEED.html").read_text("utf-8"))
    assert not any(b"hunter2" in path.read_bytes() for path in root.rglob("*.*"))
    monkeypatch.setenv("FEED", "hunter2")
    assert (main(["env:FEED"]), main(["env:NOT_SET"])) == (2, 2)
    printed = "".join(capsys.readouterr())
    assert "hunter2" not in printed and "NOT_SET is not set" in printed


def test_without_a_length_a_row_that_stops_short_shows_the_cut(web, read):
    def bare(body):
        return lambda handler: handler.answer(body, Content_Length=None)

    whole = {"/a": CSV, "/b": CSV.strip(), "/c": TABLE.to_json(orient="records", indent=1).encode()}
    pages = whole | {"/cut": CSV[: CSV.rindex(b",")]}
    server = web({path: bare(body) for path, body in pages.items()})
    assert [len(read(server.url + path).lines) for path in whole] == [len(TABLE)] * 3
    with pytest.raises(InputError, match="cut off"):
        read(f"{server.url}/cut")
