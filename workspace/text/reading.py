"""Reading and decoding text files, whatever their encoding."""

import codecs
import stat
from contextlib import suppress
from pathlib import Path

from teamroom.workspace.errors import Problem

MAX_BYTES = 20_000_000
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
LEGACY = ["cp1252", "gb18030", "big5", "cp932", "cp949", "cp1250", "cp1251"]


def read_bytes(path: Path, name: str | None = None, limit: int = MAX_BYTES) -> bytes:
    """A regular file's content, or a Problem if it is unreadable or over `limit`. `name` is for the error."""
    name = name or str(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Problem(f"{name} is {'a folder' if path.is_dir() else 'not an ordinary file'}. Name a file.")
        if status.st_size > limit:
            raise Problem(f"{name} is over {limit // 10**6} MB. Split it into smaller files.")
        return path.read_bytes()
    except FileNotFoundError:
        raise Problem(f"{name} does not exist. Check the name.") from None
    except OSError as error:
        raise Problem(f"{name} cannot be read: {error.strerror}.") from None


def read_text(path: Path, name: str | None = None) -> str:
    return decode(read_bytes(path, name), name or str(path))


def decode(data: bytes, name: str) -> str:
    """The text, with no byte-order mark and with every line ending as a newline."""
    text = None if data.startswith(b"%PDF-") else _guess(data)
    if text is None or "\0" in text:
        raise Problem(f"{name} is not a text file. Save it as plain text or Markdown.")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _guess(data: bytes) -> str | None:
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if 0 < data.count(0) <= len(data) // 50:  # a stray NUL, as exports leave
        with suppress(UnicodeDecodeError):
            return data.replace(b"\0", b"").decode()
    if b"\0" in data:
        return _detect(data, ["utf_16_le", "utf_16_be"])
    try:
        return data.decode()
    except UnicodeDecodeError:
        pass
    repaired = data.decode("utf-8", "replace")
    damaged = repaired.count("\ufffd")
    if sum(not char.isascii() for char in repaired) > 5 * damaged:  # UTF-8 with a stray byte
        return repaired
    # Western text has its accents singly, among ASCII. Detectors take short samples of it for other scripts.
    western = data.decode("cp1252", "replace")
    if "\ufffd" not in western and sum(byte > 127 for byte in data) < 0.2 * len(data) and not _has_run(data):
        return western
    return _detect(data, LEGACY)


def _has_run(data: bytes) -> bool:
    """Whether four bytes in a row are outside ASCII."""
    return b"\1\1\1\1" in data.translate(bytes(128) + b"\1" * 128)


def _detect(data: bytes, encodings: list[str]) -> str | None:
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=encodings).best()
    return str(best) if best else None


def encode(text: str, *, like: bytes | None) -> bytes:
    """The text as UTF-8, with CRLF line ends if the old content, `like`, had them."""
    return (text.replace("\n", "\r\n") if like and b"\r\n" in like else text).encode("utf-8", "replace")
