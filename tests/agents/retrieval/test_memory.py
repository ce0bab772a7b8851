import pytest

from teamroom.agents.retrieval import memory
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.sources import memories
from tests.support.scripted import call, cast, command, in_turn, plan, step

NOTES = ["The boat is blue", "The budget is 500 crowns", "서울의 날씨는 맑음"]


def note(rig, *texts, **flags):
    rig.run("Note", in_turn([call("remember", text=text) for text in texts], "Noted it."), team="assistant", **flags)


def recalled(rig, query, team="assistant", **flags):
    rig.run("Think", in_turn(call("recall", query=query), "That."), team=team, **flags)
    result = rig.events(ev.ToolFinished)[-1].result
    return [] if result.startswith("Nothing") else [each.partition(") ")[2] for each in result.split("\n\n")]


def stored(rig):
    with Journal(rig.folder) as journal:
        return [memory.text for memory in memories.read(journal)]


@pytest.fixture
def served(rig):
    rig.server.synonyms = {"ship": "boat", "money": "budget"}
    return {"embeddings": "words", "embeddings_url": rig.server.url}


def test_notes_outlast_the_engine_and_are_found_by_meaning_above_a_threshold(rig, served):
    note(rig, *NOTES, "the boat  is BLUE.", **served)
    rig.close()
    assert stored(rig) == NOTES and recalled(rig, "ship", **served) == NOTES[:1]
    assert recalled(rig, "volcano", **served) == []
    strict = rig.team('[agents.a]\ntools = ["recall"]\nrecall_threshold = 0.9')
    assert recalled(rig, "ship", strict, **served) == []


def test_vectors_are_kept_and_made_again_when_the_width_changes_or_the_cache_is_damaged(rig, served):
    note(rig, *NOTES)
    counts = []
    for change in ("first", "none", "width", "damage"):
        rig.close()
        rig.server.width += 8 * (change == "width")
        if change == "damage":
            (rig.folder.state / "vectors.db").write_bytes(b"nonsense" * 99)
        assert recalled(rig, "money", **served) == NOTES[1:2]
        counts.append(rig.server.embedded.count(NOTES[0]))
    assert counts == [1, 1, 2, 3]


def test_with_no_embeddings_recall_is_by_keyword_with_a_notice(rig, served):
    note(rig, *NOTES)
    rig.server.width = 0
    assert recalled(rig, "What is the budget?", **served) == NOTES[1:2]
    assert "Memory is searched by keyword" in rig.events(ev.Notice)[-1].text
    assert recalled(rig, "서울 날씨") == NOTES[2:] and recalled(rig, "What is the time?") == []


def test_a_backlog_is_found_by_keyword_until_it_is_embedded(rig, served, monkeypatch):
    monkeypatch.setattr(memory, "WAITED_FOR", 0)
    note(rig, *NOTES)
    assert recalled(rig, "budget", **served) == NOTES[1:2]
    assert recalled(rig, "money", **served) == NOTES[1:2]


def test_memory_follows_rewind_there_and_back_and_a_deletion_stands(rig):
    for text in NOTES:
        note(rig, text)
    rig.send(cmd.Forget(memories=[rig.events(ev.Remembered)[0].seq]))
    assert recalled(rig, "boat") == []
    rig.server.script = lambda _: "Nothing to note."
    for run, kind, left in [("r2", ev.RunStarted, []), ("r3", ev.ToolFinished, NOTES[1:])]:
        rig.send(cmd.Rewind(run=run, seq=rig.events(kind, run=run)[0].seq, setup=rig.setup()))
        rig.finish()
        assert stored(rig) == left
    assert recalled(rig, "budget") == NOTES[1:2]


def test_a_finding_reaches_a_later_runs_autogpt_with_its_source(rig, library):
    script = cast(
        research=in_turn(plan(step("1", "searcher", "finding", "Who?")), "Ada."),
        searcher=in_turn(call("search_sources", query="lighthouse"), "Ada Brenn built the lighthouse [S1]"),
    )
    rig.run("Who built it?", script, team="research", sources=library)
    rig.run("Who built the lighthouse?", lambda _: command("finish", response="Ada"), team="autogpt")
    assert "You remember: Ada Brenn built the lighthouse (lighthouse.md:1)" in rig.server.asked[-1].last


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ({"embeddings": "mini"}, "--embeddings cannot be 'mini'"),
        ({"embeddings": "openai:small"}, "OPENAI_API_KEY"),
        ({"embeddings": "m", "embeddings_url": "nowhere"}, "--embeddings-url cannot be"),
    ],
)
def test_bad_embeddings_are_refused_at_the_start(rig, flags, told):
    with pytest.raises(Problem, match=told):
        rig.start("Go", **flags)
