"""The built-in models at work. `pytest -m real_model` runs these; the first time, it downloads up to 8 GB."""

import json
import subprocess
from collections import Counter

import pytest

from teamroom.agents.models.local.makers import SMALLER
from teamroom.workspace.settings import home
from tests.support.rig import json_lines

USERS_CACHE = home.cache_dir()
pytestmark = [pytest.mark.real_model, pytest.mark.timeout(3000)]


@pytest.fixture(autouse=True)
def users_weights(rig):
    USERS_CACHE.mkdir(parents=True, exist_ok=True)
    home.cache_dir().parent.mkdir()
    home.cache_dir().symlink_to(USERS_CACHE)


@pytest.fixture
def run(rig):
    def events(goal, *options):
        command = rig.command("run", goal, "--model", f"local:{SMALLER}", "--json", *options)
        return json_lines(subprocess.run(command, text=True, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL).stdout)

    return events


def test_a_limerick_and_a_true_chart_of_its_characters(rig, run):
    events = run("Write a limerick and make a bar chart of the characters used.")
    (name,) = events[-1]["files"]
    chart = [event for event in events if event["type"] == "chart"][-1]
    assert events[-1]["status"] == "done" and len(rig.read(name).split()) >= 15
    assert {bar["label"]: bar["value"] for bar in chart["data"]} == Counter("".join(rig.read(name).lower().split()))
    assert sum(event["type"] == "usage" for event in events) <= 6


def test_a_file_is_saved_by_a_native_call(rig, run):
    team = rig.team('[agents.poet]\ntools = ["write_document"]\ntemperature = 0')
    events = run("Save a haiku about rain as rain.txt.", "--team", team, "--tool-mode", "native")
    assert [event["tool_mode"] for event in events if event["type"] == "profiled"] == ["native"]
    assert events[-1]["files"] == ["rain.txt"] and len(rig.read("rain.txt").split()) >= 6


@pytest.mark.parametrize(
    ("query", "name"),
    [("Wann ist der Hafen zugefroren?", "harbour.txt"), ("星期六市场上卖什么鱼？", "market.txt")],
)
def test_a_question_finds_its_answer_in_another_language(rig, library, query, name):
    done = rig.cli("search", query, "--sources", *library, "--embeddings", "local", "--json")
    assert json_lines(done.stdout)[0]["file_name"] == name


def test_the_judge_confirms_flags_and_passes_over(rig, tmp_path):
    (source := tmp_path / "skarn.md").write_text(
        "The lighthouse at Skarn was built in 1871 by Ada Brenn. She died in Bergen in 1920. "
        "Its first keeper was Mia Holt. The tower was opened to visitors in 1998."
    )
    verdicts = {
        "Mia Holt was the first to keep the lighthouse.": "supported",
        "The tower was not opened to visitors.": "unsupported",
        "The lighthouse at Skarn was built in 1871 by Ada Brenn.": "supported",
    }
    first, *rest = verdicts
    rig.put(
        "brief.md", " ".join([first, someone_else := "She died in Bergen in 1920.", *rest, "I have saved this brief."])
    )
    command = rig.command("check", str(rig.root / "brief.md"), "--sources", str(source), "--json")
    done = subprocess.run([*command, "--model", f"local:{SMALLER}"], text=True, stdout=subprocess.PIPE)
    found = {claim["text"]: claim["verdict"] for claim in json.loads(done.stdout)["claims"]}
    assert found.pop(someone_else) != "supported" and found == verdicts
