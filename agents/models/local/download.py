"""Files from Hugging Face, resumed where they stopped and checked before use.

The hub's own downloader throws a partial file away, which is costly at several gigabytes.
"""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import size_text

Report = Callable[[str, float | None], None]
"""A progress callback, given what is going on and the fraction that is done."""

HUB_ERRORS = (httpx2.HTTPError, HfHubHTTPError, HFValidationError, OfflineModeIsEnabled)
ATTEMPTS = 4


@dataclass(frozen=True)
class Remote:
    name: str
    url: str
    size: int
    etag: str


def list_files(repo: str) -> list[str]:
    try:
        return [file.rfilename for file in hub.HfApi().model_info(repo, timeout=30).siblings or []]
    except HUB_ERRORS as error:
        raise _refused(repo, error) from error


def download(repo: str, names: list[str], folder: Path, report: Report) -> None:
    """Bring the named files into `folder`. A file has its real name only once it is whole."""
    try:
        remotes = [_describe(repo, name) for name in names if not (folder / Path(name).name).exists()]
        total = sum(remote.size for remote in remotes)
        folder.mkdir(parents=True, exist_ok=True)
        _check_space(folder, total - sum(part.stat().st_size for part in folder.glob("*.part")))
        before = 0
        for remote in remotes:
            for have in _fetch(remote, folder):
                report(f"Downloading {repo} ({size_text(total)}, once)", (before + have) / max(total, 1))
            before += remote.size
    except HUB_ERRORS as error:
        raise _refused(repo, error) from error


def _describe(repo: str, name: str) -> Remote:
    url = hub.hf_hub_url(repo, name)
    found = hub.get_hf_file_metadata(url)
    return Remote(Path(name).name, url, found.size or 0, "".join(filter(str.isalnum, found.etag or "")))


def _check_space(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise Problem(
            f"The model needs {size_text(needed)} in {folder}, which has {size_text(free)} free. "
            "Free some space, or set TEAMROOM_HOME to a folder on another disk."
        )


def _fetch(remote: Remote, folder: Path) -> Iterator[int]:
    """Download one file, with retries, yielding the number of bytes held so far."""
    part = folder / f"{remote.name}.{remote.etag[:16]}.part"
    part.touch()
    for attempt in range(1, ATTEMPTS + 1):
        try:
            yield from _fetch_rest(remote, part)
            break
        except httpx2.TransportError:
            if attempt == ATTEMPTS:
                raise
            time.sleep(attempt / 2)
    if not _is_whole(remote, part):
        part.unlink()
        raise Problem(f"The download of {remote.name} was damaged on the way. Run again to fetch it afresh.")
    part.replace(folder / remote.name)


def _fetch_rest(remote: Remote, part: Path) -> Iterator[int]:
    have = part.stat().st_size
    if have and have >= remote.size:
        return
    headers = build_hf_headers() | ({"Range": f"bytes={have}-"} if have else {})
    with hub.get_session().stream(
        "GET", remote.url, headers=headers, follow_redirects=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
    ) as response:
        response.raise_for_status()
        with part.open("ab" if response.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as out:
            for chunk in response.iter_bytes():
                out.write(chunk)
                yield out.tell()


def _is_whole(remote: Remote, part: Path) -> bool:
    if remote.size and part.stat().st_size != remote.size:
        return False
    if len(remote.etag) != 64:  # only large files are tagged with their SHA-256
        return True
    with part.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == remote.etag


def _refused(repo: str, error: Exception) -> Problem:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, HFValidationError):
        return Problem(f"{repo!r} is not a model's name. Give local:OWNER/NAME, or local:./FILE.gguf.")
    if status in (401, 403, 404):
        return Problem(
            f"Hugging Face refused the download of {repo} (HTTP {status}). Check the name, set HF_TOKEN "
            "if the model is gated, or give a file with --model local:./FILE.gguf."
        )
    return Problem(
        f"Could not download {repo} from Hugging Face ({f'HTTP {status}' if status else error}). Check the "
        "network and run again to go on where it stopped, or give a file with --model local:./FILE.gguf."
    )
