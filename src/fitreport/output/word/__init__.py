"""The document as a Word file that can be edited."""

import io
from collections import Counter
from collections.abc import Mapping

from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph
from PIL import Image, ImageOps

from fitreport.document import blocks
from fitreport.document.blocks import Block, Document, Figure
from fitreport.document.charts import theme
from fitreport.output import palette
from fitreport.output.html import logo_url
from fitreport.output.word import package, runs, tables
from fitreport.output.word.styles import set_styles, styled
from fitreport.spec import Spec

_TEXT_STYLES = {"equation": "Equation", "code": "Code"}
_PAGE_ONE = "Summary "  # before the name of a style
_LOGO = (120, 26)  # points, at most
_LOGO_PIXELS = (1_200, 300)


def word_bytes(document: Document, figures: Mapping[str, bytes], accent: str, spec: Spec) -> bytes:
    writer = _Writer(document, figures, palette.in_full(accent))
    if logo_url(spec).startswith(("data:image/png", "data:image/jpeg")):  # which also checks it
        writer.logo(str(spec.logo))
    writer.cover()
    if document.sections:
        writer.contents()
    for number, section in enumerate(document.sections):
        runs.add_bookmark(writer.paragraph(section.title, "Heading 1"), section.anchor, number)
        for block in section.blocks:
            writer.block(block)
    writer.paragraph("", "Spacer")  # Word cannot end on a table
    return package.saved(writer.file)


class _Writer:
    def __init__(self, document: Document, figures: Mapping[str, bytes], accent: str) -> None:
        self.document, self.figures, self.accent = document, figures, accent
        self.file = package.blank_file(document)
        set_styles(self.file, accent, document.cover.text_size / 10, document.cover.long_headline)
        package.set_page(self.file, document)
        self._numbers: Counter[str] = Counter()

    def paragraph(self, text: str, style: str, cell: _Cell | None = None) -> Paragraph:
        paragraph = styled((cell or self.file).add_paragraph(), style)
        runs.add_text(paragraph, text)
        return paragraph

    def logo(self, path: str) -> None:
        """In page one's top margin, where it takes no room from the text."""
        with Image.open(path) as image:  # saved again, without its camera's or author's data
            ImageOps.exif_transpose(image, in_place=True)
            image.thumbnail(_LOGO_PIXELS)
            image.convert("RGBA").save(png := io.BytesIO(), "png")
        scale = min(_LOGO[0] / image.width, _LOGO[1] / image.height)
        paragraph = self.file.sections[0].first_page_header.paragraphs[0]
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        _picture(paragraph, png.getvalue(), scale * image.width, scale * image.height, "Logo")

    def cover(self) -> None:
        cover = self.document.cover
        self.paragraph(self.document.title, "Title")
        self.paragraph(self.document.byline, "Subtitle")
        self.paragraph(cover.headline, "Headline")
        self.paragraph(cover.answer, "Answer")
        for table in cover.tables:
            self._table(table, _PAGE_ONE)
        for caution in cover.cautions:
            self.paragraph(caution, "Summary Callout")
        for text, style in ((cover.changes, "Changes"), (cover.notes, "Summary Aside")):
            if text:
                self.paragraph(text, style)
        self._figure(cover.figure, _PAGE_ONE)
        for at, note in enumerate(cover.author_notes):
            paragraph = self.paragraph("", "Author Note")
            runs.add_text(paragraph, "Author’s note. " * (at == 0), bold=True)
            runs.add_text(paragraph, note)
        self.paragraph("Report card", "Summary Heading 2")
        tables.add_card(self.file, cover.card)

    def contents(self) -> None:
        """As links. Only Word can tell the page numbers, and it would ask before it did."""
        paragraph = self.paragraph("", "Aside")
        paragraph.paragraph_format.page_break_before = True
        runs.add_text(paragraph, "Contents:", bold=True)
        for at, section in enumerate(self.document.sections):
            runs.add_text(paragraph, "\u00a0· " if at else " ", colour=palette.MUTED)
            runs.add_link(paragraph, section.title, section.anchor, self.accent)

    def block(self, block: Block) -> None:
        match block:
            case blocks.Heading():
                self.paragraph(block.text, "Heading 2")
            case blocks.Text():
                paragraph = self.paragraph(block.text, _TEXT_STYLES.get(block.style, "Body Text"))
                paragraph.paragraph_format.keep_with_next = block.style == "lead" or None
            case blocks.Callout():
                self.paragraph(block.text, "Callout")
            case blocks.TableBlock():
                self._table(block)
            case blocks.Figure():
                self._figure(block)
            case blocks.FigurePair():
                self._pair(block.figures)
            case blocks.Methods():
                self.paragraph(block.title, "Heading 2")
                for text in block.paragraphs:
                    self.paragraph(text, "Aside")

    def _table(self, table: blocks.TableBlock, prefix: str = "") -> None:
        if table.title:
            self._caption("Table", table.title, prefix)
        tables.add_table(self.file, table, self.accent, prefix)

    def _caption(self, label: str, title: str, prefix: str, cell: _Cell | None = None) -> None:
        """Numbered by a field, so that Word can refer to it and list it."""
        self._numbers[label] += 1
        paragraph = self.paragraph(f"{label} ", f"{prefix}Caption", cell)
        runs.add_field(paragraph, rf"SEQ {label} \* ARABIC", str(self._numbers[label]))
        runs.add_text(paragraph, f". {title}")

    def _figure(self, figure: Figure, prefix: str = "", cell: _Cell | None = None) -> None:
        self._caption("Figure", figure.title, prefix, cell)
        if figure.caption:
            self.paragraph(figure.caption, f"{prefix}Figure Text", cell)
        chart, described = figure.chart, f"Chart: {figure.title}. {figure.caption}".strip()
        paragraph = self.paragraph("", f"{prefix}Figure", cell)
        _picture(paragraph, self.figures[figure.name], chart.width, chart.height, described)

    def _pair(self, figures: tuple[Figure, Figure]) -> None:
        grid = tables.add_grid(self.file, 1, [theme.WIDTH / 2] * 2)
        (look,) = grid._tbl.tblPr.xpath("w:tblLook")
        look.addprevious(margins := runs.element("tblCellMar"))
        margins.extend(
            runs.element(side, w=w, type="dxa") for side, w in (("left", 0), ("right", 160))
        )
        for cell, figure in zip(grid.rows[0].cells, figures, strict=True):
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
            cell._tc.remove(cell.paragraphs[0]._p)
            self._figure(figure, cell=cell)
            for paragraph in cell.paragraphs:  # or the whole pair would stay with what follows
                paragraph.paragraph_format.keep_with_next = False


def _picture(paragraph: Paragraph, png: bytes, width: float, height: float, alt: str) -> None:
    picture = paragraph.add_run().add_picture(io.BytesIO(png), Pt(width), Pt(height))
    for side in "TBLR":  # or LibreOffice puts a margin around it
        picture._inline.set(f"dist{side}", "0")
    picture._inline.docPr.set("descr", runs.storable(alt))
