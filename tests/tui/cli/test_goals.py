"""Saved goals."""

import subprocess

import pytest

from teamroom.tui.cli.main import main
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.settings import saved_goals
from teamroom.workspace.settings.saved_goals import SavedGoal
from tests.support.rig import json_lines


def test_a_goal_is_run_again_from_anywhere_with_its_options(rig, library, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("TEAMROOM_YES", "true")
    monkeypatch.setenv("TEAMROOM_PRIVATE", "true")
    options = ["--team", "assistant", "--sources", "library", "--max-calls", "9", "--workspace", "work", *rig.model]
    assert main(["goals", "save", "brief", "On {city}, as {{city}} or {1}, for {who} in {city}", *options]) == 0
    assert main(["goals", "--json"]) == 0 and json_lines(capsys.readouterr().out)[0]["blanks"] == ["city", "who"]
    monkeypatch.delenv("TEAMROOM_YES")
    monkeypatch.delenv("TEAMROOM_PRIVATE")
    monkeypatch.chdir(tmp_path / "home")
    rig.server.script = lambda asked: "Done."
    rig.serve()
    command = rig.command("goals", "run", "Brief", "city=São {who}", "--max-calls", "7", "who=a=b")[:-2]
    assert subprocess.run(command, input=b"", timeout=100).returncode == 0
    (started,) = rig.events(ev.RunStarted)
    assert (started.goal, started.team) == ("On São {who}, as {city} or {1}, for a=b in São {who}", "assistant")
    assert [started.options[key] for key in ("sources", "max_calls", "private", "yes")] == [library, 7, True, False]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "brief"], "Add city=TEXT"),
        (["run", "brief", "city="], "Add city=TEXT"),
        (["run", "brief", "town=Oslo"], "no blank called town"),
        (["run", "breif"], "Did you mean brief?"),
        (["save", "BRIEF", "Other"], "--force"),
        (["save", "../config", "Go"], "only letters"),
        (["save", "b", "Go", "--yes"], "--yes is never saved"),
        (["save", "b", "Go", "--allow-tool", "run_python"], "--allow-tool is never saved"),
        (["save", "b", "Go", "--team", "nobody"], "no team called nobody"),
        (["save", "b", "Go", "--sources", "gone"], "gone"),
        (["save", "b", "Use sk-1234567890abcdef"], "holds a key"),
        (["save", "b", "Go", "--base-url", "http://me:pw@127.0.0.1/v1"], "holds a key"),
    ],
)
def test_bad_use_is_refused_and_nothing_changes(arguments, said, capsys, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "sk-1234567890abcdef")
    main(["goals", "save", "brief", "On {city}"])
    assert main(["goals", *arguments]) == 2 and said in capsys.readouterr().err
    assert [saved_goals.read(name).goal for name in saved_goals.files()] == ["On {city}"]


def test_a_goal_is_replaced_and_removed():
    assert main(["goals", "save", "a", "One"]) == main(["goals", "save", "a", "Two", "--force"]) == 0
    assert saved_goals.read("a").goal == "Two"
    assert main(["goals", "remove", "a"]) == 0 and not saved_goals.files()


def test_an_approval_written_into_the_file_is_refused():
    main(["goals", "save", "a", "One"])
    saved_goals.path_of("a").write_text('goal = "One"\nyes = true')
    with pytest.raises(Problem, match="cannot approve"):
        saved_goals.read("a")


def test_a_saved_model_does_not_count_as_named_for_a_private_run():
    saved = SavedGoal("a", "Go", {"model": "openai:big", "fallback_model": "openai:small", "private": False})
    with pytest.raises(Problem, match="not as private"):
        saved.layers({"private": True}, {})
    assert saved.layers({"private": True}, {"model": "local"})[1] == {"model": "local", "private": True}
