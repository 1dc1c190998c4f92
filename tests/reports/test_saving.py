"""Saving replaces only what fitreport wrote, and leaves a file's permissions and links alone."""

import errno
import io
import os
import shutil
import stat
import zipfile
from pathlib import Path

import pypdf
import pytest
from support import ROOT, TIPS

import fitreport
from fitreport import InputError
from fitreport.cli import main
from fitreport.output.files import write_files
from fitreport.output.pdf import make_pdf

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
FILES = ["tips.html", "tips.pdf", "tips.json", "tips.eml", "tips_figures/main.png"]


@pytest.fixture(scope="module")
def report(tmp_path_factory, pango):
    """From a template that names another generator, and with its email in the current folder."""
    templates = tmp_path_factory.mktemp("templates")
    (templates / "report.html").write_text('<meta name="generator" content="Acme"><title>t</title>')
    return fitreport.report(TIPS, y="tip", x="size", templates=templates, eml="tips.eml")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def listing():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("folder", [".", "new/.."])
def test_a_users_file_stops_the_saving(report, name, folder):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text('{"schema": 1, "summary": ["my notes on fitreport"]}')
    before = listing()
    with pytest.raises(InputError, match=f"{Path(name).name}' was not written by fitreport"):
        report.save(folder)
    assert listing() == before


def test_its_own_files_are_replaced_whatever_the_template(report):
    report.save(".")
    assert report.replaced == []
    assert set(report.save(".")) == set(report.replaced) > set(map(Path, FILES))


def test_a_users_work_on_a_report_is_theirs(report):
    report.save(".")
    commented, saved = pypdf.PdfWriter("tips.pdf", incremental=True), io.BytesIO()
    commented.add_outline_item(title="Read this first", page_number=0)
    commented.write(saved)
    for name, content in (
        ("tips.pdf", saved.getvalue()),
        ("tips.pdf", make_pdf("<title>Mine</title>fitreport", list)),
        ("tips.html", f"<html><head></head><body>{report._repr_html_()}".encode()),
        ("tips.html", (ROOT / "templates" / "report.html").read_bytes()),
        ("tips.eml", b"Received: from a server\r\n" + Path("tips.eml").read_bytes()),
        ("tips_figures/main.png", report.figures["diagnostics"]),
    ):
        Path(name).write_bytes(content)
        with pytest.raises(InputError, match="not written by fitreport"):
            report.save(".")
        Path(name).unlink()


def test_what_the_first_release_wrote_is_recognised(capsys, monkeypatch, pango):
    """The archive is never regenerated: it stands for the files that users have."""
    with zipfile.ZipFile(Path(__file__).with_name("written-by-0.1.0.zip")) as archive:
        archive.extractall()
    monkeypatch.chdir("tagged")
    options = ["--templates", "t", "-o", ".", "--eml", "d.eml", "--sections", "summary"]
    assert main(["d.csv", "-y", "y", "-x", "x", *options]) == 0
    assert "Replaced the earlier d.html, d.pdf, d.json" in capsys.readouterr().out


@pytest.mark.parametrize("template", ["report.html", "theme.css"])
def test_a_report_never_takes_the_place_of_a_template(template, capsys):
    Path("t").mkdir()
    shutil.copy(ROOT / "templates" / template, "t")
    before = listing()
    options = ["--name", "report", "--format", "html", "--sections", "summary"]
    assert main(["demo", "--templates", "t", "-o", "t", *options]) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert listing() == before


@posix_only
def test_permissions_and_links_stay(report):
    Path("elsewhere").mkdir()
    for name in FILES[:4]:
        Path(name).symlink_to(f"elsewhere/{name}")
    report.save(".")
    modes = dict(zip(FILES, (0o600, 0o640, 0o444, 0o664, 0o600), strict=True))
    for name, mode in modes.items():
        Path(name).chmod(mode)
    report.save(".")
    assert {name: stat.S_IMODE(Path(name).stat().st_mode) for name in FILES} == modes
    assert all(Path(name).is_symlink() for name in FILES[:4])
    assert Path("elsewhere/tips.pdf").read_bytes() == report.pdf


@posix_only
def test_a_link_in_a_circle_is_left_alone():
    Path("a").symlink_to("a")
    with pytest.raises(InputError, match="Cannot write"):
        write_files({Path("a"): b"new"})
    assert Path("a").is_symlink()


def test_a_file_that_is_open_in_a_viewer_is_no_full_disk(monkeypatch):
    def as_windows_does(draft, path):
        raise PermissionError(errno.EACCES, "Access is denied")

    Path("a.pdf").write_text("earlier")
    monkeypatch.setattr(Path, "replace", as_windows_does)
    with pytest.raises(InputError, match="PDF viewer, close it") as raised:
        write_files({Path("a.pdf"): b"new"})
    assert "room" not in str(raised.value)
    assert listing() == {Path("a.pdf"): b"earlier"}
