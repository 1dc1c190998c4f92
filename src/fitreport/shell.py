"""Words of a command that can be pasted into this system's shell."""

import re
import shlex
import sys


def shell_word(text: str) -> str:
    """Quoted for this system's shell; in double quotes if safe and single ones would nest."""
    if sys.platform == "win32":
        return _cmd_word(text)
    readable = "'" in text and not set(text) & set('"$`\\!')
    return f'"{text}"' if readable else shlex.quote(text)


def _cmd_word(text: str) -> str:
    """cmd knows only double quotes. list2cmdline would leave > and & bare, for cmd to act on."""
    if re.fullmatch(r"[\w./:+-]+", text):
        return text
    text = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""')
    # A %NAME% is expanded even between quotes.
    return '"' + re.sub(r"(%\w+)%", r'\1"^%"', text) + '"'
