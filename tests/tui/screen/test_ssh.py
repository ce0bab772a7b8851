"""A dropped SSH connection, through a real sshd on loopback."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from teamroom.tui.screen.state.bookmark import Bookmark
from teamroom.workspace import documents
from teamroom.workspace.journal import events as ev
from tests.support import briefs
from tests.support.rig import until
from tests.support.scripted import Gate, write
from tests.support.terminal import DOWN, F9, HOME, TAB, UP, Terminal, ctrl

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
USABLE = SSHD and (os.geteuid() != 0 or Path("/run/sshd").is_dir())


@pytest.fixture
def ssh(tmp_path):
    if not USABLE and not os.environ.get("CI"):
        pytest.skip("needs openssh-server (and, as root, /run/sshd)")
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    served = [f"ListenAddress=127.0.0.1:{port}", f"AuthorizedKeysFile={key}.pub", "StrictModes=no", "PidFile=none"]
    served += ["UsePAM=yes" if os.geteuid() == 0 else "UsePAM=no", "PasswordAuthentication=no"]
    asked = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "IdentitiesOnly=yes", "BatchMode=yes"]
    client = ["ssh", "-tt", "-F", "/dev/null", "-i", key, "-p", str(port), *(f"-o{option}" for option in asked)]
    command = [SSHD, "-De", "-f", "/dev/null", "-h", key, *(f"-o{option}" for option in served)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
        assert any("listening" in line for line in daemon.stderr)
        there = ["env", f"TEAMROOM_HOME={os.environ['TEAMROOM_HOME']}", "LANG=C.UTF-8"]
        yield lambda remote: Terminal([*client, f"{getpass.getuser()}@127.0.0.1", shlex.join([*there, *remote])])
        daemon.kill()


@pytest.mark.parametrize("command", ["open", "run"])
def test_a_run_outlives_its_connection(rig, ssh, command):
    gate = Gate()
    rig.server.script = lambda a: "Written." if a.turn else gate.hold(write("a.md", "Text"), first="Half a thought")
    with ssh(rig.command(command, "Go", "--team", "assistant", *rig.model)) as terminal:
        terminal.wait_for("assistant")
        gate.wait()
        terminal.process.kill()
    with ssh(rig.command(*rig.model)) as terminal:
        terminal.wait_for("Half a thought▌", "● running")
        terminal.process.kill()
    gate.open()
    assert until(lambda: rig.events(ev.RunFinished))[0].status == "done"
    assert (rig.read("a.md"), len(rig.server.asked)) == ("Text", 2)


def test_a_brief_is_reviewed_and_exported_and_a_comment_outlives_the_connection(rig, ssh, library, tmp_path):
    briefs.written(rig, library)
    with ssh(rig.command("attach", *rig.model)) as terminal:
        terminal.wait_for("f9")
        terminal.type(F9 + TAB)
        terminal.wait_for("unsupported: the source does not have 9")
        terminal.type(UP + UP + "Shorter\r" + DOWN * 5 + "Which mon")
        terminal.wait_for("Which mon", "1 comment to send")
        terminal.process.kill()
    until(lambda: "Which mon" in Bookmark.of(rig.folder).draft)
    with ssh(rig.command(*rig.model)) as terminal:
        terminal.wait_for("Comment on “Come in summer", "Which mon")
        terminal.type("th?" + ctrl("s"))
        terminal.wait_for("✗ incomplete", "2 changes", "resolved: Shorter")
        terminal.type(HOME + TAB + ctrl("k") + ctrl("z") + f"/export {tmp_path}/out.pdf\r")
        terminal.wait_for("Saved")
    text = documents.read(tmp_path / "out.pdf").text
    assert "It is the first" in text and "Come in summer." in text and "[unsupported]" in text
