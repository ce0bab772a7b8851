"""teamroom installed away from its checkout. `pytest -m install` runs these; they need the package index."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.graphs.teams.test_supervisor import NEWSROOM
from tests.support import samples
from tests.support.scripted import cast
from tests.support.terminal import Terminal

CHECKOUT = Path(__file__).parents[1]
pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]


SYSTEMS = [("x86_64-manylinux_2_28", ""), ("aarch64-manylinux_2_28", ""), ("aarch64-apple-darwin", "15.0")]
OLDER_MACS = [("aarch64-apple-darwin", "13.0"), ("x86_64-apple-darwin", "13.0")]


@pytest.mark.parametrize(
    ("system", "macos", "python"),
    [(*each, python) for each in SYSTEMS + OLDER_MACS for python in ("3.11", "3.12", "3.13")]
    + [(*each, "3.14") for each in SYSTEMS],
)
def test_there_are_wheels_for_each_system_and_python_that_the_readme_names(system, macos, python, tmp_path_factory):
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--constraints", "constraints.txt"]
    command += ["--only-binary", ":all:", "--python-platform", system, "--python-version", python]
    command += ["--python", sys.executable, "--cache-dir", tmp_path_factory.getbasetemp() / "uv"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos or "13.0"}
    done = subprocess.run(command, cwd=CHECKOUT, env=environment, capture_output=True, text=True)
    assert "onnxruntime==" in done.stdout, done.stderr


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_teamroom_does_the_job(rig, library, tmp_path, origin):
    what = f"git+{CHECKOUT.as_uri()}"
    if origin == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, CHECKOUT], check=True, capture_output=True)
        (what,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", "elsewhere"], check=True)
    subprocess.run(["elsewhere/bin/pip", "install", "-q", "-c", CHECKOUT / "constraints.txt", what], check=True)
    top_level = {path.name for path in tmp_path.glob("elsewhere/lib/*/site-packages/*")}
    assert not top_level & {"agents", "tui", "workspace", "tests"}

    rig.server.script = cast(**NEWSROOM)
    options = ["A poem", "--sources", *library, *rig.model]
    assert (
        subprocess.check_output(["elsewhere/bin/teamroom", "run", *options], text=True) == "The poem is in poem.md.\n"
    )
    with Terminal(["elsewhere/bin/teamroom", "open", *options, "--workspace", rig.root], 140, 40) as terminal:
        terminal.wait_for("✓ done", "Words in poem.md")

    if origin == "wheel":  # as `uv tool install` leaves it, with no pip
        (tmp_path / "scan.png").write_bytes(samples.picture(["The total due is 7340 euros."]))
        subprocess.run(["elsewhere/bin/pip", "uninstall", "-qy", "pip"], check=True)
        assert "7340 euros" in subprocess.check_output(["elsewhere/bin/teamroom", "read", "scan.png"], text=True)
