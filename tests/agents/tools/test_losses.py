"""No change loses the person's words, breaks a file, widens its permissions or goes through a link unasked."""

import stat
from pathlib import Path

import pytest

from teamroom.agents.tools.changes import only_appends
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import call, in_turn, write

CODE = {"allow_tool": ["run_python"]}


def python(code):
    return call("run_python", code=code)


def put(rig, name, data, mode=0o644):
    rig.put(name, "")
    (rig.root / name).write_bytes(data)
    (rig.root / name).chmod(mode)


def mode(rig, name):
    return stat.S_IMODE((rig.root / name).stat().st_mode)


def rewind(rig):
    rig.server.script = lambda _: "Nothing more."
    rig.send(cmd.Rewind(run="r1", seq=rig.events(ev.RunStarted)[0].seq, setup=rig.setup()))
    rig.finish()


@pytest.mark.parametrize(
    "change",
    [
        call("edit_document", file_name="a.csv", old="b,10", new="b,1099"),
        write("a.csv", "a,1\nb,1099"),
        write("a.csv", "a,1\nb,1099\nc,3\n"),
    ],
)
@pytest.mark.parametrize("data", [b"a,1\nb,10", "a,1\r\nb,10".encode("utf-16")])
def test_a_last_line_is_not_made_longer_unasked(rig, change, data):
    put(rig, "a.csv", data)
    assert rig.run("Go", in_turn(change, "So."), team="assistant").status == "waiting"
    assert (rig.root / "a.csv").read_bytes() == data and "-b,10\n" in rig.events(ev.Ask)[0].detail


@pytest.mark.parametrize(
    ("old", "new", "is_safe"),
    [
        (b"a,1\nb,10", b"a,1\nb,1099", False),
        (b"a,1\nb,10", b"a,1\nb,10\nc,3", True),
        (b"a,1\r\n", b"a,1\r\nc,3\r\n", True),
        (b"a,1\r\n", b"a,1\nc,3\n", False),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\nmore", False),
    ],
)
def test_code_may_add_only_whole_lines_to_text_unasked(old, new, is_safe):
    assert only_appends("a.dat", old, new) == is_safe


@pytest.mark.parametrize(
    ("old", "added"),
    [
        (b"a,1\nb,10", b"\n99"),
        (b"\xef\xbb\xbfa\r\nb", b"\r\n99"),
        (b"a\rb\r", b"99"),
        ("Café crème à Zürich\n".encode() * 5 + b"caf\xe9", b"\n99"),
        (b"word " * 20 + b"\0", b"\n99"),
        ("\ufeffa\r\nb".encode("utf-16-be"), "\r\n99".encode("utf-16-be")),
    ],
)
def test_an_append_starts_a_line_and_keeps_every_byte(rig, old, added):
    put(rig, "a.txt", old)
    rig.use(write("a.txt", "99", append=True))
    assert (rig.root / "a.txt").read_bytes() == old + added


BREAKS = [
    ("a.json", '{"a": 1}\n', '{"b": 2}'),
    ("a.jsonl", '{"a": 1}\n', "Done."),
    ("a.csv", "a,b\n1,2\n", "3,4,5"),
    ("a.tsv", "a\tb\n1\t2\n", "3,4"),
    ("a.toml", "a = 1\n", "a = 2"),
    ("a.yaml", "a: !Ref b\n", "- c"),
    ("a.yml", "top:\n  a: 1\n", "  a: 2"),
    ("a.xml", '<?xml version="1.0" encoding="UTF-8"?>\n<a/>\n', "<b/>"),
    ("a.py", "a = 1\n", "That is all."),
]


def test_no_change_makes_a_file_stop_parsing(rig):
    for name, text, _ in BREAKS:
        rig.put(name, text)
    changes = [
        *(write(name, more, append=True) for name, _, more in BREAKS),
        call("edit_document", file_name="a.json", inserts=[{"line": 1, "text": "A note"}]),
        call("edit_document", file_name="a.json", old="1", new='1, "a": 2'),
        python("open('a.json', 'a').write('{}')"),
    ]
    rig.run("Go", in_turn(changes, "So."), team="assistant", yes=True, **CODE)
    assert ["is not valid" in each.result for each in rig.events(ev.ToolFinished)] == [True] * len(changes)
    assert all(rig.read(name) == text for name, text, _ in BREAKS)


def test_a_file_that_stays_valid_or_never_was_takes_an_append(rig):
    rig.put("a.csv", "a,b\n1,2")
    rig.put("a.json", "// settings\n{}\n")
    rig.use(write("a.csv", "3,4", append=True), write("a.json", "// more", append=True))
    assert (rig.read("a.csv"), rig.read("a.json")) == ("a,b\n1,2\n3,4", "// settings\n{}\n// more")


@pytest.mark.parametrize("permissions", [0o600, 0o755])
@pytest.mark.parametrize(
    "move", [call("move_document", file_name="a.md", to="b.md"), python("import os; os.replace('a.md', 'b.md')")]
)
@pytest.mark.parametrize("is_over_another", [False, True])
def test_permissions_go_with_a_move_and_come_back_with_a_rewind(rig, permissions, move, is_over_another):
    put(rig, "a.md", b"Mine", permissions)
    if is_over_another:
        put(rig, "b.md", b"Other", 0o640)
    rig.use(move, yes=True, **CODE)
    assert (rig.folder.names(), mode(rig, "b.md")) == (["b.md"], permissions)
    rewind(rig)
    assert (rig.read("a.md"), mode(rig, "a.md")) == ("Mine", permissions)
    assert not is_over_another or (rig.read("b.md"), mode(rig, "b.md")) == ("Other", 0o640)


def test_a_restored_file_has_the_permissions_that_it_last_had(rig):
    put(rig, "a.md", b"Mine")
    rig.use(write("a.md", "More", append=True))
    (rig.root / "a.md").chmod(0o600)
    rig.send(cmd.Restore(file_name="a.md", version=1))
    assert mode(rig, "a.md") == 0o600
    rig.use(call("delete_document", file_name="a.md"), yes=True)
    rig.send(cmd.Restore(file_name="a.md", version=1))
    assert (rig.read("a.md"), mode(rig, "a.md")) == ("Mine", 0o600)


@pytest.mark.parametrize("target", ["a.md", "link.md", "gone.md", "sub", "../outside.md"])
def test_deleting_a_link_leaves_its_target_and_can_be_undone(rig, target):
    for name in ("a.md", "sub/b.md", "../outside.md"):
        rig.put(name, "Mine")
    (link := rig.root / "link.md").symlink_to(target)
    rig.server.owes(("link.md", "delete"))
    assert rig.run("Go", in_turn(call("delete_document", file_name="link.md"), "Gone.")).status == "waiting"
    assert "delete the link link.md" in rig.events(ev.Ask)[0].text
    rig.send(cmd.Answer(ask="a1", verdict="approve"))
    assert rig.resume().status == "done" and not link.is_symlink()
    assert rig.read("a.md") == rig.read("sub/b.md") == rig.read("../outside.md") == "Mine"
    rig.send(cmd.Restore(file_name="link.md", version=1))
    assert link.readlink() == Path(target)


def test_code_that_removes_a_link_leaves_its_target(rig):
    rig.put("a.md", "Mine")
    (rig.root / "link.md").symlink_to("a.md")
    rig.use(python("import os; os.remove('link.md')"), yes=True, **CODE)
    assert rig.folder.names() == ["a.md"]


def test_a_moved_link_still_leads_to_its_target_and_a_write_goes_through_it(rig):
    rig.put("a.md", "Mine\n")
    (rig.root / "link.md").symlink_to("a.md")
    results = rig.use(
        call("move_document", file_name="link.md", to="a.md"),
        call("move_document", file_name="link.md", to="old/"),
        write("old/link.md", "More", append=True),
        yes=True,
    )
    assert "are one file" in results[0] and rig.folder.names() == ["a.md", "old/link.md"]
    assert (rig.root / "old/link.md").readlink() == Path("../a.md") and rig.read("a.md") == "Mine\nMore"
    rewind(rig)
    assert (rig.root / "link.md").readlink() == Path("a.md") and rig.folder.names() == ["a.md", "link.md"]


def test_a_file_that_is_moved_over_a_link_replaces_only_the_link(rig):
    rig.put("a.md", "Mine")
    rig.put("b.md", "Other")
    (rig.root / "link.md").symlink_to("a.md")
    rig.use(call("move_document", file_name="b.md", to="link.md"), yes=True)
    assert (rig.read("a.md"), rig.read("link.md")) == ("Mine", "Other")
    rewind(rig)
    assert (rig.root / "link.md").readlink() == Path("a.md")


def test_a_looping_link_fails_only_the_call_that_names_it(rig, library):
    rig.put("a.md", "Mine")
    for folder in (rig.root, Path(library[0])):
        (folder / "loop.md").symlink_to("loop.md")
    (rig.root / "AGENTS.md").symlink_to("AGENTS.md")
    calls = [
        call("search_sources", query="lighthouse"),
        call("find_text", text="Mine"),
        python("print(1)"),
        call("read_document", file_name="loop.md"),
        write("loop.md", "Over"),
        write("loop.md/a.md", "Under"),
    ]
    end = rig.run("Go", in_turn(calls, "So."), team="assistant", sources=library, **CODE)
    assert end.status == "done" and [each.ok for each in rig.events(ev.ToolFinished)] == [True] * 3 + [False] * 3
    assert (rig.root / "loop.md").is_symlink()
