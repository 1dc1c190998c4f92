"""Loading WeasyPrint, the system libraries under it, and the bundled typeface."""

import atexit
import sys
from functools import cache
from typing import Any

from fitreport.errors import NoPdf
from fitreport.output.embedding import font_faces

_HOMEBREW_LIBRARIES = "/opt/homebrew/lib"
_INSTALL_PANGO = {
    "darwin": "brew install pango, and if it is not found then, "
    "export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib",
    "win32": "install MSYS2, then: pacman -S mingw-w64-ucrt-x86_64-pango",
}
_INSTALL_PANGO_ON_LINUX = (
    "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (Debian, Ubuntu) or "
    "sudo dnf install pango (Fedora)"
)


@cache
def load_weasyprint() -> Any:
    if sys.platform == "darwin":
        from ctypes.macholib import dyld

        # On Apple Silicon, only Homebrew's own Python looks where Homebrew installs.
        dyld.DEFAULT_LIBRARY_FALLBACK.append(_HOMEBREW_LIBRARIES)
    try:
        import weasyprint
    except OSError as error:
        command = _INSTALL_PANGO.get(sys.platform, _INSTALL_PANGO_ON_LINUX)
        raise NoPdf(
            f"The PDF needs the Pango library, which cannot be loaded. To get it: {command}. "
            f"To do without a PDF, use --format html,json. The system said: {error}."
        ) from None
    return weasyprint


@cache
def load_fonts() -> tuple[Any, Any]:
    """The font configuration, and the stylesheet that adds the bundled typeface to it."""
    weasyprint = load_weasyprint()
    fonts = weasyprint.text.fonts.FontConfiguration()
    # Only this removes its temporary folder, and Python does not collect it on the way out.
    atexit.register(fonts.__del__)
    return fonts, weasyprint.CSS(string=font_faces("ttf"), font_config=fonts, url_fetcher=fetcher())


def fetcher() -> Any:
    return load_weasyprint().URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
