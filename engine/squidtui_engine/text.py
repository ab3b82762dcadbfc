"""Small helpers for text. What models and users wrote stays text, wherever it goes."""

import re
import unicodedata

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def plain(text: str) -> str:
    """Drop what a terminal would obey: escape sequences, control characters and direction overrides."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text))


def one_line(name: str) -> str:
    return " ".join(plain(name).split())


def tidy_name(name: str) -> str:
    """Remove the differences that the eye cannot see: in spaces, and in the form of an accent."""
    return unicodedata.normalize("NFC", one_line(name))


def storable(text: str) -> str:
    """Replace the characters that JSON can carry and a database cannot: NUL and lone surrogates."""
    return _UNSTORABLE.sub("\ufffd", text)


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def count(number: int | None, noun: str) -> str:
    """Write a number of things, such as "1 turn" or "1,200 turns"."""
    return f"{number or 0:,} {plural(noun, number)}"


def plural(noun: str, number: int | None) -> str:
    return noun if number == 1 else f"{noun}s"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


def without_url_secrets(word: str) -> str:
    """Drop the user, the password and the query, if the word is a URL."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", word) if "://" in word else word


def mark_simulated(name: str, simulated: bool) -> str:
    return f"{name} (simulated)".strip() if simulated else name
