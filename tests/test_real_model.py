"""The main job on the built-in model. `pytest -m real_model` runs it; the first time, it downloads 3.4 GB."""

import subprocess
from collections import Counter

import pytest

from teamroom.agents.models.local.weights import SMALLER
from teamroom.workspace import home
from tests.rig import json_lines

USERS_CACHE = home.cache_dir()


@pytest.mark.real_model
@pytest.mark.timeout(3000)
def test_a_limerick_and_a_true_chart_of_its_characters(rig):
    USERS_CACHE.mkdir(parents=True, exist_ok=True)
    home.cache_dir().parent.mkdir()
    home.cache_dir().symlink_to(USERS_CACHE)
    goal = "Write a limerick and make a bar chart of the characters used."
    output = subprocess.check_output(rig.command("run", goal, "--model", f"local:{SMALLER}", "--json"), text=True)

    events = json_lines(output)
    (name,) = events[-1]["files"]
    chart = [event for event in events if event["type"] == "chart"][-1]
    assert events[-1]["status"] == "done" and len(rig.read(name).split()) >= 15
    assert {bar["label"]: bar["value"] for bar in chart["data"]} == Counter("".join(rig.read(name).lower().split()))
    assert sum(event["type"] == "usage" for event in events) <= 6
