"""A report: an analysis, and the files that can be made from it."""

import html
import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fitreport.errors import InputError, NoPdf
from fitreport.output import files, provenance
from fitreport.output.file_names import default_name, figure_folder, file_name
from fitreport.output.mail.addresses import Address, recipients
from fitreport.output.printer import Printer
from fitreport.resources import TEMPLATES
from fitreport.results import Analysis
from fitreport.spec import Spec

if TYPE_CHECKING:
    from email.message import EmailMessage

    from fitreport.document.blocks import Document


class Report:
    """Each part is made when it is first needed, so JSON alone loads no drawing or page code."""

    def __init__(self, analysis: Analysis, index: str = "", remark: str = "") -> None:
        self.analysis = analysis
        self._index = index  # the URL of a build's index, from the report's own folder
        self._remark = remark  # said in the email, though not on page one
        self.replaced: list[Path] = []  # the earlier files that the latest save wrote over
        self._pdf: bytes | NoPdf | None = None

    @property
    def name(self) -> str:
        """The name of its files."""
        if self.analysis.spec.name is not None:
            return self.analysis.spec.name
        return default_name(self.analysis.findings.data.table.name)

    def to_dict(self) -> dict[str, Any]:
        return self.analysis.to_dict()

    @cached_property
    def document(self) -> "Document":
        from fitreport.document.sections import compose

        return compose(self.analysis)

    @cached_property
    def figures(self) -> dict[str, bytes]:
        """Each figure's PNG by name; page one's is "main"."""
        from fitreport.output.drawing import draw
        from fitreport.output.html import accent_colour

        accent = accent_colour(self.analysis.spec)
        return {
            figure.name: draw(figure.chart, accent, provenance.figure_mark(f"{figure.name}.png"))
            for figure in self.document.figures
        }

    @cached_property
    def narrow_figures(self) -> dict[str, bytes]:
        """The same for a phone, of those that are too wide for one."""
        from fitreport.document.charts.theme import HALF, NARROW_DPI
        from fitreport.output.drawing import draw
        from fitreport.output.html import accent_colour

        accent = accent_colour(self.analysis.spec)
        wide = (figure for figure in self.document.figures if figure.chart.width > HALF)
        return {
            figure.name: draw(figure.chart, accent, narrow=True, dpi=NARROW_DPI) for figure in wide
        }

    @cached_property
    def html(self) -> str:
        from fitreport.output.embedding import data_url
        from fitreport.output.html import render_html

        images = {name: data_url(png, "image/png") for name, png in self.figures.items()}
        return render_html(
            self.document, self.analysis.spec, images, False, self.narrow_figures, self._index
        )

    @property
    def pdf(self) -> bytes:
        if self._pdf is None:
            self.typeset()
        if not isinstance(self._pdf, bytes):
            raise NoPdf(str(self._pdf))
        return self._pdf

    @cached_property
    def docx(self) -> bytes:
        from fitreport.output.html import accent_colour
        from fitreport.output.word import word_bytes

        spec = self.analysis.spec
        return word_bytes(self.document, self.figures, accent_colour(spec), spec)

    @cached_property
    def xlsx(self) -> bytes:
        from fitreport.output.html import accent_colour
        from fitreport.output.workbook.report import report_workbook

        accent = accent_colour(self.analysis.spec)
        return report_workbook(self.document, self.analysis.row_results(), accent)

    @cached_property
    def csv(self) -> bytes:
        from fitreport.output.tabular import table_bytes

        return table_bytes(self.analysis.row_results(), "csv")

    def typeset(self, printer: Printer | None = None) -> None:
        """Make the PDF now, in this process or in the printer's."""
        from fitreport.output import pdf
        from fitreport.output.html import render_html

        def figures() -> list[bytes]:
            return list(self.figures.values())

        def other_pages() -> object:
            return [
                getattr(self, kind)
                for kind in ("html", "docx")
                if kind in self.analysis.spec.format
            ]

        stand_ins = {f.name: pdf.stand_in(index) for index, f in enumerate(self.document.figures)}
        page = render_html(self.document, self.analysis.spec, stand_ins, for_pdf=True)
        try:
            if printer is None:
                self._pdf = pdf.make_pdf(page, figures)
            else:
                self._pdf = printer.make_pdf(page, figures, other_pages)
        except NoPdf as error:
            self._pdf = error

    def save(self, folder: str | os.PathLike[str] | None = None) -> list[Path]:
        """Write the files, by default to the `output` folder, and return their paths.

        If the PDF cannot be made, the other files are written before the error is raised.
        """
        spec = self.analysis.spec
        folder = Path(spec.output if folder is None else folder)
        failure = None
        try:
            contents = self.contents(folder, spec.format)
        except NoPdf as error:
            failure = error
            contents = self.contents(folder, [kind for kind in spec.format if kind != "pdf"])
        if spec.eml is not None and failure is None:
            eml = Path(spec.eml)
            files.Inputs(contents).protect_from([eml])
            contents[eml] = self._draft()
        figures_at = figure_folder(folder, self.name)
        self._protect_inputs(list(contents))
        earlier = provenance.protect_others(contents)
        files.write_files(contents)
        self.replaced = earlier
        if spec.has_figures:
            files.remove_stale_figures(figures_at, set(contents))
        if failure is not None:
            written = [str(path) for path in contents if path.parent == folder]
            raise NoPdf(
                f"{failure}" + f" Written without it: {', '.join(written)}." * bool(written)
            )
        return sorted(contents, key=lambda path: path.parent == figures_at)

    def _protect_inputs(self, paths: list[Path]) -> None:
        spec = self.analysis.spec
        needed = [Path(spec.logo)] if spec.logo else []
        if spec.templates is not None:  # a report of such a name would be the next one's template
            needed += [Path(spec.templates, template.name) for template in TEMPLATES.iterdir()]
        files.Inputs(needed).protect_from(paths)
        # The table does not know its path, and may have come through standard input.
        data_sha256 = self.analysis.findings.data.table.sha256
        for path in paths:
            if files.file_sha256(files.path_once_written(path)) == data_sha256:
                raise files.would_overwrite(path)

    def message(self, to: str | Sequence[str] | None = None) -> "EmailMessage":
        """The email, addressed to `to` or else to the `email` option. Nothing is sent."""
        import email

        from fitreport.output.mail.message import POLICY, addressed
        from fitreport.output.mail.settings import sender

        addresses = self._recipients(to)
        whole = addressed(self.letter, sender(), addresses)
        return email.message_from_bytes(whole, policy=POLICY)

    def send(self, to: str | Sequence[str] | None = None) -> list[str]:
        """Mail the report to `to` or else to the `email` option, and return the addresses.

        Raises Undelivered, an InputError whose `missed` says who did not get it and why.
        """
        from fitreport.output.mail.settings import Server
        from fitreport.output.mail.smtp import Mailer, Undelivered

        addresses = self._recipients(to)
        if not addresses:
            raise InputError("There is nobody to send to. Use send('team@example.com').")
        mailer = Mailer(Server.from_environment())
        if missed := mailer.send(self.letter, addresses):
            raise Undelivered(missed)
        return [address.mailbox for address in addresses]

    def _draft(self) -> bytes:
        from fitreport.output.mail.message import draft
        from fitreport.output.mail.settings import sender

        return draft(self.letter, sender(), self._recipients(None))

    def _recipients(self, to: str | Sequence[str] | None) -> tuple[Address, ...]:
        return recipients((self.analysis.spec if to is None else Spec.of({"email": to})).email)

    @cached_property
    def letter(self) -> bytes:
        """The email without its addresses."""
        from fitreport.output.mail.letter import write_letter

        spec = self.analysis.spec
        try:
            attached = {"pdf": self.pdf}
        except NoPdf:
            if "pdf" in spec.format:
                raise
            attached = {"html": self.content("html")}
        attached |= {kind: self.content(kind) for kind in spec.attach}
        return write_letter(self.document, spec, self.name, attached, self._remark)

    def contents(self, folder: Path, kinds: Sequence[str]) -> dict[Path, bytes]:
        """The figures and the files of these kinds, by the paths they would have in the folder."""
        figures = self.figures if self.analysis.spec.has_figures else {}
        figures_at = figure_folder(folder, self.name)
        return {
            **{figures_at / f"{name}.png": png for name, png in figures.items()},
            **{folder / file_name(self.name, kind): self.content(kind) for kind in kinds},
        }

    def content(self, kind: str) -> bytes:
        if kind == "html":
            return self.html.encode()
        if kind != "json":
            content: bytes = getattr(self, kind)
            return content
        return (json.dumps(self.to_dict(), allow_nan=False, indent=1) + "\n").encode()

    def _repr_html_(self) -> str:
        """In a frame of its own, so that its styles and the notebook's stay apart."""
        # Inside such a frame, a link to "#data" would otherwise load the notebook's own address.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<div><iframe title="{html.escape(self.document.title)}" srcdoc="{html.escape(page)}" '
            'sandbox="allow-same-origin" style="width:100%;height:80vh;border:0"></iframe></div>'
        )

    def __repr__(self) -> str:
        return f"<Report: {self.analysis.summary.headline}>"
