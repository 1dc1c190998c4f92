"""A second process for the PDF, so that WeasyPrint loads and lays out while we fit and draw."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from fitreport.child import Child, received
from fitreport.errors import NoPdf


class Printer(Child):
    """Makes one PDF. Start it early, and leave its `with` block to stop it."""

    def __init__(self) -> None:
        super().__init__()
        self.send(_print)

    def make_pdf(
        self, html: str, figures: Callable[[], Sequence[bytes]], meanwhile: Callable[[], object]
    ) -> bytes:
        """Like pdf.make_pdf, but the two functions run here while the pages are made there."""
        with ThreadPoolExecutor(1) as sender:  # a write waits until the other side reads
            sender.submit(self.send, html)
            sender.submit(self.send, figures())
            meanwhile()
            result: bytes | NoPdf = self.result()
        if isinstance(result, NoPdf):
            raise result
        return result


def _print() -> bytes | NoPdf:
    from fitreport.output import pdf, weasy

    page, figures = cache(received), cache(received)
    try:
        weasy.load_fonts()
        return pdf.make_pdf(page(), figures)
    except NoPdf as error:
        page(), figures()  # left unread, they would be taken for the next jobs
        return error
