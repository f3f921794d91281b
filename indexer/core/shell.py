"""Names as they have to be typed in a terminal, for the commands that messages suggest."""

import re
import shlex
import sys

_PLAIN = re.compile(r"[\w+=:./\\-]+")
_ACTIVE_IN_QUOTES = re.compile('["“”„$`%!]')


def quoted(*words: object) -> str:
    """The words as arguments of a command, quoted as this system's shell needs them."""
    if sys.platform == "win32":
        return " ".join(_for_windows(str(word)) for word in words)
    return shlex.join(str(word) for word in words)


def _for_windows(word: str) -> str:
    """Double quotes are the only ones that both cmd.exe and PowerShell know."""
    if _PLAIN.fullmatch(word):
        return word
    # No escape suits both shells, and a name that is not found is better than one that runs as a command.
    harmless = _ACTIVE_IN_QUOTES.sub("?", word)
    # A backslash at the end would escape the closing quote.
    return '"' + re.sub(r"(\\+)$", r"\1\1", harmless) + '"'
