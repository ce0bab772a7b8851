"""Talking with a busy team, several runs, and coming back, through a real terminal."""

import re
import signal

import psutil
import pytest

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.settings import home
from tests.support.rig import until
from tests.support.scripted import Gate, call, contract, in_turn, plan, refusal, step
from tests.support.teamwork import is_woken, together
from tests.support.terminal import DOWN, ESC, F1, F2, F3, F8, TAB, UP, Terminal, ctrl

CITIES = ("Warsaw", "Fresno", "Nairobi")
TASK = "Summarise what the sources say about the population and the climate of {}, with a citation for every claim"
DESK = """
start = "desk"
[agents.searcher]
role = "You look things up."
tools = ["search_sources", "write_document"]
[teams.desk]
kind = "supervisor"
members = ["searcher"]
tools = ["ask_human"]
"""


@pytest.fixture
def gates(rig, library):
    """Three searchers are in mid-sentence, each until the gate of its city is opened."""
    gates = {city: Gate() for city in CITIES}
    steps = plan(*(step(f"r{at}", "searcher", "reply", TASK.format(city)) for at, city in enumerate(CITIES)))

    def script(asked):
        if "The person asks you:" in asked.text:
            return "The lighthouse at Skarn was built in 1902 [S1]."
        if "limerick" in asked.task:
            return "There was a young man." if asked.turn else call("ask_human", question="About whom?")
        if asked.who != "searcher":
            return "All three are compared." if asked.turn else steps
        city = next(each for each in CITIES if each in asked.task)
        if not asked.turn:
            return call("search_sources", query=f"lighthouse {city}")
        return gates[city].hold(" is large.", first=f"{city} it seems")

    def intent(asked):
        words = asked.last.strip().rpartition("\n")[2]
        return contract(intent="question" if "?" in words else "new_job" if "limerick" in words else "steer")

    rig.server.fields["contract"] = intent
    rig.start("Compare three cities", script, team=rig.team(DESK), sources=library, private=True, parallel=8)
    for gate in gates.values():
        gate.wait()
    return gates


def test_what_is_typed_shows_how_it_was_taken_and_one_key_corrects_that(rig, screen, gates):
    with screen() as terminal:
        terminal.wait_for("● Warsaw", "● Fresno", "● Nairobi", "Nairobi it seems▌")
        terminal.type("@searcher-9 hello\r")
        terminal.wait_for("Nobody in this run is called searcher-9", "│ @searcher-9 hello")
        terminal.type(ctrl("c") + "@searcher-")
        terminal.wait_for("@searcher-2 ● Summarise …", "climate of Fresno")
        terminal.type(DOWN + TAB + "tell me the year\r")
        terminal.wait_for("Taken as a steer.", "you → searcher-2")
        assert [(each.to, each.to_step) for each in rig.events(ev.Steer)][:1] == [("searcher", "r1")]
        terminal.type(ctrl("a"))
        terminal.wait_for("Taken as a question.", "searcher-2 on “tell me the year”", "[S1].✗", without=["withdrawn"])
        terminal.type(ESC)
        terminal.wait_for("● running", without=["searcher-2 on", "Interrupted"])
        terminal.type(ctrl("t"))
        terminal.wait_for("Taken as a steer.", "^r a new job")
        terminal.type(F3)
        terminal.wait_for("Taken as a steer.", "^r retry", without=["^r a new job"])
    assert [each.intent for each in rig.events(ev.Understood)] == ["steer", "question", "steer"]


def test_a_worker_is_followed_asked_and_cancelled_and_asked_again_after_the_run(rig, screen, gates):
    with screen() as terminal:
        terminal.wait_for("Nairobi it seems▌")
        terminal.type(F3 + DOWN * 2)
        terminal.wait_for("─ @searcher-2 ─", "● 3 busy", "Fresno, with a citation")
        terminal.type("\r")
        terminal.wait_for("Following searcher-2", "Fresno it seems▌", without=["Nairobi it seems"])
        terminal.type(ESC)
        terminal.wait_for("─ @searcher-2 ─")
        terminal.type(ctrl("a"))
        terminal.wait_for("Question → @searcher-2")
        terminal.type("When?\r")
        terminal.wait_for("searcher-2 on “When?”", "the source does not have 1902")
        terminal.type(ESC)
        terminal.wait_for(without=["searcher-2 on"])
        terminal.type(F3 + UP + ctrl("x"))
        terminal.wait_for("⊘ searcher-1", "● searcher-2")
        for gate in gates.values():
            gate.open()
        ended = rig.finish()
        terminal.type(F2)
        terminal.wait_for("Follow-up")
        terminal.type("/ask @searcher-3 And when?\r")
        terminal.wait_for("you → searcher-3", "│ searcher-3 → you", "[S1].✗", "Follow-up")
    assert rig.events(ev.RunFinished) == [ended] and not rig.events(ev.Steer)


@pytest.mark.parametrize(("keys", "opened"), [(F3, "─ Team ─"), (F1, "Help: ")], ids=["pane", "dialog"])
def test_one_esc_too_many_does_not_interrupt(rig, screen, gates, keys, opened):
    with screen() as terminal:
        terminal.wait_for("Nairobi it seems▌")
        terminal.type(keys)
        terminal.wait_for(opened)
        terminal.type(ESC)
        terminal.wait_for("Nairobi it seems▌", without=[opened])
        terminal.type(ESC)
        terminal.wait_for("Press esc again to interrupt")
        assert not rig.events(ev.Held)
        terminal.type(ESC)
        terminal.wait_for("Interrupted.")


@pytest.mark.parametrize("has_ended", [False, True])
def test_a_question_is_marked_when_the_engine_dies_on_it(rig, has_ended):
    work, answer = Gate(), Gate()
    rig.server.script = lambda asked: answer.hold("Because.") if is_woken(asked) else work.hold("Gone.")
    with Terminal(rig.command("open", "Go", "--team", "assistant", *rig.model)) as terminal:  # it starts an engine
        work.wait()
        if has_ended:
            work.open()
        terminal.wait_for("✓ done" if has_ended else "● running")
        terminal.type(F3 + "/ask Why?\r")
        terminal.wait_for("Waiting for the answer…")
        answer.wait()
        psutil.Process(int((rig.folder.state / "engine.pid").read_text())).kill()
        terminal.wait_for("Not answered: the engine stopped", without=["Waiting for the answer"])
        if not has_ended:
            terminal.type("\r")
            terminal.wait_for("● running")
            answer.open()
            terminal.type(F2)
            terminal.wait_for("Because.", without=["not answered"])
            work.open()


def test_the_chosen_worker_stays_in_view_when_the_inspector_takes_the_room(screen, gates):
    with screen() as terminal:
        terminal.wait_for("Nairobi it seems▌")
        terminal.type(F3 + DOWN * 3)
        terminal.wait_for("─ @searcher-3 ─")
        terminal.type(TAB)
        terminal.wait_for("● searcher-3", without=["◐ desk"])
        terminal.type("/ask @searcher-3 When?\r")
        terminal.wait_for("searcher-3 on “When?”", "does not have 1902", "● searcher-3")


def test_a_second_run_is_listed_and_switched_to_and_never_takes_the_screen(rig, screen, gates):
    with screen() as terminal:
        terminal.wait_for("Nairobi it seems▌")
        terminal.type("Also write a limerick\r")
        terminal.wait_for("Taken as a new job.", "r2 ◐ needs your answer", "everyone in r1", without=["About whom?"])
        terminal.type(F8)
        terminal.wait_for("About whom?", "Answer → #desk in r2", without=["it seems"])
        terminal.type("/pause\r")
        terminal.wait_for("‖ paused")
        assert [each.run for each in rig.events(ev.Held)] == ["r2"]
        terminal.type(F8)
        terminal.wait_for("Nairobi it seems▌", "teamroom  Compare three")
        terminal.type("/new\r")
        terminal.wait_for("Try a goal", "r1 ● 0/3")
        terminal.type("/runs r2\r")
        terminal.wait_for("About whom?")
        for gate in gates.values():
            gate.open()
        terminal.wait_for("r1 ✓ done", "About whom?", without=["All three are compared."])
        terminal.type(F8)
        terminal.wait_for("All three are compared.")


def test_coming_back_gives_a_digest_and_a_run_that_ended_opens_on_its_result(rig, screen, gates):
    def leave(terminal):
        terminal.process.send_signal(signal.SIGHUP)
        terminal.wait_for_exit()

    with screen() as terminal:
        terminal.wait_for("Nairobi it seems▌")
        leave(terminal)
    gates["Fresno"].open()
    until(lambda: rig.events(ev.Node, state="done"))
    with screen(size=(120, 36)) as terminal:
        terminal.wait_for("While you were away", "new since you left")
        terminal.wait_until(lambda shown: re.search(r"✓ Finished +Fresno +│", shown))
        leave(terminal)
    for gate in gates.values():
        gate.open()
    rig.finish()
    with screen() as terminal:
        terminal.wait_for("While you were away", "Warsaw · Nairobi", "All three are compared.")


def test_coming_back_tells_of_another_run_and_a_job_that_is_done_cannot_be_corrected(rig, screen, gates):
    with screen() as terminal:
        terminal.wait_for("Nairobi it seems▌")
        terminal.type("Also write a limerick\r")
        terminal.wait_for("Taken as a new job.", "r2 ◐ needs your answer")
        terminal.type(ctrl("q"))
        terminal.wait_for("Leave: the runs go on")
        terminal.type("\r")
        terminal.wait_for_exit()
    with screen() as terminal:
        terminal.wait_for("While you were away", "“Also write a limerick” needs your answer", "teamroom  Compare three")
        terminal.type("Another limerick\r")
        terminal.wait_for("Taken as a new job.", "r3 ◐")
        rig.send(cmd.Answer(run="r3", ask=rig.events(ev.Ask, run="r3")[0].id, text="Me"))
        terminal.wait_for("r3 ✓ done", without=["Taken as"])


def test_the_line_about_a_stall_names_the_key_that_goes_to_that_worker(rig, screen):
    gate, lead = Gate(), together("searcher", "searcher")

    def script(asked):
        if asked.who == "desk":
            return lead(asked)
        return gate.hold("Done.") if "Part 1" in asked.task else refusal(429, "Slow down", Retry_After=50)

    rig.start("Go", script, team=rig.team(DESK), parallel=8)
    with screen() as terminal:
        terminal.wait_for("▲ searcher-2:", "f3 to ask or retry it")
        terminal.type(F3)
        terminal.wait_for("─ @searcher-2 ─", "^a ask", without=["f3 to ask"])
        rig.send(cmd.Stop())


def test_the_start_screen_lists_first_the_commands_that_need_no_run(screen):
    with screen() as terminal:
        terminal.wait_for("/sources add PATH", "Teams")
        terminal.type("/")
        terminal.wait_for("▸ /team", "/model", without=["/pause"])


def test_a_question_between_agents_is_a_thread_and_a_new_teammate_is_in_the_tree(rig, screen):
    hire = call("add_teammate", name="checker", role="You check figures.", tools=[])
    ask = call("send_message", to="checker", text="Is 1871 right?", wait=True)
    scripts = {
        "desk": in_turn([hire, plan(step("1", "searcher", "reply", "Date it"))], "It is dated."),
        "searcher": in_turn(ask, "1871."),
        "checker": in_turn("Yes, it is."),
    }
    rig.run("Go", lambda asked: scripts[asked.who](asked), team=rig.team(DESK))
    with screen("attach", size=(120, 36)) as terminal:
        terminal.wait_for(
            "└ ○ checker", "adds checker to the team", "✓ answered", "│ checker → searcher", "Yes, it is."
        )


def test_the_team_and_the_sources_are_remembered_and_a_new_team_is_listed(screen, library):
    with screen("--team", "debate", "--sources", library[0]) as terminal:
        terminal.wait_for("Goal → #debate", "Teams")
        terminal.type(ctrl("q"))
        terminal.wait_for_exit()
    with screen(size=(200, 40)) as terminal:
        terminal.wait_for("Goal → #debate", library[0], "Teams")
        (home.config_dir() / "teams").mkdir(parents=True)
        (home.config_dir() / "teams" / "poets.toml").write_text('[agents.poet]\nrole = "You rhyme."')
        terminal.type("/sources clear\r/new\r")
        terminal.wait_for("poets", without=[library[0]])


def test_lines_that_are_pasted_as_keys_are_one_message(rig, screen, gates):
    with screen() as terminal:
        terminal.wait_for("Nairobi it seems▌")
        terminal.type("one\r/stop\r\rthree\r")
        terminal.wait_for("│ one", "│ /stop", "│ three", "● running")
        terminal.type("\r")
        assert [each.text for each in until(lambda: rig.events(ev.Steer, state="queued"))] == ["one\n/stop\n\nthree"]


def test_an_error_leaves_the_activity_in_view(rig, screen):
    gate = Gate()
    rig.start("Hi", lambda _: gate.hold("Hello."))
    with screen() as terminal:
        terminal.wait_for("newsroom: waiting for the model")
        terminal.type("/nonsense\r")
        terminal.wait_for("There is no command", "newsroom: waiting for the model")
        terminal.wait_for("newsroom: waiting for the model", without=["There is no command"])
        rig.send(cmd.Stop())


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGSTOP])
def test_the_screen_is_drawn_again_after_it_was_suspended(screen, number):
    with screen() as terminal:
        terminal.wait_for("Try a goal", "Teams", "scripted")
        terminal.settle()
        terminal.process.send_signal(number)
        until(lambda: terminal.pump() or psutil.Process(terminal.process.pid).status() == psutil.STATUS_STOPPED)
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.wait_for("Try a goal", "teamroom", "f1 help")
        terminal.type("typed")
        terminal.wait_for("│ typed")


def test_reading_a_file_is_no_change_to_it(rig, screen):
    rig.put("mine.md", "Mine.")
    rig.run("Go", in_turn(call("read_document", file_name="mine.md"), "Read."), team="assistant")
    with screen("attach", size=(120, 36)) as terminal:
        terminal.wait_for("assistant reads mine.md ✓", "│ mine.md", without=["changed", "outside"])


def test_the_key_that_approves_works_at_a_reviewers_seat(rig, screen):
    rig.server.script = lambda _: "A rhyme."
    rig.server.fields["verdict"] = {"accepts": True}
    with screen("open", "Go", "--team", "review") as terminal:
        terminal.wait_for("/approve", "g approve")
        terminal.type(ctrl("g"))
        assert until(lambda: rig.events(ev.Ask, state="answered"))[0].verdict == "approve"


def test_a_leads_words_to_one_who_waits_are_shown_once(rig, screen, library):
    lead = in_turn(plan(step("1", "research", "reply", "Price it")), "Use euros.", "Priced.")
    scripts = {
        "newsroom": lead,
        "research": in_turn(plan(step("1", "searcher", "reply", "Look"))),
        "searcher": in_turn(call("send_message", to="newsroom", text="Which currency?", wait=True), "Ten."),
    }
    rig.run("Go", lambda asked: scripts[asked.who](asked))
    with screen("attach", size=(170, 45)) as terminal:
        terminal.wait_until(lambda shown: "✓ answered" in shown and shown.count("Use euros.") == 1)


def test_coming_back_tells_of_a_run_that_began_and_ended_meanwhile(rig, screen):
    rig.run("First", lambda _: "One.")
    with screen("attach") as terminal:
        terminal.wait_for("One.")
        terminal.process.send_signal(signal.SIGHUP)
        terminal.wait_for_exit()
    rig.run("The weekly brief", lambda _: "Two.")
    with screen() as terminal:
        terminal.wait_for("While you were away", "“The weekly brief”: done")
