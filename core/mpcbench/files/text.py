"""The one place where users' bytes become text."""

import re
import tomllib
import unicodedata
from typing import Any

from mpcbench.errors import InputError

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
_TERMINAL_CODE = r"\x1b\[[0-9;?]*[A-Za-z]"
# A terminal's colours and DOS's end of file stand in text, but count as signs of a binary file.
_HARMLESS_CONTROLS = bytes.maketrans(b"\x1a\x1b", b"  ")
_NOT_PLAIN_UTF_8 = re.compile("[\0-\x08\x0b-\x1f\ufeff\ufffd]")


def encoding_of(content: bytes, origin: str) -> str:
    """`content` may be only the start of a file."""
    # Imported late: with its first call it takes 0.1 s, and most commands read only plain TOML.
    import chardet

    found = chardet.detect(
        content.translate(_HARMLESS_CONTROLS),
        include_encodings=_ENCODINGS,
        max_bytes=len(content) + 1,
    )["encoding"]
    if found is None:
        raise InputError(f"{origin} is not a text file", "file")
    # What starts as ASCII may go on as UTF-8.
    return "utf-8" if found == "ascii" else found


def decode_text(content: bytes, origin: str) -> str:
    """With plain line ends and no byte-order marks."""
    try:
        text = content.decode(encoding_of(content, origin))
    except UnicodeDecodeError as error:
        raise InputError(f"{origin} is not text, or is cut short: {error}", "file") from error
    text = text.replace("\ufeff", "").rstrip("\x1a\0")
    if re.search(r"[\0-\x08\x0e-\x1a]", text):
        raise InputError(f"{origin} is not a text file", "file")
    return re.sub(r"\r*\n|\r", "\n", text) if "\r" in text else text


def as_if_typed(text: str) -> str:
    """Without a page's fences and no-break spaces, or a terminal's colours. No line is lost."""
    return re.sub(f"(?m)^```.*|{_TERMINAL_CODE}", "", text).replace("\xa0", " ")


def printable(text: str) -> str:
    """So that other people's text cannot steer a terminal, and equal names are equal strings."""
    text = unicodedata.normalize("NFC", text)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " for c in re.sub(_TERMINAL_CODE, "", text))


def read_toml(content: bytes, origin: str) -> dict[str, Any]:
    text = content.decode(errors="replace")
    if _NOT_PLAIN_UTF_8.search(text):
        text = decode_text(content, origin)
    try:
        return tomllib.loads(as_if_typed(text))
    except RecursionError:
        raise InputError(f"{origin} is not valid TOML: it is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{origin} is not valid TOML: {error}") from error
