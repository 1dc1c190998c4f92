"""From bytes to UTF-8. Only Unicode and Western European text can be told without being named."""

import codecs
import re

from fitreport.errors import InputError
from fitreport.read.names import CODE_PAGES

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_GLANCE = 200_000  # characters
_MOST_WORDS = 500
# A word with its accents where Western languages usually have them, and signs only around it.
_WESTERN = (
    r"(?!.*[à-ÿ]{4}|.*[áíú].*[øæè]|.*[øæè].*[áíú]|.*[äöü]û)(?=.*[a-z]|[àáéèåíóôøäö]$)"
    r"(?:[a-zéäöüßåáíóúàçôîïëø]|[âêû][a-zç]|ã[oe]|(?<=[aeiouáéíóú])ñ[aeiouáéíóú]|õ(?=[a-z]+$)"
    r"|œ[ui]|(?<!i)æ(?!$)|è(?:$|s$|[^aeiou]{1,2}e)|(?<![aeiouy])[èò][b-df-hj-np-tv-z]"
    r"|[ìòù]$|[šž](?=[aeiouäö])|(?<=.)[’´·–](?=.))+"
)
_UTF8_IN_A_WORD = re.compile(rb"\xc3(?:(?<=[a-z].)[\x9f-\xbf]|[\x80-\xbf][a-z]{2})")
_SIGNS = "€£¥¢°²³µ‘’“”„«»–—…•·§©®™±×½¼¾ºª¿¡‰†\xa0"


def to_utf8(place: str, raw: bytes, given: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it was in."""
    if not given and raw.isascii() and b"\0" not in raw:
        return raw, "utf-8"  # there is nothing to decode, and chardet takes 0.08 s to start
    encoding = given or _detected(raw, _ENCODINGS)
    if encoding is None:
        raise InputError(
            f"{place} is not text, a workbook or Parquet. Save the table as CSV or xlsx, or name "
            "its encoding with --encoding."
        )
    try:
        text = raw.decode(encoding)
        codec = codecs.lookup(encoding).name
        data = raw if codec in ("ascii", "utf-8") else text.encode()
    except LookupError:
        raise InputError(
            f"There is no encoding '{encoding}'. --encoding takes a name such as utf-8 or cp1252."
        ) from None
    except ValueError:
        raise InputError(
            f"{place} is not {encoding} text. Name its encoding with --encoding, as in "
            "--encoding cp1250, or save it as UTF-8."
        ) from None
    if codec == "cp1252" and not given:
        _require_one_encoding(place, raw)
        _require_western(place, text)
    if data.startswith(codecs.BOM_UTF8) or codec == "utf-8-sig":
        data = data.replace(codecs.BOM_UTF8, b"")  # files that were joined have one each
    return data, encoding


def _detected(raw: bytes, among: list[str]) -> str | None:
    import chardet

    # All of it, since the only accent may be on the last line.
    return chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=among)["encoding"]


def _require_one_encoding(place: str, raw: bytes) -> None:
    if found := _UTF8_IN_A_WORD.search(raw):
        line = raw.count(b"\n", 0, found.start()) + 1
        raise InputError(
            f"{place} is UTF-8 on line {line:,} but not throughout, so its words would be garbled. "
            "Save all of it in one encoding, or read it as it is with --encoding cp1252."
        )


def _require_western(place: str, text: str) -> None:
    """Nearly any bytes are valid Windows-1252, so only the words can show that a file is not.

    The detector alone takes one short Western list in six for foreign, so it is asked only about
    files with words that no Western language would spell so.
    """
    start = re.search(r"[^\0-\x7f]", text)
    glance = text[max(start.start() - 50, 0) :][:_GLANCE] if start else ""
    found = dict.fromkeys(re.findall(r"[A-Za-z\x80-\x9f\xa1-\uffff]+", glance))
    words = [word for word in found if not word.isascii()][:_MOST_WORDS]
    sample = " ".join(words)
    # Hungarian's ő shows as õ, which Portuguese has only in õe, and Estonian never with an acute.
    if (
        re.search("õ(?!e)", sample)
        and re.search("[áéíóú]", sample)
        and not re.search("[äãç]", sample)
    ):
        other: str | None = "cp1250"
    elif 6 * sum(not _is_western(word) for word in words) > len(words):
        other = _detected(sample.encode("cp1252"), ["cp1252", *CODE_PAGES])
    else:
        return
    if other and sample.encode("cp1252").decode(other, "replace") != sample:
        raise InputError(
            f"{place} is neither UTF-8 nor Western European text, so its words would be garbled. "
            "Save it as UTF-8, or name its encoding, perhaps --encoding "
            f"{codecs.lookup(other).name}. If it is Western after all, give --encoding cp1252."
        )


def _is_western(word: str) -> bool:
    core = word.strip(_SIGNS)
    if len(word) - len(core) > 2 or re.search(
        r"[aeoy]³|^[³£].[a-zó]|[a-z]{2}[¿±¥£¾]|^¿[a-z]", word
    ):
        return False
    if core.isascii():
        return True
    if len(core) == 1 < len(word):
        return False
    has_odd_capital = re.search(r"[a-zß-ÿ][À-ÞŒŠŽŸ]", core)
    return not has_odd_capital and re.fullmatch(_WESTERN, core.lower()) is not None
