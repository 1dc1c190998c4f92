"""HTML to a tagged PDF, through WeasyPrint.

Pages are laid out around tiny stand-ins, and the figures take their places as the file is
written. Layout can then run while the figures are still being drawn, and their palette PNGs go in
as they are, where WeasyPrint would expand them to RGB and compress them twice over.
"""

import hashlib
import io
import struct
import threading
from collections.abc import Callable, Sequence
from typing import Any

from PIL import Image

from fitreport.errors import NoPdf
from fitreport.output.embedding import data_url
from fitreport.output.weasy import fetcher, load_fonts, load_weasyprint

_ONE_AT_A_TIME = threading.Lock()  # all PDFs share Pango's font map, which is not thread-safe


def stand_in(index: int) -> str:
    """The src for the figure at this index."""
    return data_url(_stand_in_png(index), "image/png")


def _stand_in_png(index: int) -> bytes:
    """Its pixels are a hash of the index, which no logo will have."""
    pixels, file = hashlib.sha256(f"figure {index}".encode()).digest(), io.BytesIO()
    Image.frombytes("L", (len(pixels), 1), pixels).save(file, "PNG")
    return file.getvalue()


def make_pdf(html: str, figures: Callable[[], Sequence[bytes]]) -> bytes:
    """`figures` is called once the pages are laid out, for the PNGs in their stand-ins' order."""

    def place_figures(_: object, pdf: Any) -> None:
        pngs = {_chunks(_stand_in_png(at))[b"IDAT"]: png for at, png in enumerate(figures())}
        for item in pdf.objects:
            is_image = getattr(item, "extra", {}).get("Subtype") == "/Image"
            if is_image and (png := pngs.get(item.stream[0].data)):
                _fill(item, png)

    with _ONE_AT_A_TIME:
        return _written(html, place_figures)


def _written(html: str, finisher: Callable[[object, Any], None]) -> bytes:
    weasyprint = load_weasyprint()
    fonts, stylesheet = load_fonts()
    try:
        page = weasyprint.HTML(string=html, url_fetcher=fetcher())
        options = {"stylesheets": [stylesheet], "pdf_variant": "pdf/ua-1"}
        return bytes(page.write_pdf(font_config=fonts, finisher=finisher, **options))
    except weasyprint.urls.FatalURLFetchingError as error:
        raise NoPdf(
            f"The PDF cannot load files or web addresses: {str(error)[:200]}. In a template or an "
            "SVG logo, embed them as data: URLs."
        ) from None


def _chunks(png: bytes) -> dict[bytes, bytes]:
    chunks: dict[bytes, bytes] = {}
    place = 8
    while place < len(png):
        length, name = struct.unpack_from(">I4s", png, place)
        chunks[name] = chunks.get(name, b"") + png[place + 8 : place + 8 + length]
        place += length + 12
    return chunks


def _fill(image: Any, png: bytes) -> None:
    """PDF reads a PNG's compressed rows as they stand, given the palette and predictor 15."""
    chunks = _chunks(png)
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
