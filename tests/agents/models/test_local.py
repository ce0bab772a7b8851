"""The built-in model's whole path, with real llama.cpp and a tiny model from a hub on loopback."""

import json
import re
import shlex
import subprocess
import threading
from pathlib import Path

import gguf
import httpx2
import numpy as np
import psutil
import pytest

from teamroom.agents.models.local import child, defaults, faster, makers, priming, weights
from teamroom.agents.models.local.process import LocalModel
from teamroom.agents.models.providers import Endpoint
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from tests.support.rig import until
from tests.support.tiny_model import WIDTH


def obtain(reports=None):
    return weights.obtain("test/tiny", lambda *report: reports is None or reports.append(report))


def test_a_repo_is_fetched_and_converted_once(hub):
    reports = []
    path = obtain(reports)
    (line,) = {text for text, _ in reports if text.startswith("Downloading")}
    assert re.fullmatch(r"Downloading test/tiny \([1-9][\d.]* [kM]B, once\)", line) and (line, 1.0) in reports
    fetched = len(hub.downloads)
    assert obtain() == path and len(hub.downloads) == fetched

    raw = hub.files["model.safetensors"]
    start = 8 + int.from_bytes(raw[:8], "little")
    first, last = json.loads(raw[8:start])["model.layers.0.self_attn.q_proj.weight"]["data_offsets"]
    original = (np.frombuffer(raw[start + first : start + last], "<u2").astype("<u4") << 16).view("<f4")
    tensor = next(each for each in gguf.GGUFReader(path).tensors if each.name == "blk.0.attn_q.weight")
    rows = [head + half + pair for head in (0, 32) for pair in range(16) for half in (0, 16)]
    converted = gguf.quants.dequantize(tensor.data, tensor.tensor_type)
    assert np.abs(converted - original.reshape(WIDTH, WIDTH)[rows]).max() < 0.05


def test_a_broken_download_goes_on_where_it_stopped(hub):
    hub.mangle = lambda name, data: data[:5000] if name == "model.safetensors" else data
    with pytest.raises(Problem, match="run again to go on"):
        obtain()
    hub.mangle = lambda name, data: data
    assert obtain().exists() and hub.downloads[-1] == ("model.safetensors", 20000)


def test_a_damaged_download_is_never_used(hub):
    hub.mangle = lambda name, data: data[:-1] + b"!" if name == "model.safetensors" else data
    with pytest.raises(Problem, match="damaged"):
        obtain()
    hub.mangle = lambda name, data: data
    assert obtain().exists()


def test_a_gguf_repo_gives_one_file(hub):
    hub.files = dict.fromkeys(["m-Q8_0.gguf", "m-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf"], b"GGUF")
    assert obtain().name == "m-Q4_K_M.gguf" and len(hub.downloads) == 2


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub):
    hub.files["config.json"] = b'{"model_type": "gpt2"}'
    with pytest.raises(Problem, match="only Llama"):
        obtain()
    assert "model.safetensors" not in dict(hub.downloads)


def test_the_default_suits_the_machine_and_falls_back(hub, monkeypatch):
    assert defaults.repos(2, 32e9) == [makers.SMALLER, makers.SMALLEST]
    assert defaults.repos(8, 4e9) == [makers.SMALLEST]
    assert defaults.repos(8, 16e9) == [makers.LARGER, makers.SMALLER, makers.SMALLEST]
    monkeypatch.setattr(defaults, "repos", lambda *_: ["test/refused", "test/tiny"])
    assert child.obtain("")[0] == "test/tiny"


def test_a_refused_download_is_one_clear_message(hub, rig):
    result = rig.cli("run", "Hi", "--model", "local:test/refused")
    assert result.returncode == 1 and result.stderr.count("refused the download of test/refused") == 1
    assert "Traceback" not in result.stderr


def test_the_model_serves_behind_a_key_and_dies_with_the_engine(hub, rig, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    paused = threading.Event()  # or the run, and its model, could end before they are looked at
    hub.mangle = lambda name, data: paused.wait(60) and data
    command = rig.command("run", "Hi", "--model", "local:test/tiny")
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        until(lambda: hub.downloads and rig.events(ev.RunStarted))
        assert rig.cli("pause").returncode == 0
        paused.set()
        assert until(lambda: rig.events(ev.ModelChosen))[0].model == "local:test/tiny"
        pid = int((rig.folder.state / "engine.pid").read_text())
        (model,) = [  # libraries start short-lived children of their own, such as uname
            each
            for each in psutil.process_iter(["ppid", "cmdline"])
            if each.info["ppid"] == pid and child.__name__ in (each.info["cmdline"] or ())
        ]
        (address,) = [each.laddr for each in model.net_connections() if each.status == "LISTEN"]
        assert address.ip == "127.0.0.1" and "OPENAI_API_KEY" not in model.environ()
        assert httpx2.post(f"http://127.0.0.1:{address.port}/v1/chat/completions", json={}).status_code == 401
        run.kill()
    until(lambda: not model.is_running() or model.status() == "zombie")


def test_doctor_gives_a_command_that_serves_the_file_as_the_built_in_model_does(tmp_path, monkeypatch):
    assert not faster.commands(makers.SMALLER)
    (folder := defaults.folder(makers.SMALLER)).mkdir(parents=True)
    (folder / "a model.gguf").touch()
    serving, using = faster.commands(makers.SMALLER)
    assert using == "teamroom --model llama-server --tool-mode schema"  # or it would not count as small
    words = shlex.split(serving)
    flags = dict(zip(words[1::2], words[2::2], strict=True))
    assert (flags["--model"], flags["--top-p"]) == (str(folder / "a model.gguf"), "0.95")
    assert Path(flags["--chat-template-file"]).is_file()

    monkeypatch.setattr(faster, "CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setattr("xllamacpp.get_system_info", lambda: "CPU : AVX2 = 1 |")
    for features, is_wasted in [("avx2", False), ("avx2 avx512f", True)]:
        faster.CPU_INFO.write_text(f"flags : {features}\n")
        assert faster.wastes_avx512() is is_wasted


SCALES = {"attention_multiplier": 0.125, "embedding_multiplier": 12, "residual_multiplier": 0.25, "logits_scaling": 8}


@pytest.mark.parametrize(("architecture", "more"), [("smollm3", {}), ("granite", SCALES)])
async def test_each_architecture_runs_and_the_examples_are_read_only_once(hub, tmp_path, architecture, more):
    config = json.loads(hub.files["config.json"]) | {"model_type": architecture} | more
    hub.files["config.json"] = json.dumps(config).encode()
    stored, progress = [], []
    for _ in range(2):
        endpoint = Endpoint("local:test/tiny", "test/tiny", "")
        model = LocalModel(endpoint, None, tmp_path / "log", lambda *report: progress.append(report))
        await model.ready()
        await model.prime()
        await model.stop()
        stored += [path.stat().st_mtime_ns for path in priming.folder().iterdir()]
    assert len(stored) == 2 and stored[0] == stored[1]
    assert any(text.startswith("Preparing") and 0 < (fraction or 0) < 1 for text, fraction in progress)
    fields = gguf.GGUFReader(obtain()).fields
    assert fields["general.architecture"].contents() == architecture
    if more:
        scales = [
            fields[f"granite.{key}scale"].contents() for key in ("attention.", "embedding_", "residual_", "logit_")
        ]
        assert scales == list(SCALES.values()) and fields["tokenizer.ggml.pre"].contents() == "refact"
