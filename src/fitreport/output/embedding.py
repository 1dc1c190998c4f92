"""Files carried inside a page, so that it needs nothing beside it."""

import base64
import struct
from functools import cache

from fitreport.resources import FONTS, TYPEFACE


def data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def sized_image(png: bytes) -> dict[str, str | int]:
    width, height = struct.unpack_from(">II", png, 16)
    return {"src": data_url(png, "image/png"), "width": width, "height": height}


@cache
def font_faces(kind: str = "woff2") -> str:
    """WOFF2 is a third of the size; WeasyPrint takes "ttf", which it need not unpack."""
    return "".join(
        f'@font-face{{font-family:"{TYPEFACE}";font-weight:{weight};'
        f'src:url("{data_url(path.with_suffix(f".{kind}").read_bytes(), f"font/{kind}")}")}}\n'
        for weight, path in FONTS.items()
    )
