"""Running Python in a folder: under bubblewrap where that works, and always within limits."""

import asyncio
import functools
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

SECONDS = 60
MEMORY = 2_000_000_000
FILE_SIZE = 100_000_000
OUTPUT = 20_000
"""The bytes of output that are kept. At fifty times that, the code is stopped."""
SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime")
INSIDE = "/workspace"
SOURCES = "/sources"
LIBRARIES = (
    *("numpy", "duckdb", "python_calamine", "docx", "pypdfium2", "lxml", "yaml"),
    *("pandas", "scipy", "matplotlib", "openpyxl", "PIL"),
)
"""Those that are of use to a program, if they are installed. The first row comes with teamroom."""
APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
BOOTSTRAP = """
import resource, sys, traceback
sys.path += [folder for folder in sys.argv[4:] if folder not in sys.path]
for limit, size in zip((resource.RLIMIT_AS, resource.RLIMIT_FSIZE, resource.RLIMIT_CPU), map(int, sys.argv[1:4])):
    try:
        resource.setrlimit(limit, (size, size))
    except (ValueError, OSError):
        pass
try:
    exec(compile(sys.stdin.read(), "<code>", "exec"), {"__name__": "__main__"})
except Exception as error:
    traceback.print_exception(error.with_traceback(error.__traceback__.tb_next))
    sys.exit(1)
"""


@functools.cache
def fault() -> str:
    """Why the sandbox cannot be used, with the fix, or an empty string if it can."""
    if sys.platform == "darwin":
        return "teamroom has no sandbox on macOS."
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed. On Debian or Ubuntu: apt install bubblewrap"
    tried = subprocess.run(
        [*_wrapper(None), sys.executable, "-I", "-c", ""],
        capture_output=True,
        text=True,
        env=_environment(INSIDE),
        check=False,
    )
    if tried.returncode and APPARMOR.exists() and APPARMOR.read_text().strip() == "1":
        return (
            "AppArmor keeps bubblewrap from starting. To let it: apt install apparmor-profiles, link "
            "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict into /etc/apparmor.d, and reload apparmor."
        )
    if tried.returncode:
        return f"bubblewrap cannot start here ({tried.stderr.strip()}). Allow unprivileged user namespaces."
    return ""


async def run(code: str, folder: Path, *, sandboxed: bool, read_only: Path | None = None) -> tuple[bool, str]:
    """Run Python code in `folder`, and return whether it succeeded and what it printed.

    In the sandbox, the folder `read_only` is at SOURCES.
    """
    limits = map(str, (MEMORY, FILE_SIZE, int(SECONDS * 4) + 1))
    process = await asyncio.create_subprocess_exec(
        *(_wrapper(folder, read_only) if sandboxed else []),
        *(sys.executable, "-I", "-B", "-u", "-X", "utf8", "-c", BOOTSTRAP, *limits, *_library_folders()),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=folder,
        env=_environment("/tmp" if sandboxed else str(folder)),
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    process.stdin.write(code.encode("utf-8", "replace"))
    process.stdin.close()
    head, tail, size, stopped = b"", b"", 0, ""
    try:
        async with asyncio.timeout(SECONDS):
            while size < OUTPUT * 50 and (data := await process.stdout.read(65536)):
                head, tail, size = (head + data)[:OUTPUT], (tail + data)[-OUTPUT // 4 :], size + len(data)
            stopped = "It was stopped for printing too much." if size >= OUTPUT * 50 else ""
            await (asyncio.sleep(0) if stopped else process.wait())
    except TimeoutError:
        stopped = f"It was stopped after {SECONDS} s."
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        with suppress(TimeoutError):
            await asyncio.wait_for(process.communicate(), 2)
    text = (head if size <= OUTPUT else head[: -OUTPUT // 4] + b"\n[...]\n" + tail).decode("utf-8", "replace")
    return not (stopped or process.returncode), "\n".join(filter(None, [text.rstrip(), stopped]))


@functools.cache
def libraries() -> dict[str, Path]:
    """The folder that holds each library which the code can import."""
    specs = {name: importlib.util.find_spec(name) for name in LIBRARIES}
    return {name: Path(spec.origin).parents[1] for name, spec in specs.items() if spec and spec.origin}


def _library_folders() -> list[str]:
    """These may lie outside Python's own folders, as after `pip install --user`."""
    return list(dict.fromkeys(map(str, libraries().values())))


def _wrapper(folder: Path | None, read_only: Path | None = None) -> list[str]:
    command = [str(shutil.which("bwrap")), "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--size", str(FILE_SIZE), "--tmpfs", "/tmp"]
    python = [sys.base_prefix, sys.prefix, str(Path(sys.executable).resolve().parent), *_library_folders()]
    for path in dict.fromkeys([*SYSTEM, *python]):
        command += ["--ro-bind-try", path, path]
    command += ["--bind", str(folder), INSIDE] if folder else ["--dir", INSIDE]
    command += ["--ro-bind", str(read_only), SOURCES] if read_only else []
    return [*command, "--chdir", INSIDE, "--remount-ro", "/"]


def _environment(home: str) -> dict[str, str]:
    return {"PATH": "/usr/bin:/bin", "HOME": home, "LANG": "C.UTF-8", "OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "Agg"}
