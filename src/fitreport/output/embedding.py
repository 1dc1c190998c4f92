"""Files carried inside a page, so that it needs nothing beside it."""

import base64
from functools import cache

from fitreport.resources import FONTS, TYPEFACE


def data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


@cache
def font_faces() -> str:
    return "".join(
        f'@font-face{{font-family:"{TYPEFACE}";font-weight:{weight};'
        f'src:url("{data_url(path.read_bytes(), "font/ttf")}")}}\n'
        for weight, path in FONTS.items()
    )
