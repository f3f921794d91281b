"""A fragment in eBL's own notation, `ABZ1 ABZ13`, as plain text."""

import re

from indexer.core.errors import InputError
from indexer.formats.atf.typography import plain, unix_lines

_TOKEN = re.compile(r"(?i)(?:X/)*(?:ABZ[0-9]\S*|X$)")
_TABLE_CELL = re.compile(r'(?m)^[^\s|]*?(?:[,;"]|\.[0-9])\S*')
_LINE_NUMBER = re.compile(r"(?m)^ ?[0-9]+'*\.(?= |$)")


def is_one(head: str) -> bool:
    """Whether a file that starts so is one. A sign without a number stands there under its name."""
    if re.search(r"(?m)^ *+[&@#$]", head):
        return False
    words = _LINE_NUMBER.sub("", plain(head)).split()
    tokens = [word for word in words if _TOKEN.match(word)]
    return 2 * len(tokens) >= len(words) and (any(len(token) > 1 for token in tokens) or set(words) == {"X"})


def signs(text: str) -> str:
    text = _LINE_NUMBER.sub("", plain(unix_lines(text)).strip())
    if cell := _TABLE_CELL.search(text[:4096]):
        raise InputError(
            f'"{cell[0][:40]}" is not a sign; is this a table of several fragments?',
            'Give the table a first row that names its columns, such as "id" and "signs".',
        )
    text = re.sub(r"x(?<!\Sx)(?!\S)", "X", text.replace("abz", "ABZ").replace("Abz", "ABZ"))
    return "\n".join(line.strip() for line in text.split("\n"))
