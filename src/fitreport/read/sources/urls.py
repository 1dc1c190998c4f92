"""What may be shown of a URL: never its login, its query string, or a key in its path."""

import re
from urllib.parse import unquote, unquote_plus

HIDDEN = "…"

_URL = re.compile(r"([A-Za-z][\w+.:-]+)://(.*)", re.S)
_KEY = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}|(-[\dA-Fa-f]{4}){3}-")
_PASSWORD = r"\b\w*(?:password|passwd|pwd|secret)"
# A signature proves the right to a path and selects nothing, so each night may bring another.
_SIGNATURE = r"(?<=[?&])(?:x-(?:amz|goog)-[\w-]+|sig|signature|expires|se|st|sk[a-z]+)"
_CREDENTIAL = re.compile(rf"({_PASSWORD}|{_SIGNATURE})=[^&;]*", re.I)
_IN_TEXT = re.compile(r"(?<=://)[^\s']+|(?:(?<=password=)|(?<=pwd=))[^\s';]+", re.I)
_MISTYPED = re.compile(rf"..:.*@|\?[\w-]+=|({_PASSWORD}|token|key)\s*=", re.I | re.S)


def scheme(text: str) -> str:
    """In lower case; empty for anything but a URL."""
    return match[1].lower() if (match := _URL.fullmatch(text)) else ""


def is_web(text: str) -> bool:
    return scheme(text) in ("http", "https")


def shown(url: str) -> str:
    rest = url.partition("://")[2]
    before_query = re.split(r"[?#]", rest)[0]
    authority, slash, path = before_query.partition("/")
    beyond = rest[len(authority) :]
    # An unescaped / ? or # in a password makes its two halves look like a host and a path.
    if "@" in beyond and (":" in authority or "@" in path):
        return f"{scheme(url)}://{HIDDEN}"
    steps = (step.partition(";")[0] for step in path.split("/"))
    path = "/".join(HIDDEN if _KEY.search(step) else step for step in steps)
    return f"{scheme(url)}://{authority.rpartition('@')[2].partition(';')[0]}{slash}{path}"


def last_name(url: str) -> str:
    """Of its file or database; empty if it has none that may be shown."""
    steps = shown(url).split("/")[3:]
    return unquote(next((step for step in reversed(steps) if step.strip(HIDDEN)), ""))


def without_credentials(url: str) -> str:
    """What says which rows are meant: the same after a password has been changed."""
    return _CREDENTIAL.sub(r"\1=", unquote(re.sub(r"(://[^:/@]*):[^/]*@", r"\1@", url, count=1)))


def scrubbed(message: str, url: str) -> str:
    """A library's message without anything of the URL's password or query string."""
    login = re.match(r"[^/]*//(?:[^:/]*:)?(.*)@", url, re.S)  # a user alone may be a token
    query = url.partition("?")[2]
    values = [pair.rpartition("=")[2] for pair in re.split("[&;]", f"{query}&{unquote(query)}")]
    secrets = {
        spelling(text).strip("{}")
        for text in (login[1] if login else "", query, *values)
        for spelling in (str, unquote, unquote_plus)
    }
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", HIDDEN, message)
    return without_logins(message)


def without_logins(text: str) -> str:
    """SQL or a message, without the URLs and passwords in it."""
    return _IN_TEXT.sub(HIDDEN, text)


def may_hold_secret(text: str) -> bool:
    """Whether a name that is no file's looks like a mistyped URL or a connection string."""
    return bool(_MISTYPED.search(text))
