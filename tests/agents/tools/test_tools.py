import os

import pytest

from teamroom.workspace.files.versions import Versions
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from tests.support.scripted import call, in_turn, write


@pytest.fixture
def use(rig):
    """Makes the calls, one a turn, and gives their results."""

    def run(*calls, **flags):
        rig.run("Go", in_turn(*calls, "That is all I can tell."), team="assistant", **flags)
        return rig.events(ev.ToolFinished)

    return run


def edit(**arguments):
    return call("edit_document", file_name="a.md", **arguments)


def test_write_append_edit_and_read(rig, use):
    results = use(
        write("a.md", "one\ntwo"),
        write("a.md", "three", append=True),
        edit(inserts=[{"line": 4, "text": "end"}, {"line": 1, "text": "top"}, {"line": 1, "text": "next"}]),
        edit(old="two", new="2"),
        call("read_document", file_name="a.md", start=3, end=4),
        call("create_outline", file_name="plans/o.md", points=["Why", "How"]),
        call("list_documents"),
    )
    assert rig.read("a.md") == "top\nnext\none\n2\nthree\nend"
    assert rig.read("plans/o.md") == "1. Why\n2. How\n"
    assert (results[4].result, results[6].result) == ("one\n2", "a.md\nplans/o.md")


def test_calls_of_one_reply_keep_their_order(rig, use):
    results = use([write("a.md", "one"), edit(old="one", new="two"), call("read_document", file_name="a.md")])
    assert [result.ok for result in results] == [True] * 3 and results[2].result == "two"


def test_a_persons_file_is_kept_when_overwritten(rig, use):
    rig.root.mkdir()
    (rig.root / "a.md").write_bytes("Café\r\n".encode("cp1252"))
    (rig.root / "a.md").chmod(0o640)
    use(write("a.md", "new\n"), yes=True)
    with Journal(rig.folder) as journal:
        store = Versions(journal)
        kept = [(version.author, store.content(version.hash)) for version in store.of("a.md")]
    assert kept == [("you", b"Caf\xe9\r\n"), ("assistant", b"new\r\n")]
    assert (rig.root / "a.md").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (call("write_documnet"), "Did you mean write_document"),
        (call("write_document", file_name="a.md"), "content: Field required"),
        (call("write_document", file_name="a.md", content="x", colour="red"), "takes file_name, content, append"),
        ({"name": "write_document", "arguments": '{"file_name": "a'}, "not a JSON object"),
        (write("a.md", " "), "content is empty"),
        (write("a.md/b.md", "text"), "cannot be"),
        (call("read_document", file_name="a.mdd"), "Did you mean a.md"),
        (call("read_document", file_name="a.md", start=9), "has only 2 lines"),
        (call("read_document", file_name="pipe"), "not an ordinary file"),
        (edit(old="x", new="y"), "2 places"),
        (edit(old="q", new="y"), "not in the file"),
        (edit(inserts=[{"line": 9, "text": "y"}]), "no line 9"),
        (edit(), "either inserts"),
        (call("chart_text", file_name="a.md", unit="lines"), "'words' or 'characters'"),
        (call("generate_bar_chart", title="T", data=[{"label": "a", "value": "NaN"}]), "finite"),
    ],
)
def test_a_bad_call_gets_an_error_to_act_on(rig, use, bad, told):
    rig.put("a.md", "x\nx\n")
    os.mkfifo(rig.root / "pipe")
    (result,) = use(bad)
    assert not result.ok and told in result.result
    assert told in rig.server.asked[1].last and rig.read("a.md") == "x\nx\n"


def test_no_tool_reaches_outside_or_into_dot_paths(rig, use, tmp_path):
    (tmp_path / "secret.txt").write_text("hunter2")
    rig.put(".env", "hunter2")
    (rig.root / "out").symlink_to(tmp_path)
    (rig.root / "alias.txt").symlink_to(".env")
    names = ["../secret.txt", str(tmp_path / "secret.txt"), "out/secret.txt", ".env", "alias.txt", ".teamroom/x"]
    tools = [
        lambda name: write(name, "gone"),
        lambda name: call("read_document", file_name=name),
        lambda name: call("edit_document", file_name=name, old="hunter", new="x"),
        lambda name: call("create_outline", file_name=name, points=["x"]),
        lambda name: call("chart_text", file_name=name, unit="words"),
    ]
    *results, listing = use([tool(name) for tool in tools for name in names], call("list_documents"), yes=True)
    assert len(results) == 30 and all(not each.ok and "inside the workspace" in each.result for each in results)
    assert listing.result == "There are no files yet."
    assert (tmp_path / "secret.txt").read_text() == rig.read(".env") == "hunter2"


def test_a_models_own_counts_are_refused(rig, use):
    guess = [{"label": "cat", "value": 5}, {"label": "dog", "value": 4}]
    results = use(
        write("a.md", "cat cat dog"),
        call("generate_bar_chart", title="Word frequency", data=guess),
        call("generate_bar_chart", title="Pets seen", data=guess),
    )
    assert "chart_text" in results[1].result
    assert [chart.title for chart in rig.events(ev.Chart)] == ["Pets seen"]


def test_a_long_file_is_read_in_parts_that_fit(rig, use):
    rig.put("a.md", "".join(f"line number {n}\n" for n in range(5000)))
    (result,) = use(call("read_document", file_name="a.md"), context_window=4096)
    assert "Read on with start=" in result.result and len(result.result) < 4096 * 2


def test_a_search_with_no_files_anywhere_says_how_to_give_some(rig):
    assert "--sources" in rig.use(call("search_sources", query="x"))[0]
