"""A dropped SSH connection, through a real sshd on loopback."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from teamroom.workspace.journal import events as ev
from tests.support.rig import until
from tests.support.scripted import Gate, write
from tests.support.terminal import Terminal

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
