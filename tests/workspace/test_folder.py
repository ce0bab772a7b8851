import shutil
import stat
import subprocess

import pytest

from teamroom.workspace.settings import home
from tests.support.scripted import call


@pytest.mark.parametrize("is_old", [False, True])
def test_the_state_and_the_caches_are_private(rig, library, is_old):
    if is_old:
        rig.folder.state.mkdir(parents=True)
        rig.folder.state.chmod(0o755)
    rig.use(call("search_sources", query="lighthouse"), sources=library)
    assert stat.S_IMODE(rig.folder.state.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.cache_dir().glob("*.db")} == {0o600}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_takes_the_files_and_not_the_journal(rig):
    rig.put(".teamroom/.gitignore", "!journal.db\n")
    rig.use(call("write_document", file_name="a.md", content="Rain."))
    for command in (["init"], ["add", "-A"], ["ls-files"]):
        done = subprocess.run(["git", *command], cwd=rig.root, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["a.md"]
