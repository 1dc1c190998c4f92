"""The document through the Jinja2 templates, for the browser or for the PDF."""

import mimetypes
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import jinja2
from PIL import Image

from fitreport.document.blocks import Document, TableBlock
from fitreport.document.charts import theme
from fitreport.errors import InputError
from fitreport.limits import MAX_LOGO_BYTES
from fitreport.output.embedding import data_url, font_faces, sized_image
from fitreport.output.filters import FILTERS
from fitreport.output.provenance import tagged
from fitreport.resources import TEMPLATES
from fitreport.spec import Spec
from fitreport.version import __version__

_LOGO_TYPES = ("image/png", "image/jpeg", "image/svg+xml")
_ACCENT = re.compile(r"--accent\s*:\s*(#(?:[0-9a-fA-F]{3}){1,2})\b")


@cache
def _environment(folder: str | None) -> jinja2.Environment:
    built_in = jinja2.FileSystemLoader(TEMPLATES)
    loaders: list[jinja2.BaseLoader] = [built_in, jinja2.PrefixLoader({"fitreport": built_in})]
    if folder is not None:
        loaders.insert(0, jinja2.FileSystemLoader(folder))
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=jinja2.select_autoescape(disabled_extensions=("txt",), default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters.update(FILTERS)
    return environment


def render_template(name: str, folder: str | None, **context: object) -> str:
    """A built-in template, or the file of the same name in the user's folder."""
    if folder is not None and not Path(folder).is_dir():
        raise InputError(f"There is no folder '{folder}'. Give --templates a folder of templates.")
    try:
        template = _environment(folder and str(Path(folder).resolve())).get_template(name)
        # A file name or an argument that was not valid text must not stop the page being saved.
        return template.render(context).encode(errors="replace").decode()
    except (jinja2.TemplateError, UnicodeDecodeError, RecursionError) as error:
        if folder is None:
            raise
        where = (
            f" ({error.name}, line {error.lineno})"
            if isinstance(error, jinja2.TemplateSyntaxError)
            else ""
        )
        raise InputError(
            f"A template in '{folder}' cannot be used{where}: {type(error).__name__}: {error}"
        ) from None


def render_html(
    document: Document,
    spec: Spec,
    images: Mapping[str, str],
    for_pdf: bool,
    narrow: Mapping[str, bytes] | None = None,
    index: str = "",
) -> str:
    """`images` gives each figure's src, `narrow` its PNG for a phone, and `index` a build's URL."""
    page = render_template(
        "report.html",
        spec.templates,
        report=document,
        images=images,
        narrow_images={name: sized_image(png) for name, png in (narrow or {}).items()},
        anchors=_anchors(document),
        index=index,
        logo=logo_url(spec),
        for_pdf=for_pdf,
        fonts="" if for_pdf else font_faces(),
        version=__version__,
    )
    return tagged(page)


def _anchors(document: Document) -> set[str]:
    """What a link can lead to, which depends on the sections that the report has."""
    tables = (
        b for section in document.sections for b in section.blocks if isinstance(b, TableBlock)
    )
    rows = {row[0].anchor for table in tables for row in table.rows}
    return rows - {""} | {f"figure-{figure.name}" for figure in document.figures}


def accent_colour(spec: Spec) -> str:
    """The stylesheet's --accent, which the figures share."""
    styles = "".join(render_template(name, spec.templates) for name in ("report.css", "theme.css"))
    return str([theme.ACCENT, *_ACCENT.findall(styles)][-1])


def logo_url(spec: Spec) -> str:
    if spec.logo is None:
        return ""
    path, kind = Path(spec.logo), mimetypes.guess_type(spec.logo)[0]
    if kind not in _LOGO_TYPES:
        raise InputError(f"The logo '{path}' must be a .png, .jpg or .svg file.")
    try:
        if path.stat().st_size > MAX_LOGO_BYTES:
            raise InputError(
                f"The logo '{path}' is over {MAX_LOGO_BYTES // 10**6} MB. Use a smaller one."
            )
        content = path.read_bytes()
        if kind == "image/svg+xml":
            ElementTree.fromstring(content)
        else:
            with Image.open(path) as image:
                image.load()
    except (OSError, SyntaxError) as error:
        reason = getattr(error, "strerror", None) or "it is not a valid image"
        raise InputError(f"The logo '{path}' cannot be read: {reason}. Check --logo.") from None
    return data_url(content, kind)
