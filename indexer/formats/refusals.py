"""Files that gabari knows and does not read as texts, each with the way that loses nothing."""

import re

from indexer.core.errors import InputError
from indexer.core.hints import Hint

_AS_WORD = "Open it in Word or LibreOffice and save it as .docx, which keeps raised and lowered letters."
_KINDS = (
    (
        rb"\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|GIF8[79]a|BM.{4}\0\0\0\0|RIFF.{4}WEBP|.{4}ftyp(?:hei|hev|m[is]f1|avi)",
        "a photo, not a text",
        Hint(
            "Give it as a photo.",
            terminal="Give it to `gabari read` or to `gabari add --photos`.",
            python="Give it to read() or add_photos().",
        ),
    ),
    (rb"\s*\{\\rtf", "an RTF document", _AS_WORD),
    (
        rb"(?i)\s*<(?:!doctype|html|\?xml|!--|meta|head|body|table|div|p[ >].*</p>)",
        "a web page or XML",
        _AS_WORD,
    ),
    (rb"\xd0\xcf\x11\xe0", "an old Word document, or one with a password", _AS_WORD),
    (rb"PK\x03\x04.{26}mimetypeapplication/vnd.oasis.opendocument.text", "an OpenDocument text", _AS_WORD),
    (rb"%PDF-", "a PDF", "Copy the transliteration from it into a text file or a Word document."),
    (rb"(?!PK\x03\x04).*\0", "not UTF-8 text", 'If it is text, save it with the encoding "UTF-8".'),
)


def check(head: bytes) -> None:
    """Refuse a file that starts so, if it is one of them."""
    for start, what, hint in _KINDS:
        if re.match(start, head, re.DOTALL):
            raise InputError(f"this is {what}", hint)
