"""Whatever the agent and others do in turn, the copy reports exactly the agent's changes."""

import tempfile

from hypothesis import given
from hypothesis import strategies as st

from teamroom.agents.outside.working_copy import WorkingCopy
from teamroom.workspace.folder import Folder

NAMES = ("a.md", "b.md", "in/c.md")
MOVES = st.tuples(
    st.sampled_from(["agent", "other", "update", "halt", "discard"]), st.sampled_from(NAMES), st.booleans()
)


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text) if text else path.unlink(missing_ok=True)


def files_in(root):
    return {name: root / name for name in NAMES if (root / name).exists()}


@given(st.lists(MOVES, max_size=12))
def test_the_copy_follows_the_workspace_and_keeps_the_agents_changes(moves):
    with tempfile.TemporaryDirectory() as root:
        folder, copy, expected = Folder(root), WorkingCopy(root), {}
        put(folder.root / "a.md", "first")
        copy.update(files_in(folder.root), {})
        for number, (move, name, writes) in enumerate(moves):
            text = f"{move} {number}" if writes else ""
            if move == "other":
                put(folder.root / name, text)
            elif move == "agent":
                put(copy.root / name, text)
                expected[name] = text.encode() or None
                if not (text or name in copy.copied):
                    del expected[name]
            else:
                if move == "halt":
                    copy.shed()
                    copy = WorkingCopy(root)
                expected = {} if move == "discard" else expected
                copy.update(files_in(folder.root), {}, discard=move == "discard")
                assert contents(copy.root, expected) == contents(folder.root, expected)
            assert copy.changes(folder) == (expected, [])
        copy.remove()


def contents(root, without):
    return {name: path.read_text() for name, path in files_in(root).items() if name not in without}
