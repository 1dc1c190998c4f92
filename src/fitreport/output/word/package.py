"""What a Word file holds around its text: the page, properties, the typeface and the zip."""

import datetime
import hashlib
import io
import uuid
import zipfile

import docx
from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt

from fitreport.document.blocks import Document
from fitreport.document.charts import theme
from fitreport.output.provenance import sealed
from fitreport.output.word.runs import add_field, add_text, element, storable
from fitreport.resources import FONTS, TYPEFACE
from fitreport.text import phrases

_PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Pt(612), Pt(792))}
_LONGEST_PROPERTY = 255
_LONGEST_HEADER = 110
# Of python-docx's blank file, which these would go on describing.
_UNWANTED = ("thumbnail", "extended-properties", "customXml", "stylesWithEffects", "fontTable")
_FONT_TYPE = "application/vnd.openxmlformats-officedocument.obfuscatedFont"


def blank_file(document: Document) -> WordFile:
    file = docx.Document()
    for links in (file.part.rels, file.part.package.rels):
        for key in [key for key, link in links.items() if link.reltype.endswith(_UNWANTED)]:
            del links[key]
    _embed_typeface(file)
    settings = file.settings.element
    for stale in settings.xpath("w:zoom | w:proofState | w:savePreviewPicture | w:rsids"):
        settings.remove(stale)
    settings.insert(0, element("embedTrueTypeFonts"))
    (mode,) = settings.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']")
    mode.set(qn("w:val"), "15")  # or Word opens it in its mode for old files

    about = file.core_properties
    about.title = storable(document.title)[:_LONGEST_PROPERTY]
    about.author = storable(document.author)[:_LONGEST_PROPERTY]
    about.comments = ""
    moment = datetime.datetime.fromisoformat(document.created)
    about.created = about.modified = moment.astimezone(datetime.UTC)
    return file


def set_page(file: WordFile, document: Document) -> None:
    """As print.css does."""
    page, (width, height) = file.sections[0], _PAPERS[document.paper]
    page.page_width, page.page_height = width, height
    page.left_margin = page.right_margin = Pt((width.pt - theme.WIDTH) / 2)
    page.top_margin = page.bottom_margin = Mm(20)
    page.header_distance = page.footer_distance = Mm(9)
    page.different_first_page_header_footer = True
    add_text(page.header.paragraphs[0], phrases.shorten(document.title, _LONGEST_HEADER))
    for footer in (page.footer, page.first_page_footer):
        line = footer.paragraphs[0]
        line.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        add_field(line, "PAGE", "1")
        add_text(line, " / ")
        add_field(line, "NUMPAGES", "1")


def _embed_typeface(file: WordFile) -> None:
    """Page one is sized for it, and the figures are set in it."""
    package, faces = file.part.package, ""
    fonts: dict[str, Part] = {}
    for face, path in (("Regular", FONTS[400]), ("Bold", FONTS[700])):
        font = path.read_bytes()
        key = uuid.UUID(bytes=hashlib.sha256(font).digest()[:16])
        # ECMA-376 part 1, 17.8.1: the first 32 bytes are masked by the key, read backwards.
        masked = bytes(a ^ b for a, b in zip(font[:32], key.bytes[::-1] * 2, strict=True))
        name = PackURI(f"/word/fonts/font{len(fonts) + 1}.odttf")
        fonts[f"rId{face}"] = Part(name, _FONT_TYPE, masked + font[32:], package)
        faces += f'<w:embed{face} r:id="rId{face}" w:fontKey="{{{str(key).upper()}}}"/>'
    listed = (
        f'<w:fonts {nsdecls("w", "r")}><w:font w:name="{TYPEFACE}"><w:altName w:val="Calibri"/>'
        f'<w:family w:val="swiss"/><w:pitch w:val="variable"/>{faces}</w:font></w:fonts>'
    )
    name = PackURI("/word/fontTable.xml")
    table = Part(name, CONTENT_TYPE.WML_FONT_TABLE, listed.encode(), package)
    for identifier, part in fonts.items():
        table.load_rel(RELATIONSHIP_TYPE.FONT, part, identifier)
    file.part.relate_to(table, RELATIONSHIP_TYPE.FONT_TABLE)


def saved(file: WordFile) -> bytes:
    """Zipped again without the clock's time, which python-docx gives every part."""
    dated, undated = io.BytesIO(), io.BytesIO()
    file.save(dated)
    with zipfile.ZipFile(dated) as source, zipfile.ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return sealed(undated.getvalue())
