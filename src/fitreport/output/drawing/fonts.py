"""The bundled typeface, and whatever the system has for the characters that it lacks."""

import contextlib
import unicodedata
from functools import cache, lru_cache
from typing import Any

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties

from fitreport.resources import FONTS, TYPEFACE

# Whatever is not given here would come from the caller's own matplotlib settings.
_UPRIGHT: dict[str, Any] = {"style": "normal", "variant": "normal", "stretch": "normal"}

for _path in FONTS.values():
    font_manager.fontManager.addfont(_path)


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # a font that has been removed, or that holds only bitmaps
        return frozenset()


@cache
def _system_fonts() -> list[tuple[str, str]]:
    """Upright regular faces as (family, path), sans-serif ones first."""
    # matplotlib lists the system's fonts once, and never notices those installed since.
    known = {face.fname for face in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with contextlib.suppress(OSError, RuntimeError, ValueError):  # one that it cannot use
            font_manager.fontManager.addfont(path)
    faces = {
        (face.name, face.fname)
        for face in font_manager.fontManager.ttflist
        if face.style == "normal" and face.weight == 400 and "Last Resort" not in face.name
    }
    return sorted(faces, key=lambda face: ("Sans" not in face[0], "Mono" in face[0], face))


@cache
def _family_for(character: str) -> str | None:
    if ord(character) in _characters(str(FONTS[400])):
        return TYPEFACE
    faces = _system_fonts()
    return next((name for name, path in faces if ord(character) in _characters(path)), None)


@cache
def _properties(families: tuple[str, ...], size: float, bold: bool) -> FontProperties:
    return FontProperties(family=list(families), weight=700 if bold else 400, size=size, **_UPRIGHT)


@lru_cache(maxsize=4096)
def typeset(text: str, size: float, bold: bool) -> tuple[str, FontProperties]:
    """The text without what no font can draw, and the fonts for the rest."""
    if text.isascii() and text.isprintable():
        return text, _properties((TYPEFACE,), size, bold)
    families, drawn = {TYPEFACE: None}, []
    for character in unicodedata.normalize("NFC", text):
        kind = unicodedata.category(character)
        if kind != "Cc" and (family := _family_for(character)):
            families[family] = None
            drawn.append(character)
        elif kind[0] in "LN":  # a lost letter must show; a lost emoji need not
            drawn.append("?")
    # Few fallback fonts have a bold, and matplotlib logs a warning for each that does not.
    return "".join(drawn).strip() or "?", _properties(
        tuple(families), size, bold and len(families) == 1
    )
