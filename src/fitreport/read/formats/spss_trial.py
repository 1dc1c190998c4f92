"""Opening an SPSS file in a process of its own, since a damaged one can crash pyreadstat."""

import contextlib
import io
from functools import partial

from fitreport.child import Child, Died


def crashes_its_reader(data: bytes, encoding: str | None) -> bool:
    with Child() as child:
        child.send(partial(_open, data, encoding))
        try:
            child.result()
        except Died:
            return True
    return False


def _open(data: bytes, encoding: str | None) -> None:
    import pyreadstat

    with contextlib.suppress(Exception):  # the real reading meets it again, and tells it
        pyreadstat.read_sav(io.BytesIO(data), encoding=encoding, row_limit=1, output_format="dict")
