"""Word tables, with columns as wide as their content asks."""

from collections.abc import Sequence

from docx.document import Document as WordFile
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt
from docx.table import Table as WordTable
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from fitreport.document.blocks import CardRow, Cell, TableBlock
from fitreport.document.charts import theme
from fitreport.output import palette
from fitreport.output.word.runs import add_text, element, storable
from fitreport.output.word.styles import CARD, CELL_MARGIN, TABLE, styled
from fitreport.text.width import digits_wide

_TEXT = 9  # points
_DIGIT = 0.51 * _TEXT
_GAP = 14  # points before words that follow a number
_LONGEST_WHOLE_WORD = 16
_CARD_WIDTHS = (96, 62, theme.WIDTH - 158)
_COLOURS = {**palette.VERDICT_COLOURS, "skipped": palette.MUTED}


def add_grid(file: WordFile, rows: int, widths: Sequence[float], style: str = "") -> WordTable:
    """With rows that no page break divides."""
    if file.element.body.xpath("*[last() - 1][self::w:tbl]"):  # Word would join the two
        styled(file.add_paragraph(), "Spacer").paragraph_format.space_after = Pt(5)
    grid: WordTable = file.add_table(rows, len(widths))
    grid.autofit = False
    grid._tbl.tblPr.style = style or None
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Pt(width)
    for row in grid.rows:
        row._tr.get_or_add_trPr().append(element("cantSplit"))
        for cell, width in zip(row.cells, widths, strict=True):
            cell.width = Pt(width)
    return grid


def add_table(file: WordFile, table: TableBlock, accent: str, prefix: str) -> None:
    """`prefix` chooses page one's styles."""
    rows = (table.header, *table.rows)
    grid = add_grid(file, len(rows), _widths(rows), TABLE)
    grid.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
    _describe(grid, table.title or ", ".join(cell.text for cell in table.header))
    for at, (row, cells) in enumerate(zip(grid.rows, rows, strict=True)):
        last = at == len(rows) - 1
        stays = bool(table.note) if last else not table.long or at in (1, 2, len(rows) - 2)
        for column, (box, cell) in enumerate(zip(row.cells, cells, strict=True)):
            paragraph = _fill(box, cell, prefix + ("Table Text" if at else "Table Heading"), accent)
            if stays:
                paragraph.paragraph_format.keep_with_next = True
            if _follows_number(table.header, column):
                paragraph.paragraph_format.left_indent = Pt(_GAP)
            if not at:
                box.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
    if table.note:
        add_text(styled(file.add_paragraph(), f"{prefix}Table Note"), table.note)


def add_card(file: WordFile, card: Sequence[CardRow]) -> None:
    grid = add_grid(file, len(card), _CARD_WIDTHS, CARD)
    (look,) = grid._tbl.tblPr.xpath("w:tblLook")
    look.getparent().replace(look, element("tblLook", val="0080", firstRow=0, firstColumn=1))
    _describe(grid, "Report card")
    for row, check in zip(grid.rows, card, strict=True):
        faint = "skipped" * (check.status == "skipped")
        cells = (
            Cell(check.title, faint),
            Cell(check.verdict, check.status),
            Cell(f"{check.finding} {check.action}".strip(), faint),
        )
        for box, cell in zip(row.cells, cells, strict=True):
            _fill(box, cell, "Summary Table Text", "")
            if check.status == "warn":
                wash = element("shd", val="clear", color="auto", fill=palette.WARN_WASH[1:])
                box._tc.get_or_add_tcPr().append(wash)


def _describe(grid: WordTable, title: str) -> None:
    """For screen readers."""
    grid._tbl.tblPr.append(element("tblCaption", val=storable(title)[:255]))


def _fill(box: _Cell, cell: Cell, style: str, accent: str) -> Paragraph:
    paragraph = styled(box.paragraphs[0], style)
    colour = accent if cell.style == "chosen" else _COLOURS.get(cell.style, "")
    add_text(paragraph, cell.text, bool(colour) and cell.style != "skipped", colour)
    if cell.style == "number":
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    if cell.padding:
        paragraph.paragraph_format.right_indent = Pt(cell.padding * _TEXT)
    return paragraph


def _follows_number(header: Sequence[Cell], column: int) -> bool:
    return column > 0 and header[column - 1].style == "number" != header[column].style


def _widths(rows: Sequence[Sequence[Cell]]) -> list[float]:
    """As a browser shares them out: words wrap when room is short, and numbers do not."""
    least, most = [], []
    for column, cells in enumerate(zip(*rows, strict=True)):
        margins = 2 * CELL_MARGIN + _GAP * _follows_number(rows[0], column)
        whole = [_DIGIT * digits_wide(cell.text) + _TEXT * cell.padding for cell in cells]
        words = (digits_wide(word) for cell in cells for word in cell.text.split())
        unbroken = [_DIGIT * min(max(words, default=1) + 1, _LONGEST_WHOLE_WORD)]
        unbroken += whole[1:] * (cells[0].style == "number")
        unbroken += [width for width in whole[1:] if width <= _DIGIT * _LONGEST_WHOLE_WORD]
        least.append(margins + max(unbroken))
        most.append(margins + max(*whole, *unbroken))
    if not sum(least) < theme.WIDTH < sum(most):
        shares = most if sum(most) <= theme.WIDTH else least
        return [share * theme.WIDTH / sum(shares) for share in shares]
    part = (theme.WIDTH - sum(least)) / (sum(most) - sum(least))
    return [low + part * (high - low) for low, high in zip(least, most, strict=True)]
