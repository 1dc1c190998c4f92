"""HTML to a tagged PDF, through WeasyPrint.

Pages are laid out around blank stand-ins, and the figures take their places as the file is
written. Layout can then run while the figures are still being drawn, and their palette PNGs go in
as they are, where WeasyPrint would expand them to RGB and compress them twice over.
"""

import contextlib
import io
import struct
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from PIL import Image

from fitreport.errors import NoPdf
from fitreport.output.embedding import data_url, font_faces

_STAND_IN_HEIGHT = 1
_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "install MSYS2, then: pacman -S mingw-w64-ucrt-x86_64-pango",
}
_INSTALL_PANGO_ON_LINUX = (
    "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (Debian, Ubuntu) or "
    "sudo dnf install pango (Fedora)"
)


def stand_in(index: int) -> str:
    """The src for the figure at this index: a blank image whose width gives the index away."""
    file = io.BytesIO()
    Image.new("L", (index + 1, _STAND_IN_HEIGHT), 255).save(file, "PNG")
    return data_url(file.getvalue(), "image/png")


@cache
def load_weasyprint() -> Any:
    try:
        # Without Pango it prints a banner of its own before raising.
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        command = _INSTALL_PANGO.get(sys.platform, _INSTALL_PANGO_ON_LINUX)
        raise NoPdf(
            f"The PDF needs the Pango library, which is not installed. To get it: {command}. "
            "To do without a PDF, use --format html,json."
        ) from None
    return weasyprint


@cache
def load_fonts() -> tuple[Any, Any]:
    """The font configuration, and the stylesheet that adds the bundled typeface to it."""
    weasyprint = load_weasyprint()
    fonts = weasyprint.text.fonts.FontConfiguration()
    return fonts, weasyprint.CSS(string=font_faces(), font_config=fonts, url_fetcher=_fetcher())


def _fetcher() -> Any:
    return load_weasyprint().URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)


def make_pdf(html: str, figures: Callable[[], Sequence[bytes]]) -> bytes:
    """`figures` is called once the pages are laid out, for the PNGs in their stand-ins' order."""
    weasyprint = load_weasyprint()
    fonts, stylesheet = load_fonts()

    def place_figures(_: object, pdf: Any) -> None:
        pngs = figures()
        for item in pdf.objects:
            extra = getattr(item, "extra", {})
            blank = extra.get("Subtype") == "/Image" and extra["Height"] == _STAND_IN_HEIGHT
            if blank and extra["ColorSpace"] == "/DeviceGray" and extra["Width"] <= len(pngs):
                _fill(item, pngs[extra["Width"] - 1])

    try:
        page = weasyprint.HTML(string=html, url_fetcher=_fetcher())
        options = {"stylesheets": [stylesheet], "pdf_variant": "pdf/ua-1"}
        return bytes(page.write_pdf(font_config=fonts, finisher=place_figures, **options))
    except weasyprint.urls.FatalURLFetchingError as error:
        raise NoPdf(
            f"The PDF cannot load files or web addresses: {str(error)[:200]}. In a template or an "
            "SVG logo, embed them as data: URLs."
        ) from None


def _fill(image: Any, png: bytes) -> None:
    """PDF reads a PNG's compressed rows as they stand, given the palette and predictor 15."""
    chunks: dict[bytes, bytes] = {}
    place = 8
    while place < len(png):
        length, name = struct.unpack_from(">I4s", png, place)
        chunks[name] = chunks.get(name, b"") + png[place + 8 : place + 8 + length]
        place += length + 12
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    palette = chunks[b"PLTE"]
    image.stream = [chunks[b"IDAT"]]
    image.extra.update(
        Width=width,
        Height=height,
        Interpolate="false",
        ColorSpace=f"[/Indexed /DeviceRGB {len(palette) // 3 - 1} <{palette.hex()}>]",
    )
    image.extra["DecodeParms"]["Columns"] = width
