"""Writing files so that each is always a whole old one or a whole new one."""

import contextlib
import os
import secrets
from collections.abc import Mapping
from pathlib import Path

from fitreport.errors import InputError

_DRAFT_SUFFIX = ".fitreport-draft"


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file as a draft, and put them in place only once all are safely on disk."""
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        for path, content in contents.items():
            if path.is_dir():
                raise InputError(
                    f"Cannot write '{path}': a folder has that name. Choose another --name."
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{secrets.token_hex(8)}{_DRAFT_SUFFIX}")
            with drafts[path].open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror or error}. Check that its folder can be "
            "written to and has room, or choose another with -o."
        ) from None
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink(missing_ok=True)


def figure_mark(file_name: str) -> str:
    """What a figure carries inside it, to tell it from a user's own file or renamed copy."""
    return f"fitreport figure {file_name};"


def remove_stale_figures(folder: Path, current: set[Path]) -> None:
    """Figures that an earlier run wrote, and that this report no longer has."""
    for path in set(folder.glob("*.png")) - current:
        with contextlib.suppress(OSError):
            with path.open("rb") as file:
                ours = figure_mark(path.name).encode(errors="replace") in file.read(2_000)
            if ours:
                path.unlink()
