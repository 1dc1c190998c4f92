"""What fitreport does to the process and the machine, and how it meets other systems."""

import io
import os
import subprocess
import sys

import pytest
from fontTools.ttLib import TTFont
from support import line_table

from fitreport.cli.console import say
from fitreport.errors import NoPdf
from fitreport.output import weasy
from fitreport.resources import FONTS
from fitreport.shell import shell_word

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it sets Linux's variables")

THREADS = """
import sys, fitreport
from concurrent.futures import ThreadPoolExecutor
options = {"format": "json", "templates": ".", "sections": "summary"}
reports = [fitreport.report("d.csv", **options) for _ in range(4)]
class Watched(type(sys)):
    def __setattr__(self, name, value):
        assert name != "stdout"
        super().__setattr__(name, value)
sys.__class__ = Watched
with ThreadPoolExecutor(4) as threads:
    print(*threads.map(lambda report: report.pdf[:4].decode(), reports))
"""


@pytest.fixture
def python(tmp_path):
    """Runs Python beside a small table and a layout that is quick to typeset."""
    table = line_table(30)[0]
    table.assign(y=-table["y"]).to_csv(tmp_path / "d.csv", index=False)
    os.utime(tmp_path / "d.csv", (0, 1_700_000_000))  # or a build waits for it to be still
    (tmp_path / "report.html").write_text("<title>Short</title><p>Short")
    (tmp_path / "r.toml").write_text(
        '[[report]]\ndata = "d.csv"\ntemplates = "."\nsections = "summary"'
    )

    def python(*arguments, **environment):
        environment |= {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        command, environment = [sys.executable, *arguments], os.environ | environment
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return python


@on_linux
@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (("-m", "fitreport", "d.csv", "--templates", ".", "--sections", "summary"), b"d.pdf"),
        (("-m", "fitreport", "build", "r.toml"), b"1 built"),
        (("-c", THREADS), b"%PDF %PDF %PDF %PDF"),
    ],
    ids=["command", "build", "threads"],
)
def test_a_pdf_leaves_no_temporary_folder_and_stdout_alone(
    python, pango, tmp_path_factory, arguments, printed
):
    temporary = tmp_path_factory.mktemp("temporary")
    assert printed in python(*arguments, TMPDIR=str(temporary))
    assert list(temporary.iterdir()) == []


def test_output_in_a_windows_code_page_loses_no_character(python):
    options = ("-y", "é東 = y", "-x", "x", "--format", "json")
    said = python("-m", "fitreport", "d.csv", *options, PYTHONIOENCODING="cp1252").decode("cp1252")
    assert "?" not in said and "é\\u6771" in said


@pytest.mark.parametrize(
    ("encoding", "written"), [("cp1252", "-2 x 10^-15 <= é"), ("utf-8", "−2 × 10⁻¹⁵ ≤ é")]
)
def test_numbers_keep_their_meaning_in_any_encoding(monkeypatch, encoding, written):
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding))
    say("−2 × 10⁻¹⁵ ≤ é")
    assert stream.buffer.getvalue().decode(encoding).strip() == written


@on_linux
def test_a_font_installed_after_matplotlib_listed_them_is_used(python, tmp_path):
    rare_kana = 0x1B002
    font = TTFont(FONTS[400])
    for record in font["name"].names:
        record.string = "A Sans" if record.nameID in (1, 4, 16) else record.string
    table = font["cmap"].tables[0].newSubtable(12)
    table.platformID, table.platEncID, table.language = 3, 10, 0
    table.cmap = {rare_kana: font.getBestCmap()[ord("a")]}
    font["cmap"].tables = [table]
    (tmp_path / "later").mkdir()
    font.save(tmp_path / "later" / "kana.ttf")
    (tmp_path / "later" / "broken.ttf").write_text("no font")
    code = (
        "import os, matplotlib.font_manager; os.rename('later', 'fonts')\n"
        "from fitreport.output.drawing.fonts import typeset\n"
        f"text, font = typeset(chr({rare_kana}), 9, False); print(ord(text), font.get_family()[-1])"
    )
    assert python("-c", code, XDG_DATA_HOME=str(tmp_path)).strip() == b"%d A Sans" % rare_kana


def test_on_a_mac_homebrew_is_searched_and_the_real_error_is_shown(monkeypatch, tmp_path):
    dyld = pytest.importorskip("ctypes.macholib.dyld")
    (tmp_path / "libpango-1.0.dylib").touch()
    (tmp_path / "weasyprint.py").write_text(
        "from ctypes.macholib.dyld import dyld_find\n"
        "raise OSError(dyld_find('libpango-1.0.dylib', env={}) + ' has the wrong architecture')"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.setattr(dyld, "DEFAULT_LIBRARY_FALLBACK", [])
    monkeypatch.setattr(weasy, "_HOMEBREW_LIBRARIES", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(NoPdf, match=r"brew install pango.*dylib has the wrong architecture"):
        weasy.load_weasyprint.__wrapped__()


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("total_bill", "total_bill"),
        ("", '""'),
        ("log(price)", '"log(price)"'),
        ("size>2", '"size>2"'),
        ("`R&D` ^ 2 == 'a b'", "\"`R&D` ^ 2 == 'a b'\""),
        ('day == "a>b"', '"day == ""a>b"""'),
        ("a b\\", '"a b\\\\"'),
        ("x % 2 == y %PATH%", '"x % 2 == y %PATH"^%""'),
    ],
)
def test_printed_commands_are_quoted_for_cmd_on_windows(monkeypatch, text, quoted):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell_word(text) == quoted
