"""Writing files so that each is always a whole old one or a whole new one."""

import contextlib
import errno
import hashlib
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from fitreport.errors import InputError
from fitreport.output.provenance import is_ours

_DRAFT_SUFFIX = ".fitreport-draft"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_files(contents: Mapping[Path, bytes], writer: str = "report") -> None:
    """Write every file as a draft, and put them in place, in order, once all are safely on disk.

    A link is written through. The drafts carry the `writer`'s name, so that it can clear its own
    and leave another's alone.
    """
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        for path, content in contents.items():
            folder = path_once_written(path).parent
            earlier = _earlier_file(path)
            for needed in (path.parent, folder):
                needed.mkdir(parents=True, exist_ok=True)
            drafts[path] = folder / f".{secrets.token_hex(8)}.{writer}{_DRAFT_SUFFIX}"
            with drafts[path].open("xb") as file:
                if earlier is not None:
                    _copy_permissions(path_once_written(path), earlier, drafts[path])
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            _put_in_place(draft, path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink(missing_ok=True)


def _earlier_file(path: Path) -> os.stat_result | None:
    try:
        # /dev/stdout leads to a pipe that has no path of its own.
        status = (path if path.exists() else path_once_written(path)).stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        kind = "folder" if stat.S_ISDIR(status.st_mode) else "device or pipe"
        raise InputError(f"Cannot write '{path}': a {kind} has that name. Choose another name.")
    return status


def _copy_permissions(path: Path, status: os.stat_result, draft: Path) -> None:
    """As far as this user may: only root can give a file away, and some disks have no owners."""
    if hasattr(os, "chown"):
        for owner in (-1, status.st_uid):
            with contextlib.suppress(OSError):
                os.chown(draft, owner, status.st_gid)
    with contextlib.suppress(OSError):
        shutil.copystat(path, draft)  # with Linux's access lists; writing then renews the date


def _put_in_place(draft: Path, path: Path) -> None:
    try:
        draft.replace(path_once_written(path))
    except PermissionError as error:  # the folder took the draft, so the file itself is held
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. If it is open in another program, such as "
            "a PDF viewer, close it and try again."
        ) from None


def cannot_write(path: Path, error: OSError) -> InputError:
    remedy = "Make room" if error.errno in _NO_ROOM else "Check that its folder can be written to"
    return InputError(
        f"Cannot write '{path}': {error.strerror or error}. {remedy}, or choose another output "
        "folder."
    )


def remove_drafts(folder: Path, writer: str) -> None:
    """What this writer left behind when it was killed."""
    with contextlib.suppress(OSError):
        for draft in folder.glob(f".*.{writer}{_DRAFT_SUFFIX}"):
            draft.unlink()


def file_sha256(path: Path) -> str:
    """Empty for anything but a file that can be read."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


class Inputs:
    """Files that must not be written over, under whatever name or link they are reached."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._identities = set(map(_identity, paths))

    def protect_from(self, targets: Iterable[Path]) -> None:
        for target in targets:
            if _identity(target) in self._identities:
                raise would_overwrite(target)


def would_overwrite(path: Path) -> InputError:
    return InputError(
        f"Writing '{path}' would overwrite the data, or another file that is needed. Choose "
        "another name or folder."
    )


def _identity(path: Path) -> tuple[int, int] | str:
    path = path_once_written(path)
    with contextlib.suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return os.path.normcase(path)


def path_once_written(path: Path) -> Path:
    """new/../data.csv leads nowhere now, but is the data as soon as writing has made new/."""
    return Path(os.path.realpath(path))


def remove_stale_figures(folder: Path, current: set[Path]) -> None:
    """Figures that an earlier run wrote, and that this report no longer has."""
    for path in set(folder.glob("*.png")) - current:
        if is_ours(path):
            with contextlib.suppress(OSError):
                path.unlink()
