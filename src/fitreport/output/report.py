"""A report: an analysis, and the files that can be made from it."""

import html
import json
import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fitreport.analysis import Analysis
from fitreport.errors import NoPdf
from fitreport.output import files

if TYPE_CHECKING:
    from fitreport.document import Document

PdfMaker = Callable[[str, Callable[[], Sequence[bytes]]], bytes]


class Report:
    """Each part is made when it is first needed, so JSON alone loads no drawing or page code."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._pdf: bytes | NoPdf | None = None

    @property
    def name(self) -> str:
        """The name of its files."""
        if self.analysis.spec.name is not None:
            return self.analysis.spec.name
        return default_name(self.analysis.findings.main.data.table.name)

    def to_dict(self) -> dict[str, Any]:
        return self.analysis.to_dict()

    @cached_property
    def document(self) -> "Document":
        from fitreport.sections import compose

        return compose(self.analysis)

    @cached_property
    def figures(self) -> dict[str, bytes]:
        """Each figure's PNG by name; page one's is "main"."""
        from fitreport.figures.drawing import draw
        from fitreport.output.html import accent_colour

        accent = accent_colour(self.analysis.spec)
        return {
            figure.name: draw(figure.chart, accent, files.figure_mark(f"{figure.name}.png"))
            for figure in self.document.figures
        }

    @cached_property
    def html(self) -> str:
        from fitreport.output.embedding import data_url
        from fitreport.output.html import render_html

        images = {name: data_url(png, "image/png") for name, png in self.figures.items()}
        return render_html(self.document, self.analysis.spec, images, for_pdf=False)

    @property
    def pdf(self) -> bytes:
        if self._pdf is None:
            self.typeset()
        if not isinstance(self._pdf, bytes):
            raise NoPdf(str(self._pdf))
        return self._pdf

    def typeset(self, make_pdf: PdfMaker | None = None) -> None:
        """Make the PDF now: in this process, or with a Printer's make_pdf."""
        from fitreport.output import pdf
        from fitreport.output.html import render_html

        def figures() -> list[bytes]:
            if "html" in self.analysis.spec.format:
                _ = self.html  # while the other process is still busy
            return list(self.figures.values())

        stand_ins = {f.name: pdf.stand_in(index) for index, f in enumerate(self.document.figures)}
        page = render_html(self.document, self.analysis.spec, stand_ins, for_pdf=True)
        try:
            self._pdf = (make_pdf or pdf.make_pdf)(page, figures)
        except NoPdf as error:
            self._pdf = error

    def save(self, folder: str | os.PathLike[str] | None = None) -> list[Path]:
        """Write the files, by default to the `output` folder, and return their paths.

        If the PDF cannot be made, the other files are written before the error is raised.
        """
        spec = self.analysis.spec
        folder = Path(spec.output if folder is None else folder)
        figure_folder = folder / f"{self.name}_figures"
        contents, failure = {}, None
        drawn = spec.format != ("json",)
        for name, png in self.figures.items() if drawn else ():
            contents[figure_folder / f"{name}.png"] = png
        for kind in spec.format:
            try:
                contents[folder / f"{self.name}.{kind}"] = self._content(kind)
            except NoPdf as error:
                failure = error
        files.write_files(contents)
        if drawn:
            files.remove_stale_figures(figure_folder, set(contents))
        if failure is not None:
            written = [str(path) for path in contents if path.parent == folder]
            raise NoPdf(
                f"{failure}" + f" Written without it: {', '.join(written)}." * bool(written)
            )
        return sorted(contents, key=lambda path: path.parent != folder)

    def _content(self, kind: str) -> bytes:
        if kind == "pdf":
            return self.pdf
        if kind == "html":
            return self.html.encode(errors="replace")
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


def default_name(file_name: str) -> str:
    """A data file's name without its extensions, or anything that a file name cannot hold."""
    stem = Path(re.sub(r"(?i)\.(gz|zip)$", "", file_name))
    name = stem.stem if re.fullmatch(r"\.[A-Za-z]\w{1,6}", stem.suffix) else stem.name
    safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).strip(". ")
    return safe.encode(errors="replace")[:200].decode(errors="ignore") or "report"
