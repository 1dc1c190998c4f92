"""A report as a letter: page one as text and as HTML, with the PDF attached."""

import datetime
import hashlib
from collections.abc import Mapping

from fitreport.document.blocks import Document
from fitreport.output.drawing import draw
from fitreport.output.file_names import file_name
from fitreport.output.html import accent_colour, render_template
from fitreport.output.mail.message import encodable, one_line, plain_letter
from fitreport.spec import Spec

_DPI = 264  # two pixels to each that email.html shows
_LONGEST_TITLE = 200
_LONGEST_TITLE_IN_SUBJECT = 80
# Not from mimetypes, whose answers depend on the machine.
_MEDIA_TYPES = {
    "html": ("text", "html"),
    "pdf": ("application", "pdf"),
    "json": ("application", "json"),
    "docx": ("application", "vnd.openxmlformats-officedocument.wordprocessingml.document"),
    "xlsx": ("application", "vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "csv": ("text", "csv"),
}


def write_letter(
    document: Document, spec: Spec, name: str, attached: Mapping[str, bytes], remark: str
) -> bytes:
    """`attached` has each file by its kind, the whole report first. `remark` is only for mail."""
    # One picture has to serve every screen, and only a narrow one can be read on a phone.
    figure = draw(document.cover.figure.chart, accent_colour(spec), narrow=True, dpi=_DPI)
    names = {kind: encodable(file_name(name, kind)) for kind in attached}
    # Named after its content, since some clients mix up equal IDs within a thread.
    figure_id = f"{hashlib.sha256(figure).hexdigest()[:24]}@fitreport"
    context = {
        "report": document,
        "title": one_line(document.title, _LONGEST_TITLE),
        "author": one_line(document.author, _LONGEST_TITLE),
        "remark": remark,
        "figure": f"cid:{figure_id}",
        "accent": accent_colour(spec),
        "attachment": next(iter(names.values())),
    }
    text, page = (
        render_template(file, spec.templates, **context) for file in ("email.txt", "email.html")
    )
    topic = one_line(spec.title or name, _LONGEST_TITLE_IN_SUBJECT)
    date = datetime.datetime.fromisoformat(document.created)
    letter = plain_letter(f"{topic}: {document.cover.headline}", text, date)
    letter.add_alternative(encodable(page), subtype="html", cte="quoted-printable")
    *_, html_part = letter.iter_parts()
    html_part.add_related(
        figure, "image", "png", cid=f"<{figure_id}>", disposition="inline", filename="figure.png"
    )
    html_part.set_param("type", "text/html")  # RFC 2387 requires it of multipart/related
    for kind, content in attached.items():
        letter.add_attachment(content, *_MEDIA_TYPES[kind], filename=names[kind])
    # Fixed boundaries give the same bytes each time. Neither encoding in use can produce "=_".
    for number, part in enumerate(letter.walk()):
        if part.is_multipart():
            part.set_boundary(f"=_fitreport_{number}_")
    return letter.as_bytes()
