"""A workspace that moves, and input of a size that nobody planned for."""

import shutil
import subprocess
import threading

import pytest

from teamroom.agents.claims import texts
from teamroom.agents.teams import library
from teamroom.agents.tools import changes
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.link import Link
from tests.support.rig import Rig, until
from tests.support.scripted import Gate, call, in_turn, write


@pytest.fixture
def moved(rig):
    there = Rig(rig.root.with_name("elsewhere"), rig.server)
    yield there
    there.close()


@pytest.mark.parametrize("name", ["log.md", "deep/down/log.md"])
def test_a_workspace_renamed_in_mid_run_halts_it_and_is_resumed_whole(rig, moved, name):
    gate, lines = Gate(), [write(name, f"{number}\n", append=True) for number in range(3)]
    script = in_turn(*lines, "Three lines.")
    rig.start("Go", lambda asked: gate.hold(script(asked)) if asked.turn == 1 else script(asked), team="assistant")
    gate.wait()
    rig.root.rename(moved.root)
    gate.open()
    assert "was moved or removed" in rig.next(signals.Fault).text
    until(lambda: Link.find(rig.folder) is None)
    rig.close()
    assert moved.resume(trust=True).status == "done"
    assert moved.read(name) == "0\n1\n2\n" and not rig.root.exists()
    assert not moved.events(ev.FileChanged, author="you")


def test_run_says_so_when_its_workspace_is_removed_while_it_waits(rig):
    held = Gate()
    rig.server.script = lambda _: held.hold("Never.")
    with subprocess.Popen(rig.command("run", "Go", *rig.model), stderr=subprocess.PIPE, text=True) as running:
        held.wait()
        shutil.rmtree(rig.root)
        said = running.communicate(timeout=60)[1]
    assert running.returncode == 1 and "was moved or removed" in said and not rig.root.exists()


@pytest.mark.parametrize("how", ["resume", "follow up"])
def test_sources_inside_a_workspace_move_with_it_and_stay_rejected(rig, moved, how):
    rig.put("papers/true.md", "The lighthouse was built in 1871.")
    rig.put("papers/false.md", "The lighthouse was built in 1999.")
    search = in_turn(call("search_sources", query="lighthouse"), "Looked.")
    rig.run("When?", search, team="assistant", sources=[str(rig.root / "papers")], max_calls=2)
    (false,) = [each for each in rig.events(ev.Source) if "1999" in each.text]
    rig.send(cmd.Reject(run="r1", source=false.id, setup=rig.setup()))
    rig.finish()
    rig.close()
    rig.root.rename(moved.root)
    if how == "resume":
        moved.resume(trust=True, max_calls=20)
    moved.run("And again?", search, follows="r1", team="assistant", max_calls=20)
    assert moved.events(ev.RunStarted)[-1].options["sources"] == [str(moved.root / "papers")]
    found = moved.events(ev.ToolFinished, run="r2")[0].result
    assert "1871" in found and "1999" not in found


def test_a_file_too_large_to_check_is_appended_to_and_said_to_be_unchecked(rig):
    rig.put("big.md", text := "The tide came in at noon [S9].\n" * (texts.LONGEST // 30))
    rig.use(write("big.md", "More.\n", append=True))
    assert rig.read("big.md") == f"{text}More.\n" and not rig.events(ev.Citations)
    assert "claims in big.md were not checked" in rig.events(ev.Notice, level="warning")[0].text


def test_a_goal_past_the_limit_is_refused_though_it_never_ends(rig):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        done = subprocess.run(rig.command("run", "-", *rig.model), stdin=endless.stdout, capture_output=True, text=True)
        endless.kill()
    assert done.returncode == 2 and "up to 2 MB" in done.stderr and not rig.events()
    with pytest.raises(Problem, match="up to 2 MB"):
        rig.start("é" * (cmd.LONGEST_TEXT // 2 + 1))


def test_the_longest_goal_waits_for_a_window_that_holds_it(rig):
    rig.server.script, goal = lambda _: "Read it.", "word " * (cmd.LONGEST_TEXT // 5)
    done = rig.cli("run", "-", "--context-window", "8000", *rig.model, input=goal)
    assert done.returncode == 1 and "window holds 8,000" in done.stdout + done.stderr
    assert not rig.server.asked and all(len(each.text) < 20_000 for each in rig.server.structured)
    assert rig.cli("resume", "--context-window", "1000000").returncode == 0
    assert goal.strip() in rig.server.asked[0].text


def test_a_steer_larger_than_the_window_is_cut_and_said_to_be(rig):
    gate = Gate()
    rig.start("Go", lambda _: gate.hold("Gone."), context_window=4000)
    gate.wait()
    assert "only its start and end" in rig.send(cmd.Say(text=f"First {'word ' * 4000}last")).text
    gate.open()
    assert rig.finish().status == "done"
    heard = rig.server.asked[-1].last
    assert "First" in heard and heard.endswith("last") and len(heard) < 5000


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("depth", [library.DEEPEST, library.DEEPEST + 1, 5000])
def test_teams_nest_to_a_limit(rig, depth, order):
    """The top team also holds some of the others, which so are met first by a shorter way."""
    lines = [f'[teams.t{level}]\nmembers = ["t{level + 1}"]' for level in range(1, depth)]
    top = f"[teams.t0]\nmembers = {[f't{level}' for level in (1, 10)][::order]}"
    team = rig.team("\n".join(['start = "t0"', top, *lines, f"[agents.t{depth}]"]))
    if depth == library.DEEPEST:
        assert len(library.load(team, lambda _: "").roster.members) == depth + 1
    else:
        with pytest.raises(Problem, match="nested more than 20 deep"):
            library.load(team, lambda _: "")


def test_thousands_of_files_are_counted_listed_and_searched(rig):
    for number in range(2500):
        rig.put(f"{number:04}.txt", f"Note {number}." if number < 2499 else "The lighthouse is red.")
    first, rest, found = rig.use(
        call("list_documents"),
        call("list_documents", start=2500),
        call("search_sources", query="lighthouse"),
        context_window=8000,
    )
    assert "and 2,440 more" in rig.server.asked[0].text
    assert "There are 2,500 files. Read on with start=" in first and rest == "2499.txt" and "is red" in found


def test_a_figure_that_was_read_in_a_large_file_is_cited_from_there(rig, library):
    rig.put("big.txt", "Filler.\n" * 100_000 + "Revenue was 48213 euros.\n")
    read = call("read_document", file_name="big.txt", start=100_001)
    rig.use(
        call("search_sources", query="lighthouse"), read, write("r.md", "Revenue was 48213 euros."), sources=library
    )
    assert rig.read("r.md").endswith("euros [S2].\n\n## References\n\n- [S2] big.txt:100001\n")
    assert not rig.events(ev.RetryPrompt)


async def test_a_large_file_that_keeps_changing_is_edited_off_the_loop_and_at_last_as_it_is(context):
    (path := context.files.folder.root / "log.txt").write_text(start := "Filler.\n" * 100_000)
    threads = []

    def change(before):
        threads.append(threading.current_thread())
        if threads[-1] is not threading.main_thread():
            path.write_text(f"{before}Theirs.\n")
        return f"{before}Ours.\n"

    await (await changes.propose(context, "log.txt", change, appends=True)).perform()
    assert threads[0] is not threading.main_thread()
    assert path.read_text() == start + "Theirs.\n" * changes.CHASES + "Ours.\n"


def test_a_reply_of_megabytes_in_small_pieces_arrives_whole(rig):
    pieces = [f"Line {number} of the reply, {number**3}.\n" for number in range(50_000)]
    assert rig.run("Go", lambda _: pieces, team="assistant").answer.strip() == "".join(pieces).strip()
