"""The look of report.css as Word styles, so that an editor changes it in one place."""

import math
from dataclasses import dataclass, replace

from docx.document import Document as WordFile
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.text.paragraph import Paragraph

from fitreport.output import palette
from fitreport.output.word.runs import element
from fitreport.resources import TYPEFACE

TABLE, CARD = "ReportTable", "ReportCard"
CELL_MARGIN = 5  # points
_ACCENT = "accent"
# Of python-docx's blank file: Word's defaults, and what an editor's lists and tables need.
_KEPT = ("DefaultParagraphFont", "TableNormal", "NoList", "TableGrid", "ListBullet", "ListNumber")
_BUILT_IN = ("Normal", "Title", "Subtitle", "Body Text", "Caption", "Header", "Footer")


@dataclass(frozen=True)
class _Look:
    """Of a paragraph, in points."""

    size: float
    before: float = 0
    after: float = 0
    colour: str = palette.INK
    bold: bool = False
    stays: bool = False  # with the next paragraph
    level: int | None = None  # in the outline
    edge: tuple[str, float, str] | None = None  # the side, width and colour of a line
    fill: str = ""
    spacing: float = 1


_LOOKS = {
    "Normal": _Look(10),
    "Body Text": _Look(10, 7, 7),
    "Heading 1": _Look(
        15, 22, 8, _ACCENT, bold=True, stays=True, level=0, edge=("top", 0.75, palette.RULE)
    ),
    "Heading 2": _Look(11.5, 15, 5, bold=True, stays=True, level=1),
    "Caption": _Look(10, 12, 3, bold=True, stays=True),
    "Figure Text": _Look(9, 0, 4, palette.MUTED, stays=True),
    "Figure": _Look(10, 0, 8),
    "Table Text": _Look(9, 1.5, 1.5),
    "Table Heading": _Look(9, 1.5, 1.5, palette.MUTED, stays=True),
    "Table Note": _Look(8.5, 3, 8, palette.MUTED),
    "Callout": _Look(10, 7, 7, edge=("left", 2.25, palette.WARN), fill=palette.WARN_WASH),
    "Equation": _Look(11, 7, 7, edge=("left", 2.25, palette.WASH), fill=palette.WASH),
    "Code": _Look(9, 7, 7, edge=("left", 2.25, palette.WASH), fill=palette.WASH),
    "Aside": _Look(9, 6, 6, palette.MUTED),
    "Header": _Look(8, colour=palette.MUTED),
    "Footer": _Look(8, colour=palette.MUTED),
    "Spacer": _Look(2),
}
_PAGE_ONE = {
    "Title": _Look(11, colour=_ACCENT, bold=True),
    "Subtitle": _Look(9, 0, 10, palette.MUTED, edge=("bottom", 1.5, _ACCENT)),
    "Headline": _Look(20, 10, 5, bold=True, level=0, spacing=0.9),
    "Answer": _Look(11, 0, 6),
    "Changes": _Look(9, 6, 6, edge=("left", 2.25, _ACCENT), fill=palette.WASH),
    "Author Note": _Look(10, 4, 4, edge=("left", 2.25, _ACCENT)),
    "Summary Heading 2": replace(_LOOKS["Heading 2"], before=8, after=3),
    "Summary Caption": replace(_LOOKS["Caption"], before=8, after=1),
    "Summary Figure": _Look(10, 0, 7),
    **{
        f"Summary {name}": _LOOKS[name]
        for name in ("Figure Text", "Table Text", "Table Heading", "Table Note", "Callout", "Aside")
    },
}


def styled(paragraph: Paragraph, style: str) -> Paragraph:
    """By its ID: python-docx searches all the styles for each name."""
    paragraph._p.style = _style_id(style)
    return paragraph


def _style_id(name: str) -> str:
    return name.replace(" ", "")


def set_styles(file: WordFile, accent: str, scale: float, long_headline: bool) -> None:
    """`scale` shrinks page one as in the PDF, so that it stays one page."""
    looks = _LOOKS | _PAGE_ONE
    if long_headline:
        looks["Headline"] = replace(looks["Headline"], size=15.5)
    styles = file.styles.element
    for style in styles.xpath("w:style"):
        if not style.styleId.startswith(_KEPT):
            styles.remove(style)
    written = [
        _paragraph_style(name, look, accent, scale if name in _PAGE_ONE else 1)
        for name, look in looks.items()
    ]
    written += [
        _table_style(TABLE, "Report Table", "bottom"),
        _table_style(CARD, "Report Card", "top"),
    ]
    styles.extend(list(parse_xml(f"<w:styles {nsdecls('w')}>{''.join(written)}</w:styles>")))
    fonts, language = styles.xpath("w:docDefaults//*[self::w:rFonts or self::w:lang]")
    fonts.getparent().replace(fonts, element("rFonts", ascii=TYPEFACE, hAnsi=TYPEFACE, cs="Arial"))
    language.set(qn("w:val"), "en-GB")  # the report's spelling


def _paragraph_style(name: str, look: _Look, accent: str, scale: float) -> str:
    def colour(value: str) -> str:
        return (accent if value == _ACCENT else value)[1:]

    # Word requires these in this order.
    paragraph = "<w:keepNext/><w:keepLines/>" if look.stays else "<w:keepLines/>" * bool(look.fill)
    paragraph += "<w:widowControl/>"
    boxed = look.edge is not None and look.edge[0] == "left"
    if look.edge is not None:
        side, width, edge_colour = look.edge
        lines = {side: _line(side, width, colour(edge_colour), 7)}
        if look.fill:  # lines of the fill's own colour, as Word has no other padding
            fill = colour(look.fill)
            lines = {s: _line(s, 0.5, fill, 3) for s in ("top", "left", "bottom", "right")} | lines
        paragraph += f"<w:pBdr>{''.join(lines.values())}</w:pBdr>"
    if look.fill:
        paragraph += f'<w:shd w:val="clear" w:color="auto" w:fill="{colour(look.fill)}"/>'
    paragraph += (
        f'<w:spacing w:before="{round(20 * look.before * scale)}" '
        f'w:after="{round(20 * look.after * scale)}" w:line="{round(240 * look.spacing)}" '
        'w:lineRule="auto"/>'
    )
    paragraph += '<w:ind w:left="185" w:right="70"/>' * boxed
    if look.level is not None:
        paragraph += f'<w:outlineLvl w:val="{look.level}"/>'
    size = math.floor(2 * look.size * scale)
    text = "<w:b/><w:bCs/>" * look.bold + f'<w:color w:val="{colour(look.colour)}"/>'
    text += f'<w:sz w:val="{size}"/><w:szCs w:val="{size}"/>'

    built_in = name in _BUILT_IN or name.startswith("Heading")
    flags = ' w:default="1"' if name == "Normal" else ' w:customStyle="1"' * (not built_in)
    base = name.removeprefix("Summary ") if name.startswith("Summary ") else "Normal"
    family = f'<w:basedOn w:val="{_style_id(base)}"/>' * (name != "Normal")
    family += '<w:next w:val="BodyText"/>' * look.bold
    stored = name.lower() if built_in and name.startswith(("Head", "Foot", "Caption")) else name
    return (
        f'<w:style w:type="paragraph"{flags} w:styleId="{_style_id(name)}">'
        f'<w:name w:val="{stored}"/>{family}<w:qFormat/>'
        f"<w:pPr>{paragraph}</w:pPr><w:rPr>{text}</w:rPr></w:style>"
    )


def _table_style(identifier: str, name: str, outer: str) -> str:
    rules = "".join(_line(side, 0.5, palette.RULE[1:]) for side in (outer, "insideH"))
    margins = "".join(
        f'<w:{side} w:w="{20 * CELL_MARGIN}" w:type="dxa"/>' for side in ("left", "right")
    )
    return (
        f'<w:style w:type="table" w:customStyle="1" w:styleId="{identifier}">'
        f'<w:name w:val="{name}"/><w:basedOn w:val="TableNormal"/>'
        f"<w:tblPr><w:tblBorders>{rules}</w:tblBorders><w:tblCellMar>{margins}</w:tblCellMar>"
        '</w:tblPr><w:tblStylePr w:type="firstRow"><w:tcPr>'
        f"<w:tcBorders>{_line('bottom', 0.75, palette.MUTED[1:])}</w:tcBorders>"
        "</w:tcPr></w:tblStylePr></w:style>"
    )


def _line(side: str, width: float, colour: str, space: int = 0) -> str:
    return (
        f'<w:{side} w:val="single" w:sz="{round(8 * width)}" w:space="{space}" w:color="{colour}"/>'
    )
