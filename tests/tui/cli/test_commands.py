"""The installed command, as a script or a person would run it."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from teamroom.workspace.journal import events as ev
from tests.support.rig import TEAMROOM, json_lines, until
from tests.support.scripted import Gate, call, in_turn, write
from tests.support.terminal import Terminal

POEM = in_turn(write("a.md", "sea sea sky"), call("chart_text", file_name="a.md", unit="words"), "See a.md.\x1b[2J")


def launch(rig, *arguments):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(rig.command(*arguments), text=True, **pipes)


def test_run_then_runs_log_and_continue(rig, tmp_path):
    rig.server.script = POEM
    result = rig.cli("run", "-", "--team", "assistant", *rig.model, input="A poem, please\n")
    assert (result.returncode, result.stdout) == (0, "See a.md.\n")
    assert "assistant on scripted" in result.stderr and "▇ 2\n" in result.stderr and "\x1b" not in result.stderr
    assert not (rig.folder.state / "engine.pid").exists()

    rig.serve()
    rig.server.script = lambda _: "Three words."
    followed = rig.cli("run", "How long?", "--continue", "--json")
    events = json_lines(followed.stdout)
    assert (events[0]["type"], events[0]["parent"], events[-1]["answer"]) == ("run_started", "r1", "Three words.")
    assert all({"seq", "time", "run", "type", "path"} <= event.keys() for event in events)
    assert json_lines(rig.cli("log", "--json").stdout) == events
    assert "write_document a.md ✓" in rig.cli("log", "r1").stdout
    everywhere = json_lines(subprocess.check_output([TEAMROOM, "runs", "--all", "--json"], text=True))
    assert [(run["run"], run["status"], run["workspace"]) for run in everywhere] == [
        (id, "done", str(rig.root)) for id in ("r1", "r2")
    ]
    again = rig.cli("resume", "r1")
    assert (again.returncode, again.stdout) == (0, "See a.md.\n")


def test_exit_codes_for_a_limit_a_wait_and_an_incomplete_run(rig):
    rig.serve()
    rig.put("a.md", "Mine")
    rig.server.script = in_turn(call("list_documents"), write("a.md", "Theirs"), "Done.")
    rig.server.owes("b.md")
    assert rig.cli("run", "Write b.md", "--team", "assistant", "--max-calls", "2", *rig.model).returncode == 4
    waiting = rig.cli("resume", "--max-calls", "20")
    assert waiting.returncode == 3 and "+Theirs" in waiting.stderr and "teamroom answer a1" in waiting.stderr
    rig.close()
    assert rig.cli("answer", "a1", "--approve").returncode == 0
    until(lambda: not (rig.folder.state / "engine.pid").exists())
    rig.serve()
    incomplete = rig.cli("resume")
    assert incomplete.returncode == 1 and "b.md has not been written" in incomplete.stdout
    assert rig.read("a.md") == "Theirs"


def test_say_pause_resume_and_stop_reach_a_foreground_run(rig):
    first, second = Gate(), Gate()
    rig.server.script = lambda asked: (second if "Shorter" in asked.text else first).hold()
    with launch(rig, "run", "Go", "--team", "assistant", *rig.model) as run:
        first.wait()
        run.send_signal(signal.SIGHUP)
        assert "running" in rig.cli("runs").stdout
        assert "Did you mean assistant" in rig.cli("say", "Hi", "--to", "asistant").stderr
        assert rig.cli("pause").returncode == rig.cli("say", "Shorter", "--now").returncode == 0
        assert not second.reached.is_set()
        with launch(rig, "resume") as watcher:
            second.wait()
            assert rig.cli("stop").returncode == 0
            assert run.wait() == watcher.wait() == 130
        assert "s1 read by assistant" in run.stderr.read()


def test_at_a_terminal_an_ask_is_put_and_ctrl_c_stops(rig):
    gate = Gate()
    rig.server.script = lambda asked: gate.hold() if asked.turn else call("ask_human", question="Which city?")
    with Terminal(rig.command("run", "Go", "--team", "assistant", *rig.model)) as terminal:
        terminal.wait_for("Which city?", "Your answer")
        terminal.type("Oslo\r")
        gate.wait()
        terminal.type("\x03")
        assert terminal.wait_for_exit() == 130
    assert "Oslo" in rig.server.asked[1].last and rig.events(ev.RunFinished)[0].status == "stopped"


def test_at_a_terminal_the_answer_stands_once(rig):
    rig.server.script = lambda _: "It is in Oslo."
    with Terminal(rig.command("run", "Where?", *rig.model)) as terminal:
        terminal.wait_for("No charts drawn.")
        assert terminal.wait_for_exit() == 0 and "".join(terminal.screen.display).count("It is in Oslo.") == 1


def test_a_full_disk_loses_nothing(rig):
    rig.server.script = lambda asked: (
        write("a.md", "line\n" * 99 + f"{asked.turn}\n", append=True) if asked.turn < 30 else "Full."
    )

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    full = rig.cli("run", "Go", "--team", "assistant", *rig.model, preexec_fn=limit_file_size)
    assert full.returncode == 1 and "disk may be full" in full.stderr and "Traceback" not in full.stderr
    assert rig.resume().status == "done"
    assert [int(line) for line in rig.read("a.md").split() if line != "line"] == list(range(30))


def test_a_read_only_workspace_can_be_read_and_says_why_it_cannot_run(rig):
    rig.run("Hi", lambda _: "Hello.")
    rig.close()
    subprocess.run(["chmod", "-R", "a-w", rig.root], check=True)
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    log, run = (
        subprocess.run([*unprivileged, *rig.command(*arguments)], capture_output=True, text=True)
        for arguments in (["log"], ["run", "Hi", *rig.model])
    )
    subprocess.run(["chmod", "-R", "u+w", rig.root], check=True)
    assert "Hello." in log.stdout
    assert run.returncode == 2 and "cannot be written: Permission denied" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["run", "Hi", "--model", "openai:gpt"], "Set OPENAI_API_KEY"),
        (["run", "Hi", "--team", "newsrom"], "Did you mean newsroom"),
        (["run", "Hi", "--team", "none.toml"], "none.toml does not exist"),
        (["run", "Hi", "--sources", "nowhere"], "nowhere does not exist"),
        (["run", "Hi", "--max-calls", "many"], "--max-calls cannot be 'many': give a whole number"),
        (["run", " "], "The goal is empty"),
        (["resume"], "There are no runs"),
        (["say", "Hi"], "No run is live"),
        (["chart", "none.txt"], "none.txt does not exist"),
        (["search", "x"], "--sources"),
        (["open"], "teamroom run"),
    ],
)
def test_bad_usage_gets_one_line(rig, arguments, told):
    rig.serve()
    result = rig.cli(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1) and told in result.stderr


@pytest.mark.parametrize("switch", ["--all", "--json"])
def test_any_switch_may_come_before_its_command(rig, switch):
    result = rig.cli(switch, "runs")
    assert result.returncode == 0 and "usage" not in result.stderr


def test_an_unreachable_server(rig):
    rig.serve()
    rig.server.close()
    result = rig.cli("run", "Hi", *rig.model)
    assert result.returncode == 1 and result.stderr.count(f"{rig.server.url} cannot be reached") == 1


def test_chart_search_and_teams_need_no_model(rig, library, tmp_path):
    (tmp_path / "a.txt").write_text("Aa b", encoding="utf-16")
    (chart,) = json_lines(rig.cli("chart", "a.txt", "--by", "characters", "--json").stdout)
    assert (chart["type"], chart["data"]) == ("chart", [{"label": "a", "value": 2}, {"label": "b", "value": 1}])
    found = json_lines(rig.cli("search", "the ferry", "--sources", *library, "--json").stdout)
    assert found[0]["file_name"] == "harbour.txt" and found[0]["score"] > found[1]["score"]
    (tmp_path / "b.txt").write_text("Ein Café")
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Ein Café" in rig.cli("search", "café", "--sources", "b.txt", "--json", env=ascii_only).stdout
    assert "    searcher (search_sources, web_search" in rig.cli("teams", "show", "newsroom").stdout
    assert "assistant" in rig.cli("teams").stdout and not rig.root.exists()


def test_a_team_is_shown_as_mermaid_with_its_names_as_text(rig):
    team = rig.team("start = 'end'\n[agents.'a\"]<b>']\nloop = 'react'\n[teams.end]\nmembers = ['a\"]<b>']")
    assert rig.cli("teams", "show", team, "--mermaid").stdout.splitlines() == [
        "flowchart TD",
        '    n0[["end<br/>supervisor"]]',
        '    n1("a#34;#93;#60;b#62;<br/>react<br/>no tools")',
        "    n0 --> n1",
    ]


def test_review_at_a_terminal_takes_an_empty_line_as_the_models_turn(rig):
    rig.server.script = lambda asked: "4" if asked.who == "solver" else "Accepted."
    with Terminal(rig.command("run", "2 + 2?", "--team", "review", *rig.model)) as terminal:
        terminal.wait_for("Your turn as client", "let the model judge")
        terminal.type("\r")
        assert terminal.wait_for_exit() == 0 and len(rig.server.by("client")) == 1


def test_the_screen_and_the_quick_commands_load_nothing_heavy():
    quick = [f"cli.subcommands.{name}" for name in ("open", "steer", "history", "run")]
    modules = ["screen.app", "screen.controls", "cli.main", *quick]
    code = "".join(f"import teamroom.tui.{name};" for name in modules) + "import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split())
    assert not loaded & {
        "langgraph",
        "httpx2",
        "langchain_core",
        "pydantic",
        "numpy",
        "faiss",
        "plotext",
        "teamroom.agents",
    }


def test_a_team_is_drawn_with_the_graphs_of_its_members(rig):
    lines = [line.strip() for line in rig.cli("teams", "show", "review", "--graphs").stdout.splitlines()]
    assert {"n0 <--> n1", "channel_speak --> channel_post", "tools_act --> tools_think", "n1 -.- tools_graph"} < set(
        lines
    )
    assert lines.count("end") == 2
