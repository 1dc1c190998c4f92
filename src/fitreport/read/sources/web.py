"""Downloading a file over HTTP or HTTPS: all of it, or nothing."""

import base64
import http.client
import re
import ssl
import string
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from fitreport.errors import InputError
from fitreport.read.formats.unpacking import unpack
from fitreport.read.sizes import check_size, read_within_limit
from fitreport.read.sources import urls
from fitreport.version import __version__

_TAIL_BYTES = 100_000
_CUT_OFF = "was cut off before its end. Try again, or check the server."
_INVALID = "is not a valid URL. In a password, write / ? # and @ as %2F, %3F, %23 and %40."


class _Redirects(urllib.request.HTTPRedirectHandler):
    """Never to a less safe scheme, and with the login only to the server that it was meant for."""

    def __init__(self, name: str) -> None:
        self._name = name

    def redirect_request(
        self, req: urllib.request.Request, fp: Any, code: int, msg: str, headers: Any, newurl: str
    ) -> urllib.request.Request | None:
        fp.close()  # or its body would be read, whatever its size
        old, new = urlsplit(req.full_url), urlsplit(newurl)
        if new.scheme not in ("https", old.scheme):
            raise InputError(
                f"The download of '{self._name}' was redirected from {old.scheme} to {new.scheme}, "
                "which is not safe. Check the server."
            )
        request = super().redirect_request(req, fp, code, msg, headers, newurl)
        if request and old.netloc == new.netloc and (login := req.get_header("Authorization")):
            request.add_unredirected_header("Authorization", login)
        return request


def download(name: str, url: str, deadline: float) -> bytes:
    # Loading the authorities is slow. After a redirect from HTTP, Python's default verifies too.
    context = ssl.create_default_context() if urls.scheme(url) == "https" else None
    opener = urllib.request.build_opener(
        urllib.request.HTTPSHandler(context=context), _Redirects(name)
    )
    try:
        with opener.open(_request(url), timeout=deadline - time.monotonic()) as response:
            return _body(name, response, deadline)
    except (InputError, TimeoutError):
        raise
    except urllib.error.HTTPError as error:
        error.close()
        problem = _refused(error.code)
    except http.client.IncompleteRead:
        problem = _CUT_OFF
    except (ValueError, http.client.InvalidURL):
        problem = _INVALID
    except (OSError, http.client.HTTPException) as error:
        problem = _failed(error.reason if isinstance(error, urllib.error.URLError) else error, url)
    # Raised out here, so that no traceback holds the library's error, which may quote the URL.
    raise InputError(f"The download of '{name}' {problem}")


def _request(url: str) -> urllib.request.Request:
    parts = urlsplit(url)
    _ = parts.port  # raises where a password has spilled out of its place
    login, _, host = parts.netloc.rpartition("@")
    path, query = (quote(text, string.punctuation) for text in (parts.path, parts.query))
    request = urllib.request.Request(
        urlunsplit((parts.scheme, host, path, query, "")),
        headers={"User-Agent": f"fitreport/{__version__}"},
    )
    if login:
        pair = unquote(login if ":" in login else f"{login}:").encode()
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(pair).decode()}")
    return request


def _body(name: str, response: http.client.HTTPResponse, deadline: float) -> bytes:
    if response.status != http.HTTPStatus.OK:  # such as 206, for a part, or 202, for "not yet"
        raise InputError(f"The download of '{name}' {_refused(response.status)}")
    if re.search(r'rel="?next\b', response.headers.get("Link", "")):
        raise InputError(f"'{name}' is only one page of several. Ask for all the rows at once.")
    check_size(name, response.length or 0)

    def read(size: int) -> bytes:
        if time.monotonic() > deadline:
            raise TimeoutError
        return response.read1(min(size, 1 << 18))

    data = read_within_limit(name, read)
    has_no_end = response.length is None and not response.chunked
    # The length is what is still owed, which reading in blocks does not check.
    if response.length or (has_no_end and _stops_within_a_row(name, data)):
        raise http.client.IncompleteRead(b"")
    # Packed on the way, it holds the time of day, and would be new content every night.
    return unpack(name, data)[1] if response.headers.get("Content-Encoding") == "gzip" else data


def _stops_within_a_row(name: str, data: bytes) -> bool:
    """Other formats show a cut by themselves, but delimited text only by a short last line."""
    lines = data[-_TAIL_BYTES:].split(b"\n")[-3:]
    counts = ([line.count(mark) for line in lines] for mark in b",;\t|")
    if len(lines) < 3 or not lines[-1] or not any(a == b > last for a, b, last in counts):
        return False
    file, unpacked = unpack(name, data)
    return file.format == "text" and unpacked is data


def _refused(status: int) -> str:
    remedy = "Check the login or the token" if status in (401, 403) else "Check the URL"
    if status >= 500 or status == 429:
        remedy = "Try again, or check the server"
    return (
        f"failed: the server answered {status} {http.client.responses.get(status, '')}. {remedy}."
    )


def _failed(cause: object, url: str) -> str:
    if isinstance(cause, ssl.SSLCertVerificationError):
        return (
            f"failed: the server's certificate cannot be verified ({cause.verify_message}). For "
            "an authority of your own, name its certificate in SSL_CERT_FILE."
        )
    if isinstance(cause, ConnectionResetError | ssl.SSLEOFError):
        return _CUT_OFF
    reason = getattr(cause, "strerror", None) or type(cause).__name__
    return f"failed: {urls.scrubbed(reason, url)}. Check the URL, and that the server is up."
