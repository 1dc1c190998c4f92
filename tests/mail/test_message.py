"""What the message holds, from the Python interface and from the command."""

import datetime
import email
import email.policy
import errno
import html
import io
import shutil
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import fitreport
from fitreport import pipeline
from fitreport.cli import main
from fitreport.errors import NoPdf
from fitreport.output import pdf
from fitreport.output.mail.addresses import Address, recipients
from fitreport.output.mail.message import addressed, one_line, plain_letter
from fitreport.resources import SAMPLE

A, B = "a@example.com", "b@example.com"
TITLE = "Café <b>tips</b>\r\nBcc: spy@example.com"
NOW = datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC)


def parsed(content):
    return email.message_from_bytes(content, policy=email.policy.default)


@pytest.fixture(scope="module")
def report():
    options = {"y": "tip", "x": "total_bill", "title": TITLE, "name": "café", "email": A}
    options["sections"] = "summary"
    return fitreport.Report(fitreport.analyze(SAMPLE, **options))


@pytest.fixture
def command(tmp_path, monkeypatch):
    """On a small table with a one-line layout, which is quick to typeset."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "report.html").write_text("<title>Short</title><p>Short")
    (tmp_path / "d.csv").write_text("x,y\n" + "".join(f"{i},{i + i % 3}\n" for i in range(12)))
    quick = ["d.csv", "-y", "y", "-x", "x", "--format", "json", "--templates", "."]
    return lambda *more: main([*quick, "--sections", "summary", *more])


def test_the_body_is_page_one_with_the_figure_inline_and_the_pdf_attached(report):
    message, cover = parsed(report.message().as_bytes()), report.document.cover
    parts = {part.get_content_type(): part for part in message.walk()}
    assert list(parts) == [
        *("multipart/mixed", "multipart/alternative", "text/plain"),
        *("multipart/related", "text/html", "image/png", "application/pdf"),
    ]
    text, page = (parts[kind].get_content() for kind in ("text/plain", "text/html"))
    for said in (cover.headline, cover.answer, *cover.cautions, *(r.finding for r in cover.card)):
        assert said in text
        assert said in html.unescape(page)
    assert f'src="cid:{parts["image/png"]["Content-ID"][1:-1]}"' in page
    assert parts["image/png"].get_content().startswith(b"\x89PNG")
    assert parts["application/pdf"].get_content() == report.pdf
    assert parts["application/pdf"].get_filename() == "café.pdf"
    assert len(parts["multipart/alternative"].as_bytes()) < 100_000
    assert not any(unsafe in page for unsafe in ("<style", "<script", "<svg", "data:", "var(--"))


def test_a_title_stays_text(report):
    content = report.message().as_bytes()
    message, headline = parsed(content), report.document.cover.headline
    assert message["Subject"] == f"Café <b>tips</b> Bcc: spy@example.com: {headline}"
    assert message["Bcc"] is None
    assert "<b>tips" not in message.get_body(("html",)).get_content()
    assert content.isascii()
    assert not any(part.defects for part in message.walk())


@given(st.text(max_size=300))
@example("=?utf-8?q?x=0D=0ABcc:_spy@example.com?=")
@example("é " * 100)
@example("x" * 200)
@settings(max_examples=40, deadline=None, database=None)
def test_any_subject_arrives_as_written(subject):
    content = addressed(plain_letter(subject, "", NOW).as_bytes(), Address(A), [Address(B)])
    message = parsed(content)
    assert message["Subject"] == one_line(subject, 250)
    assert len(message.keys()) == 9
    assert max(map(len, content.split(b"\r\n"))) <= 78


def test_names_in_addresses_arrive_as_written():
    to = recipients([f'"Équipe, Nord" <{A}>', f"Sales, all <{B}>", A.upper()])
    message = parsed(addressed(plain_letter("x", "", NOW).as_bytes(), Address(A), to))
    shown = [(address.display_name, address.addr_spec) for address in message["To"].addresses]
    assert shown == [("Équipe, Nord", A), ("Sales, all", B)]


def test_python_sends_the_message_and_raises_if_anyone_is_missed(report, serve):
    inbox = serve("starttls")
    assert report.send() == [A]
    assert inbox.received[0][1]["Message-ID"] == report.message()["Message-ID"]
    inbox.rcpt_scripts = {B: ["550 Unknown"]}
    with pytest.raises(fitreport.InputError, match=B) as raised:
        report.send([A, B])
    assert list(raised.value.missed) == [B]
    with pytest.raises(fitreport.InputError, match="nobody"):
        report.send([])


def test_the_command_names_who_was_refused_and_writes_what_it_sent(
    command, serve, tmp_path, capsys
):
    inbox = serve()
    inbox.rcpt_scripts = {B: ["550 Unknown"]}
    assert command("--email", A, "--email", B, "--eml", "m.eml") == 3
    shown = capsys.readouterr()
    assert f"Mailed {A}" in shown.out
    assert f"not sent to {B}" in shown.err
    written, sent = parsed((tmp_path / "m.eml").read_bytes()), inbox.received[0][1]
    assert (written["To"], written["Subject"]) == (sent["To"], sent["Subject"])
    assert [part.get_payload(decode=True) for part in written.walk()] == [
        part.get_payload(decode=True) for part in sent.walk()
    ]
    assert sent["X-Unsent"] is None


def test_a_log_on_a_full_disk_holds_up_no_mail_but_fails_scores(command, serve, monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    inbox = serve()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Full()))
    assert (command("--email", A), inbox.recipients) == (0, [[A]])
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Full()))
    assert main(["score", "reports/d.json", "d.csv"]) == 2


@pytest.mark.parametrize("sender", [None, B])
def test_an_eml_is_a_draft_from_whoever_opens_it(command, configure, tmp_path, sender):
    configure(**{"from": sender or ""})
    assert command("--eml", "m.eml") == 0
    draft = parsed((tmp_path / "m.eml").read_bytes())
    assert (draft["X-Unsent"], draft["From"], draft["Auto-Submitted"]) == ("1", sender, None)


def test_without_a_host_the_report_is_written_and_nothing_is_sent(command, tmp_path, capsys):
    assert command("--email", A) == 3
    assert "FITREPORT_SMTP_HOST" in capsys.readouterr().err
    assert (tmp_path / "reports" / "d.json").exists()


def test_a_fixed_date_gives_the_same_bytes(command, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    assert command("--eml", "1.eml") == command("--eml", "2.eml") == 0
    assert (tmp_path / "1.eml").read_bytes() == (tmp_path / "2.eml").read_bytes()


def test_without_pango_the_html_is_attached_instead(command, tmp_path, monkeypatch):
    def no_pango():
        raise NoPdf("No Pango.")

    monkeypatch.setattr(pdf, "load_weasyprint", no_pango)
    assert command("--eml", "m.eml") == 0
    (attachment,) = parsed((tmp_path / "m.eml").read_bytes()).iter_attachments()
    assert attachment.get_filename() == "d.html"


@pytest.mark.parametrize(
    "wrong",
    [
        *(("--email", text) for text in ("team", "a@", f"{A}, {B}", f"{A}\nBcc: {B}", "é@x.fr")),
        ("--eml", "d.csv"),
        ("--eml", "reports/../d.csv"),
    ],
)
def test_bad_mail_options_are_refused_before_the_work(command, monkeypatch, capsys, wrong):
    monkeypatch.delattr(pipeline, "make_report")
    assert command(*wrong) == 2
    assert "Traceback" not in capsys.readouterr().err


@pytest.mark.parametrize("options", [{}, {"name": "other", "eml": "new/../tips.json"}])
def test_saving_never_overwrites_the_data(report, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "tips.json")
    made = fitreport.report("tips.json", y="tip", x="total_bill", format="json", **options)
    made.letter = report.letter
    with pytest.raises(fitreport.InputError, match="overwrite the data"):
        made.save(".")
    assert (tmp_path / "tips.json").read_bytes() == SAMPLE.read_bytes()
