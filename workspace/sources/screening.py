"""The files that agents do not get unless the person names them: secrets, clutter and links that lead out."""

import codecs
import fnmatch
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from teamroom.workspace import documents
from teamroom.workspace.folder import is_hidden
from teamroom.workspace.sources.gitignore import Ignored
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import listed, printable

SECRETS = "may hold secrets"
IGNORED = "named in .gitignore"
INSTALLED = "installed or generated"
LEADS_OUT = "a link that leads out"
SECRET_NAMES = (
    *("*.env", "*.env.*", "*.envrc", "*.tfvars", "*.tfstate", "*.tfstate.backup", "kubeconfig"),
    *("env.local", "env.dev", "env.development", "env.staging", "env.prod", "env.production"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.ppk", "*.p12", "*.pfx", "*.jks", "*.kdbx"),
    *("credentials", "credentials.json", "client_secret*.json", "secrets.json", "secrets.toml", "secrets.y*ml"),
)
INSTALLED_NAMES = ("node_modules", "bower_components", "site-packages", "venv", "__pycache__", "__MACOSX")
INSTALLED_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
"""What shows a folder of any name to be an environment or a cache."""
SEARCHED = 1_000_000
"""The bytes at the start of a file that are searched for a private key."""
_SECRET_NAME = re.compile("|".join(map(fnmatch.translate, SECRET_NAMES)), re.IGNORECASE)
_KEY_FORMS = (
    re.compile(rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:[ \t]*(?:[\r\n]|\\[rn])|\s*[A-Za-z0-9+/]{40})"),
    re.compile(rb"PuTTY-User-Key-File-\d+: "),
    re.compile(rb"AGE-SECRET-KEY-1[0-9A-Z]{50}"),
)
IsKnown = Callable[[str, os.stat_result], bool]
"""Whether the file with this path and status has been a source before, so that it need not be searched for a key."""


class Screen:
    """Judges the files of one folder, by their names inside it. A link may lead into any of the `others`."""

    def __init__(self, root: Path, others: Iterable[Path] = (), is_known: IsKnown | None = None) -> None:
        self._is_known = is_known
        self.root = Path(os.path.realpath(root))
        self._others = [Path(os.path.realpath(each)) for each in others]
        self._ignored = Ignored(self.root)
        self._has_key: dict[str, tuple[object, bool]] = {}

    def walk(self) -> Iterator[tuple[str, str]]:
        """Each visible file's name, with why it is left out, or "". A folder that is left out ends in a slash."""
        for place, folders, files in os.walk(self.root):
            above = f"{os.path.relpath(place, self.root)}/".removeprefix("./")
            yield from ((above + name, self._why_file(above + name)) for name in sorted(files) if not is_hidden(name))
            reasons = {name: self._why_folder(above + name) for name in sorted(folders) if not is_hidden(name)}
            yield from ((f"{above}{name}/", why) for name, why in reasons.items() if why)
            folders[:] = [name for name, why in reasons.items() if not why]

    def why(self, name: str) -> str:
        """Why the file with this name is left out, or ""."""
        parts = name.split("/")
        folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
        return next(filter(None, map(self._why_folder, folders)), "") or self._why_file(name)

    def is_secret(self, name: str) -> bool:
        """Whether the file is named as secrets are, or holds a private key."""
        if _SECRET_NAME.match(name.rpartition("/")[2]):
            return True
        with suppress(OSError):  # whoever reads it will say why it cannot be read
            status = os.lstat(f"{self.root}/{name}")
            if self._is_known and self._is_known(f"{self.root}/{name}", status):
                return False
            return stat.S_ISREG(status.st_mode) and self._holds_key(name, status)
        return False

    def named_in(self, text: str, found: dict[str, str]) -> list[str]:
        """The files that the text names, of those that `walk` has `found` to be left out or in a folder that is."""
        folders = tuple(name for name in found if name.endswith("/"))
        prefixes = (f"{self.root}/", f"{self.root.name}/")
        files = [name for name in found if not name.endswith("/")]
        for prefix in prefixes:
            text = re.sub(rf"(?<![\w./-])(?:\./)?{re.escape(prefix)}", "./", text)
        is_a_word = {name: name.rpartition("/")[2].isalpha() for name in files}  # "credentials" may be only a word
        named = [
            name
            for name in file_names.named(text, files)
            if not is_a_word[name] or re.search(rf"[@/`]{re.escape(name.rpartition('/')[2])}", text)
        ]
        inner = [name for name in file_names.candidates(text) if name.startswith(folders) and self._is_plain(name)]
        return [name for name in [*named, *inner] if found.get(name, True)]

    def _is_plain(self, name: str) -> bool:
        return not any(map(is_hidden, name.split("/"))) and os.path.isfile(self.root / name)  # noqa: PTH113 (never raises)

    def _why_folder(self, name: str) -> str:
        path = self.root / name
        if path.name in INSTALLED_NAMES or any(os.path.lexists(path / mark) for mark in INSTALLED_MARKS):
            return INSTALLED
        if os.path.islink(path) and not self._home_of(Path(os.path.realpath(path))):  # noqa: PTH114 (never raises)
            return LEADS_OUT
        return IGNORED if self._ignored.has(name, is_folder=True) else ""

    def _why_file(self, name: str) -> str:
        if self._ignored.has(name):
            return IGNORED
        if self.is_secret(name):
            return SECRETS
        return self._why_link(name) if os.path.islink(f"{self.root}/{name}") else ""  # noqa: PTH114

    def _why_link(self, name: str) -> str:
        """A link is judged as the file that it leads to."""
        target = Path(os.path.realpath(self.root / name))
        if not (home := self._home_of(target)) or target.is_symlink():  # only a loop is still a link
            return LEADS_OUT
        inside = target.relative_to(home)
        if any(map(is_hidden, inside.parts)):
            return LEADS_OUT
        return (self if home == self.root else Screen(home)).why(inside.as_posix()) if inside.parts else ""

    def _home_of(self, path: Path) -> Path | None:
        return next((each for each in (self.root, *self._others) if path.is_relative_to(each)), None)

    def _holds_key(self, name: str, status: os.stat_result) -> bool:
        stamp = (status.st_ino, status.st_size, status.st_ctime_ns)
        if self._has_key.get(name, (None,))[0] != stamp:
            with open(f"{self.root}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each file is slow)
                start, rest = file.read(4096), min(status.st_size, SEARCHED)
                if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    start = (start + file.read(rest)).replace(b"\0", b"")
                elif b"\0" not in start and not name.lower().endswith(documents.BINARY):
                    start += file.read(rest)
            self._has_key[name] = stamp, any(form.search(start) for form in _KEY_FORMS)
        return self._has_key[name][1]


def notice(left_out: dict[str, str]) -> str:
    """What the person is told of the files that were left out, given why each was."""
    groups = {why: [name for name in left_out if left_out[name] == why] for why in dict.fromkeys(left_out.values())}
    parts = "; ".join(f"{listed(names, 8)} ({why})" for why, names in groups.items())
    return printable(f"Left out: {parts}. To have a file read, name it, or give it with --sources.")
