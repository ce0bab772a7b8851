"""The entailment model's whole path, with tiny random weights from a hub on loopback."""

import asyncio
import threading
from types import SimpleNamespace

import psutil
import pytest

from teamroom.agents.models.local import entailment, weights
from teamroom.agents.models.local.deberta import Deberta
from teamroom.agents.run.models import Models
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from tests.support import tiny_entailer
from tests.support.rig import until
from tests.support.small import small


@pytest.fixture(autouse=True)
def served(hub, monkeypatch):
    hub.files = tiny_entailer.files()
    monkeypatch.setattr(entailment, "REPO", "test/tiny")
    monkeypatch.setattr(entailment, "MEMORY", 0)


async def load(progress=lambda *_: None, may_download=True):
    return await entailment.load(progress, may_download=may_download)


@pytest.mark.parametrize(
    ("length", "by_transformers"),
    [(3, [0.6294, 0.2282, 0.1423]), (20, [0.525, 0.4698, 0.0052]), (128, [0.5117, 0.4824, 0.006])],
)
def test_the_network_agrees_with_transformers(hub, tmp_path, length, by_transformers):
    for name, data in hub.files.items():
        (tmp_path / name).write_bytes(data)
    found = Deberta(tmp_path, cores=4).classify([at * at % 11 for at in range(1, length + 1)], lambda: None)
    assert [found[label] for label in tiny_entailer.LABELS] == pytest.approx(by_transformers, abs=0.002)


async def test_it_is_downloaded_once_with_progress_and_only_if_it_may_be(hub):
    assert await load(may_download=False) is None and not hub.downloads
    shown = []
    entailer = await load(lambda *line: shown.append(line))
    assert any(text.startswith("Downloading") and part == 1 for text, part in shown) and shown[-1] == ("", None)
    assert sum(await entailer.weigh("built in 1871 \ud800", "by Ada Brenn")) == pytest.approx(1)
    hub.downloads.clear()
    assert await load(may_download=False) is entailer and not hub.downloads


async def test_a_small_machine_does_without(hub, monkeypatch):
    monkeypatch.setattr(entailment, "MEMORY", psutil.virtual_memory().total + 1)
    assert await load() is None and not hub.downloads


@pytest.mark.parametrize(("spec", "downloads"), [("local:a/b", True), ("ollama:b", False)])
async def test_only_the_built_in_judge_downloads_it(hub, spec, downloads):
    judge = SimpleNamespace(endpoint=SimpleNamespace(spec=spec))
    assert bool(await Models(None).entailer(judge, lambda *_: None)) == bool(hub.downloads) == downloads


async def test_texts_are_never_cut_to_fit():
    with pytest.raises(entailment.TooLong):
        await (await load()).weigh("built " * tiny_entailer.LONGEST, "in 1871")


async def test_a_refused_download_says_so_without_advice_on_chat_models(monkeypatch):
    monkeypatch.setattr(entailment, "REPO", "test/gone")
    with pytest.raises(Problem, match=r"^Hugging Face refused the download of test/gone \(HTTP 403\)\.$"):
        await load()


async def test_a_download_stops_when_its_caller_is_cancelled(hub):
    began, go_on = threading.Event(), threading.Event()
    hub.mangle = lambda name, data: (began.set(), go_on.wait(30), data)[-1]
    task = asyncio.create_task(load())
    await asyncio.to_thread(began.wait, 30)
    task.cancel()
    await asyncio.wait([task])
    go_on.set()
    with weights.cached_folder("test/tiny", lambda *_: None):  # its lock is free once the thread has ended
        assert "model.safetensors" not in dict(hub.downloads)


async def test_a_pass_leaves_the_loop_free_and_stops_when_cancelled(monkeypatch):
    entailer, began, go_on, layers = await load(), threading.Event(), threading.Event(), []
    attended = Deberta._attended

    def held(self, layer, state):
        layers.append(layer)
        began.set()
        go_on.wait(30)
        return attended(self, layer, state)

    monkeypatch.setattr(Deberta, "_attended", held)
    task = asyncio.create_task(entailer.weigh("built", "in 1871"))
    await asyncio.to_thread(began.wait, 30)
    task.cancel()
    await asyncio.wait([task])
    go_on.set()
    until(lambda: not entailment._busy.locked())
    assert len(layers) == 1


def verdicts_of_a_run(rig, library):
    rig.server.without_tools()
    rig.server.owes(needs="search")
    rig.run("Who built it?", small(answer="Ada Brenn built it in 1871 [S1]."), sources=library)
    return [each.verdict for each in rig.events(ev.Citations)[-1].claims]


@pytest.mark.parametrize(("leaning", "verdict"), [("entailment", "supported"), ("contradiction", "unsupported")])
def test_once_on_disk_it_judges_and_the_chat_models_verdicts_are_not_reused(rig, hub, library, leaning, verdict):
    assert verdicts_of_a_run(rig, library) == ["supported"] and not hub.downloads
    hub.files = tiny_entailer.files(leaning)
    asyncio.run(load())
    before = len(rig.server.named("claims"))
    assert verdicts_of_a_run(rig, library) == [verdict]
    assert len(rig.server.named("claims")) == before


def test_if_it_cannot_be_loaded_the_chat_model_judges_and_the_person_is_told(rig, hub, library):
    hub.files["model.safetensors"] = b"nonsense"
    with pytest.raises(Problem):
        asyncio.run(load())
    assert verdicts_of_a_run(rig, library) == ["supported"]
    (warning,) = rig.events(ev.Notice, level="warning")
    assert "judges claims alone" in warning.text and "Delete " in warning.text
