"""What a report's files are called."""

import re
from pathlib import Path


def default_name(file_name: str) -> str:
    """A data file's name without its extensions, or anything that a file name cannot hold."""
    stem = Path(re.sub(r"(?i)\.(gz|zip)$", "", file_name))
    name = stem.stem if re.fullmatch(r"\.[A-Za-z]\w{1,6}", stem.suffix) else stem.name
    return safe_name(name) or "report"


def safe_name(text: str, most_bytes: int = 200) -> str:
    safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", text).strip(". ")
    return safe.encode(errors="replace")[:most_bytes].decode(errors="ignore")


def file_name(name: str, kind: str) -> str:
    """The CSV holds no report, and under the report's name it would often be the data."""
    return f"{name}_rows.csv" if kind == "csv" else f"{name}.{kind}"


def figure_folder(folder: Path, name: str) -> Path:
    return folder / f"{name}_figures"
