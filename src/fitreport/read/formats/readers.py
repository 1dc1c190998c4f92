"""From a part of a source to its columns as they are written. Each reader is imported late."""

from concurrent.futures import Future
from dataclasses import replace

from fitreport.errors import InputError
from fitreport.limits import MAX_JSON_BYTES
from fitreport.read.formats.grid import Grid
from fitreport.read.formats.unpacking import Format, unpack
from fitreport.read.layout import Layout
from fitreport.read.locate.finding import find_table
from fitreport.read.sizes import check_size
from fitreport.read.sources.fetch import fetch, from_sqlite
from fitreport.read.sources.parts import Part
from fitreport.spec import Spec

_QUERY_NOTE = "The rows are the result of a query, and their lines count from 2, as under a header."


def read_part(part: Part, spec: Spec) -> tuple[Layout, Future[str], int]:
    """Its layout, the hash of its content, and its size when unpacked."""
    file, data = unpack(part.name, fetch(part, spec))
    place, size = f"'{part.name}'", len(data)
    if part.is_query:
        layout = _query_result(place, data)
    else:
        _refuse_unused_choice(place, file.format, spec)
        if file.format in ("text", "workbook"):
            grid = _grid(place, file.format, data, spec)
            del data  # as large as the grid, and no longer needed
            layout = find_table(grid, spec.header_row)
        else:
            layout = _other(part.name, file.format, data, spec)
    return replace(layout, notes=[*file.notes, *layout.notes]), file.sha256, size


def _refuse_unused_choice(place: str, format: Format, spec: Spec) -> None:
    """To pass over a query would be to report on rows that it leaves out."""
    if spec.query is not None and format != "sqlite":
        raise InputError(f"--query needs a database, and {place} is not one. Use --where.")
    if spec.table is not None and format not in ("sqlite", "json", "html"):
        raise InputError(
            f"--table needs a database, JSON or a web page, and {place} is none of these. Leave "
            "it out; --sheet chooses a workbook's sheet."
        )


def _grid(place: str, format: Format, data: bytes, spec: Spec) -> Grid:
    from fitreport.read.formats.text.delimited import read_delimited, unwrapped

    if format == "text":
        return unwrapped(read_delimited(place, data, spec), spec)
    from fitreport.read.formats.workbook import read_workbook

    return unwrapped(read_workbook(place, data, spec.sheet), spec)


def _other(name: str, format: Format, data: bytes, spec: Spec) -> Layout:
    place = f"'{name}'"
    if format == "sqlite":  # out of an archive, a download or a pipe
        return _query_result(place, from_sqlite(name, data, spec))
    if format == "html":
        from fitreport.read.formats.html import declared_encoding, read_html

        return read_html(place, _text(place, data, spec.encoding or declared_encoding(data)), spec)
    if format == "json":
        from fitreport.read.formats.json_records import read_json
        from fitreport.read.formats.undated import with_dates

        check_size(name, len(data), MAX_JSON_BYTES)
        return with_dates(read_json(place, _text(place, data, spec.encoding), spec.table))
    if format in ("parquet", "arrow"):
        from fitreport.read.formats.arrow import read_arrow_file, read_parquet
        from fitreport.read.formats.frames import frame_layout

        read = read_parquet if format == "parquet" else read_arrow_file
        return frame_layout(place, read(place, data))
    from fitreport.read.formats.statistical import read_statistical

    return read_statistical(place, format, data, spec)


def _query_result(place: str, data: bytes) -> Layout:
    from fitreport.read.formats.arrow import read_arrow_file
    from fitreport.read.formats.frames import frame_layout
    from fitreport.read.formats.undated import with_dates

    layout = with_dates(frame_layout(place, read_arrow_file(place, data)))
    return replace(layout, notes=[_QUERY_NOTE])


def _text(place: str, data: bytes, encoding: str | None) -> str:
    from fitreport.read.formats.encoding import to_utf8

    return to_utf8(place, data, encoding)[0].decode()
