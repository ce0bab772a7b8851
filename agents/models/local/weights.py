"""From what follows `local:` to a GGUF file on this machine."""

import fcntl
import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from teamroom.agents.models.local import defaults
from teamroom.agents.models.local.convert import convert, read_config
from teamroom.agents.models.local.download import Report, download, list_files
from teamroom.agents.models.local.makers import card
from teamroom.workspace.errors import Problem

PREFERRED_QUANTS = ("q4_k_m", "q4_0", "q4", "q5", "q6", "q8")
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja")


def obtain(name: str, report: Report) -> Path:
    """The GGUF file for a repo or a path, downloaded and converted if this is its first use."""
    return _from_path(Path(name).expanduser(), report) if name[0] in "/.~" else _from_repo(name, report)


def has_files(repo: str, names: list[str]) -> bool:
    """Whether these files of a repo have been downloaded."""
    return all((defaults.folder(repo) / name).exists() for name in names)


def _from_path(path: Path, report: Report) -> Path:
    if path.is_file():
        return path
    if not all((path / name).is_file() for name in ("config.json", "tokenizer.json")):
        raise Problem(f"There is no model at {path}. Give a GGUF file, or a folder with safetensors weights.")
    stamp = [(str(file.resolve()), file.stat().st_mtime_ns) for file in sorted(path.glob("*.safetensors"))]
    with cached_folder(f"{path.name}-{hashlib.sha256(repr(stamp).encode()).hexdigest()[:12]}", report) as folder:
        target = folder / "model.gguf"
        if not target.exists():
            convert(path, target, path.name, report)
        return target


def _from_repo(repo: str, report: Report) -> Path:
    with cached_folder(repo, report) as folder:
        if ready := next(folder.glob("*.gguf"), None):
            return ready
        report(f"Looking up {repo}", None)
        if (ready_made := card(repo).gguf) and not (folder / "source").exists():
            with suppress(Problem):
                if ready := _fetch_gguf(ready_made, list_files(ready_made), folder, report):
                    return ready
        files = list_files(repo)
        if ready := _fetch_gguf(repo, files, folder, report):
            return ready
        weights = [file for file in files if re.fullmatch(r"model(-\d+-of-\d+)?\.safetensors", file)]
        if not weights or not {"config.json", "tokenizer.json"} <= set(files):
            raise Problem(f"{repo} has no single GGUF file and no safetensors model. Choose another repo.")
        source, target = folder / "source", folder / "model.gguf"
        download(repo, ["config.json"], source, lambda *_: None)
        read_config(source, repo)  # refuse another architecture before the large download
        download(repo, [*(file for file in TOKENIZER_FILES if file in files), *weights], source, report)
        convert(source, target, repo, report)
        shutil.rmtree(source)
        return target


def _fetch_gguf(repo: str, files: list[str], folder: Path, report: Report) -> Path | None:
    if chosen := _best_gguf(files):
        download(repo, [chosen], folder, report)
    return folder / Path(chosen).name if chosen else None


def _best_gguf(files: list[str]) -> str | None:
    whole = [f for f in sorted(files) if f.endswith(".gguf") and not re.search(r"mmproj|-of-\d+\.", f)]
    return next((file for quant in (*PREFERRED_QUANTS, "") for file in whole if quant in file.lower()), None)


@contextmanager
def cached_folder(name: str, report: Report) -> Iterator[Path]:
    """A model's folder in the cache, locked so that two workspaces do not fetch it at once."""
    folder = defaults.folder(name)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            report(f"Waiting for another teamroom that is fetching {name}", None)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder
