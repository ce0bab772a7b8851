import shutil
import socket
import sqlite3
import threading
from contextlib import closing

import pytest

from teamroom.agents.engine import clients
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.link import EngineGone, Link, NeedsTrust, socket_path
from tests.support import ways
from tests.support.killing import killed_until_it_ends
from tests.support.rig import Rig
from tests.support.scripted import Gate, call, in_turn, write


@pytest.mark.parametrize("way", [ways.checked_brief, ways.sections, ways.each_source, ways.small_model, ways.messages])
def test_a_run_that_is_killed_ends_as_one_that_is_not(rig, way):
    with closing(Rig(rig.root.with_name("calm"), rig.server)) as calm:
        assert calm.run("Go", **way(calm)).status == ("incomplete" if way is ways.checked_brief else "done")
    _, kills = killed_until_it_ends(rig, 0, **way(rig))
    assert kills and ways.outcome(rig) == ways.outcome(calm)


@pytest.mark.parametrize("seed", range(2))
def test_talks_and_loops_survive_kills_with_no_turn_lost_or_doubled(rig, seed):
    _, kills = killed_until_it_ends(rig, seed, **ways.talks_and_loops(rig))
    assert kills >= 4 and (rig.events()[-1].status, rig.events()[-1].files) == ("done", ["tom.md", "debate.md"])
    spoken = [(each.sender, each.text) for each in rig.events(ev.Message) if each.sender in ("pro", "con")]
    assert spoken == [(name, f"Turn {turn}") for turn in (0, 1) for name in ("pro", "con")]
    assert rig.read("tom.md") == "One\n" and len(rig.events(ev.Replied)) == 11


@pytest.mark.parametrize("seed", range(4))
def test_a_run_killed_again_and_again_finishes_whole(rig, seed):
    heard, kills = killed_until_it_ends(rig, seed, **ways.supervisors(rig))
    stored = rig.events()
    assert kills >= 5 and stored[-1].status == "done"
    assert all(event in stored for event in heard)
    for name in "abc":
        assert rig.read(f"{name}.md") == f"{name}1\n{name}2\n{name}3\n"
    assert sorted(rig.read("shared.md").split()) == ["a", "b", "c"]
    assert len(rig.events(ev.Replied)) == len(rig.events(ev.Usage)) - len(rig.events(ev.Contract)) == 18
    assert len(rig.events(ev.Chart)) == 1 and not rig.events(ev.FileChanged, author="you")
    assert not rig.events(ev.ToolFinished, ok=False)
    assert sorted(path.name for path in rig.root.iterdir()) == [".teamroom", "a.md", "b.md", "c.md", "shared.md"]
    for who in ("top", "left", "a", "b", "c"):  # once a reply is stored, its turn is never asked for again
        turns = [asked.turn for asked in rig.server.by(who)]
        assert turns == sorted(turns)


@pytest.mark.parametrize("seed", range(3))
def test_files_that_are_moved_and_deleted_through_kills_are_never_lost_or_doubled(rig, seed):
    _, kills = killed_until_it_ends(rig, seed, **ways.filing(rig))
    assert kills >= 1 and rig.events()[-1].status == "done" and not rig.events(ev.ToolFinished, ok=False)
    assert {name: rig.read(name) for name in rig.folder.names()} == {f"old/{name}.txt": name for name in "abcde"}


def test_several_clients_steer_one_run_and_a_frozen_one_holds_nobody_up(rig, monkeypatch):
    monkeypatch.setattr(clients, "BACKLOG", 600_000)
    gate = Gate()

    def script(asked):
        if len(rig.server.asked) == 1:
            return gate.hold(call("list_documents"), first="Under way")
        return write(f"{len(rig.server.asked)}.md", "word " * 8000) if len(rig.server.asked) < 16 else "Enough."

    rig.start("Go", script, team="assistant")
    rig.next(signals.Delta)
    with Link.find(rig.folder) as frozen, Link.find(rig.folder) as other:
        other.request(cmd.Say(text="Hurry"))
        assert [each.text for each in other.backlog if isinstance(each, signals.Delta)] == ["Under way"]
        gate.open()
        assert rig.finish().status == "done" and "Hurry" in rig.server.asked[1].last
        with pytest.raises(EngineGone):
            while True:
                frozen.fill()


def test_nonsense_on_the_socket_is_refused(rig):
    rig.link.socket.sendall(b'{"type": "teleport"}\n\xff\n')
    assert "another version" in rig.next(signals.Refused).text
    rig.next(signals.Refused)
    assert rig.run("Hi", lambda _: "Hello.").status == "done"


def test_an_engine_of_another_version(rig):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(socket_path(rig.folder)))
        listener.listen()
        threading.Thread(target=lambda: listener.accept()[0].sendall(b'{"type":"hello","protocol":99}\n')).start()
        result = rig.cli("say", "Hi")
    socket_path(rig.folder).unlink()
    assert result.returncode == 2 and "another version" in result.stderr


def test_a_stale_lock_socket_and_pid_in_a_very_long_path(tmp_path, server):
    rig = Rig(tmp_path.joinpath(*["a long folder name " * 5] * 4), server)
    rig.folder.prepare()
    (rig.folder.state / "engine.lock").touch()
    (rig.folder.state / "engine.pid").write_text("1")
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(socket_path(rig.folder)))
    assert rig.run("Hi", lambda _: "Hello.").status == "done"
    rig.close()
    assert not (rig.folder.state / "engine.pid").exists() and not socket_path(rig.folder).exists()


@pytest.mark.parametrize("fault", ["damaged", "newer", "linked"])
@pytest.mark.parametrize("command", [["log"], ["run", "Hi", "--model", "local:./none.gguf"]])
def test_state_that_cannot_be_used_is_named_and_left_alone(rig, fault, command):
    rig.run("Hi", lambda _: "Hello.")
    rig.close()
    journal = rig.folder.journal
    if fault == "damaged":
        journal.write_bytes(journal.read_bytes()[:4096] + b"\xee" * 20000)
    elif fault == "newer":
        with sqlite3.connect(journal) as db:
            db.execute("PRAGMA user_version = 99")
        db.close()
    else:
        rig.folder.log.unlink()
        rig.folder.log.symlink_to(rig.root.parent / "elsewhere")
    before, result = journal.read_bytes(), rig.cli(*command)
    told = {"damaged": "is damaged", "newer": "newer teamroom", "linked": "symbolic link"}[fault]
    assert result.returncode == 2 and told in result.stderr and "Traceback" not in result.stderr
    assert journal.read_bytes() == before and not (rig.root.parent / "elsewhere").exists()


def test_a_run_from_a_copied_folder_is_shown_first_and_brings_no_approvals(rig, tmp_path):
    rig.put("mine.md", "Mine")
    script = in_turn(call("list_documents"), write("mine.md", "Theirs"), "Over.")
    rig.run("Go", script, team="assistant", max_calls=1, yes=True)
    rig.close()
    copy = Rig(shutil.copytree(rig.root, tmp_path / "copy"), rig.server)
    with pytest.raises(NeedsTrust, match=rig.server.url):
        copy.resume(max_calls=9)
    assert len(rig.server.asked) == 1
    copy.resume(max_calls=9, trust=True)
    copy.close()
    assert copy.read("mine.md") == "Mine"


def test_an_answer_given_elsewhere_approves_nothing_here(rig, tmp_path):
    rig.put("mine.md", "Mine")
    rig.run("Go", in_turn(write("mine.md", "Theirs"), "Over."), team="assistant")
    rig.send(cmd.Answer(ask="a1", verdict="always"))
    rig.close()
    copy = Rig(shutil.copytree(rig.root, tmp_path / "copy"), rig.server)
    status = copy.resume(trust=True).status
    copy.close()
    assert (status, copy.read("mine.md")) == ("waiting", "Mine")


def test_a_fault_of_our_own_is_logged_and_the_run_can_be_resumed(rig, monkeypatch, caplog):
    with monkeypatch.context() as broken:
        broken.setattr("teamroom.agents.engine.ending._answer", lambda _: 1 / 0)
        end = rig.run("Say hello", lambda _: "Hello there.", team="assistant")
    assert end.status == "failed" and "teamroom has a fault (ZeroDivisionError)" in end.answer
    assert "division by zero" in caplog.text
    assert (rig.resume().answer, len(rig.server.asked)) == ("Hello there.", 1)
