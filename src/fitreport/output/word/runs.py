"""Text, fields, bookmarks and links inside a paragraph."""

import re
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"  # Hebrew, Arabic and their neighbours
_RIGHT_TO_LEFT = re.compile(f"({_LETTER}+(?: +{_LETTER}+)*)")


def element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{key}"): str(v) for key, v in attributes.items()})


def storable(text: str) -> str:
    """XML cannot hold every character. A line break is a space, as in the PDF."""
    return _NOT_XML.sub("?", _CONTROL.sub(" ", text))


def add_text(paragraph: Paragraph, text: str, bold: bool = False, colour: str = "") -> list[Run]:
    runs = []
    for at, piece in enumerate(_RIGHT_TO_LEFT.split(storable(text))):
        if piece:
            runs.append(run := paragraph.add_run(piece))
            if bold:
                run.bold = True
            if colour:
                run.font.color.rgb = RGBColor.from_string(colour[1:])
            if at % 2:  # Word goes by this mark, and not by the letters
                run.font.rtl = True
    return runs


def add_field(paragraph: Paragraph, instruction: str, result: str) -> None:
    """A number that Word keeps up to date."""
    code = element("instrText")
    code.text = instruction
    for part in (
        element("fldChar", fldCharType="begin"),
        code,
        element("fldChar", fldCharType="separate"),
    ):
        paragraph.add_run().element.append(part)
    paragraph.add_run(result)
    paragraph.add_run().element.append(element("fldChar", fldCharType="end"))


def add_bookmark(paragraph: Paragraph, anchor: str, number: int) -> None:
    paragraph._p.append(element("bookmarkStart", id=number, name=_bookmark(anchor)))
    paragraph._p.append(element("bookmarkEnd", id=number))


def add_link(paragraph: Paragraph, text: str, anchor: str, colour: str) -> None:
    link = element("hyperlink", anchor=_bookmark(anchor))
    link.extend(run.element for run in add_text(paragraph, text, colour=colour))
    paragraph._p.append(link)


def _bookmark(anchor: str) -> str:
    return anchor.replace("-", "_")
