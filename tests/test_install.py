"""teamroom installed away from its checkout. `pytest -m install` runs these; they need the package index."""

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

    if origin == "wheel":  # OCR is no part of the install, and is fetched when a scan is first met
        (tmp_path / "scan.png").write_bytes(samples.picture(["The total due is 7340 euros."]))
        assert "rapidocr" not in top_level
        assert "7340 euros" in subprocess.check_output(["elsewhere/bin/teamroom", "read", "scan.png"], text=True)
