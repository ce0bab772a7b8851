"""Reading text files whatever their encoding, and saving them again as they were saved."""

import codecs
import re
import stat
from collections import Counter, defaultdict, deque
from itertools import pairwise, takewhile
from pathlib import Path

from teamroom.workspace.errors import Problem

MAX_BYTES = 20_000_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
LEAST_CONFIDENCE = 0.06
"""Below this, chardet is guessing from a sign or two, and takes £ for Ł."""
_WORD = re.compile(r"[^ \t\r\n,;]+")


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("as_windows", _as_windows)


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
    if not (encoding := _encoding(data)):
        raise Problem(f"{name} is not a text file. Save it as plain text or Markdown.")
    return _plain(_decoded(data, encoding))


def encoding_notices(data: bytes) -> list[str]:
    """A sentence that names the encoding that text was read in, unless it is UTF-8 or has a mark that tells."""
    encoding = _encoding(data)
    if encoding is None or encoding in ("ascii", "utf-16", "utf-32"):
        return []
    advice = "If a character looks wrong, save it as UTF-8."
    if not encoding.startswith("utf-8"):
        return [f"It is not UTF-8, and was read as {encoding.replace('cp125', 'Windows-125')}. {advice}"]
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return [f"It is UTF-8 with stray bytes, first on line {line}, which were read as Windows-1252. {advice}"]
    return []


def encode(text: str, name: str, *, like: bytes | None) -> bytes:
    """The text in the encoding of the old content, `like`, with its byte-order mark and each line's ending.

    A new file is UTF-8.
    """
    text = text.encode("utf-8", "replace").decode()
    if not like or not (encoding := _encoding(like)):
        return text.encode()
    if encoding in ("utf-16", "utf-32"):  # named by its order, a codec keeps the mark as a character
        encoding += "-le" if like.startswith(b"\xff\xfe") else "-be"
    encoding = "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding
    seen = _decoded(like, encoding)
    stray = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    old = like.decode(encoding, stray)
    mark = "\ufeff" if old.startswith("\ufeff") else ""
    old, seen = old.removeprefix(mark), seen.removeprefix(mark)
    if old != _plain(seen):
        text = _with_old_lines(text, _LINE.findall(old), _LINE.findall(seen))
    try:
        return (mark + text).encode(encoding, stray)
    except UnicodeEncodeError as error:
        raise Problem(
            f"{name} is saved as {encoding}, which cannot hold “{error.object[error.start : error.end][:20]}”. "
            "Use other characters, or first save the file as UTF-8."
        ) from None


def _encoding(data: bytes) -> str | None:
    """The encoding of text, or None if the data is not text. Control codes alone, as in a log, do not make it so."""
    import chardet

    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=("utf-8", "utf-8-sig") if _has_only_stray_bytes(data) else None,
        no_match_encoding="utf-8",
        max_bytes=len(data) + 1,
        compat_names=False,
    )
    if not found["encoding"]:
        return None if b"\0" in data or data.startswith(b"%PDF-") else "utf-8"
    return "cp1252" if found["confidence"] < LEAST_CONFIDENCE else found["encoding"]


def _has_only_stray_bytes(data: bytes) -> bool:
    """Whether the bytes that are not UTF-8 are no more than the characters that are, apart from ASCII.

    chardet rules UTF-8 out at the first such byte, and has no setting to allow for one.
    """
    valid = data.decode(errors="ignore")
    return 0 < len(data) - len(valid.encode()) <= len(valid) - len(valid.encode("ascii", "ignore"))


def _decoded(data: bytes, encoding: str) -> str:
    return data.decode(encoding, "as_windows" if encoding.startswith("utf-8") else "replace")


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").removeprefix("\ufeff").removesuffix("\x1a")


def _with_old_lines(text: str, old: list[str], seen: list[str]) -> str:
    """The text, with each line that has not changed just as it was in `old`. `seen` is those lines as they read."""
    before, after = list(map(_plain, seen)), _LINE.findall(text)
    head = _alike(before, after)
    tail = _alike(before[head:][::-1], after[head:][::-1])
    kept: dict[str, deque[str]] = defaultdict(deque)
    for line, as_saved in zip(before[head : len(old) - tail], old[head:], strict=False):
        kept[line].append(as_saved)
    endings = Counter(filter(None, map(_ending, old[head : len(old) - tail]))) or Counter(
        filter(None, map(_ending, old))
    )
    ending = endings.most_common(1)[0][0] if endings else "\n"
    if old and not tail and not _ending(old[-1]):  # the last line is the same line once another follows it
        kept[before[-1] + "\n"].append(old[-1].removesuffix("\x1a") + ending)
    strays = {
        word: as_saved
        for line, saved in zip(seen[head : len(old) - tail], old[head:], strict=False)
        if line != saved
        for word, as_saved in zip(_WORD.findall(line), _WORD.findall(saved), strict=False)
    }

    def changed(line: str) -> str:
        line = _WORD.sub(lambda word: strays.get(word[0], word[0]), line) if strays else line
        return line.replace("\n", ending)

    new = [kept[line].popleft() if kept[line] else changed(line) for line in after[head : len(after) - tail]]
    lines = [*old[:head], *new, *old[len(old) - tail :]]
    # An empty line's \n after a lone \r would be read as one ending with it.
    return "".join("\r\n" if line == "\n" and last.endswith("\r") else line for last, line in pairwise(["", *lines]))


def _alike(one: list[str], other: list[str]) -> int:
    """How many lines at the start are the same."""
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
