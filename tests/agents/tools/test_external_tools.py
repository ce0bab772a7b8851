"""Code, MCP servers and LangChain tools."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2
import pytest

from teamroom.agents.tools import sandbox
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.link import NeedsTrust
from tests.support.oauth import LIFE, Issuer
from tests.support.rig import configure, until
from tests.support.scripted import call, in_turn

SAMPLE = str(Path(__file__).parents[2] / "support/mcp_sample.py")
STDIO = f"[mcp.calc]\ncommand = '{sys.executable}'\nargs = ['{SAMPLE}']\n"
sandboxed = pytest.mark.skipif(bool(sandbox.fault()), reason="bubblewrap cannot run here")


def python(code):
    return call("run_python", code=code)


def team(rig, *tools):
    return rig.team(f"[agents.a]\ntools = {list(tools)}")


@sandboxed
def test_the_analyst_answers_from_a_table_and_its_files_are_versioned(rig):
    rig.put("sales.csv", "city,n\nOslo,2\nOslo,3\nBergen,4\n")
    code = "import numpy; print(numpy.sum([2, 3])); open('sums.csv', 'w').write('city,n\\nOslo,5\\nBergen,4')"
    chart = call("chart_table", file_name="sums.csv", label_column="city", value_column="n")
    assert rig.use(python(code), chart, team="analyst")[0] == "5\nSaved sums.csv (version 1)."
    assert rig.events(ev.FileChanged)[-1].author == "analyst" and rig.events(ev.Chart)[0].data[0].value == 5


@sandboxed
def test_the_sandbox_shows_only_the_workspace_and_has_no_network_or_keys(rig, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    for name in ("a.md", ".env", "sub/.hidden", "../outside.txt"):
        rig.put(name, "text")
    looks = "import os, glob; print(glob.glob('**', recursive=True, include_hidden=True), "
    looks += f"os.path.exists('{rig.root.parent}'), 'KEY' in str(os.environ))"
    dials = f"import socket; socket.create_connection(('127.0.0.1', {rig.server.server_port}))"
    links = f"import os; os.symlink('{rig.root.parent}/outside.txt', 'b.md'); open('.env', 'w').write('x')"
    seen, dialled, _ = rig.use(python(looks), python(dials), python(links))
    assert seen == "['a.md'] False False" and "ConnectionRefusedError" in dialled
    assert rig.read(".env") == "text" and not (rig.root / "b.md").exists()


@sandboxed
@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("while True: pass", "stopped after"),
        ("bytearray(3 * 10**9)", "MemoryError"),
        ("while True: print('x' * 99)", "too much"),
    ],
)
def test_time_memory_and_output_are_capped(rig, monkeypatch, code, told):
    monkeypatch.setattr(sandbox, "SECONDS", 0.5 if "pass" in code else 30)
    assert told in rig.use(python(f"open('a.md', 'w').write('x')\n{code}"))[0] and not (rig.root / "a.md").exists()


@sandboxed
def test_code_does_not_replace_the_persons_file_unasked(rig):
    rig.put("mine.md", "Mine\n")
    assert (
        rig.run("Go", in_turn(python("open('mine.md', 'w').write('New')"), "Changed it."), team="analyst").status
        == "waiting"
    )
    assert "-Mine" in rig.events(ev.Ask)[0].detail and rig.read("mine.md") == "Mine\n"
    rig.send(cmd.Answer(ask="a1", verdict="approve"))
    assert rig.resume().status == "done" and rig.read("mine.md") == "New"


def test_with_no_sandbox_it_asks_each_time_even_with_yes(rig, monkeypatch):
    monkeypatch.setattr(sandbox, "fault", lambda: "There is none.")
    rig.run("Go", in_turn(python("print(6 * 7)"), python("print(1)"), "It is 42."), team="analyst", yes=True)
    assert rig.events(ev.Ask)[0].detail == "print(6 * 7)" and not rig.events(ev.ToolFinished)
    rig.send(cmd.Answer(ask="a1", verdict="approve"))
    assert rig.resume().status == "waiting" and rig.events(ev.ToolFinished)[0].result == "42"
    assert rig.resume(allow_tool=["run_python"]).status == "done"


def test_a_team_that_starts_a_server_is_trusted_once_and_its_calls_are_approved(rig):
    configure(STDIO)
    file, script = team(rig, "mcp:calc/add"), in_turn(call("calc_add", a=2, b=3), "It is 5.")
    with pytest.raises(NeedsTrust, match=r"start .*mcp_sample"):
        rig.start("Go", script, team=file)
    assert rig.run("Go", team=file, trust=True, yes=True).status == "waiting"
    assert [tool["function"]["name"] for tool in rig.server.asked[0].body["tools"]] == ["calc_add"]
    assert rig.use(call("calc_add", a=2, b=3), team=file, allow_tool=["calc_add"]) == ["5"]
    assert until(lambda: "Adding" in (rig.folder.state / "mcp.log").read_text())


def test_a_server_that_dies_or_hangs_gives_a_tool_error_and_is_started_again(rig, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    configure(f"{STDIO}ask = false\ntimeout = 2\n[mcp.gone]\ncommand = 'no-such-program'")
    calls = [call(f"calc_{name}") for name in ("die", "keys", "add", "hang")]
    died, keys, bad, hung = rig.use(*calls, team=team(rig, "mcp:calc", "mcp:gone"), trust=True)
    assert "calc failed" in died and keys == "none" and "required" in bad and "did not answer within 2 s" in hung
    assert "mcp:gone is left out" in rig.events(ev.Notice)[0].text


def test_links_structured_results_the_proxy_and_names_that_begin_alike(rig, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    configure(f"{STDIO}ask = false")
    report, proxy = rig.use(call("calc_report"), call("calc_proxy"), team=team(rig, "mcp:calc"), trust=True)
    assert report == 'Made.\nReport · https://x.org/report\n{"rows": 7}' and proxy == "http://127.0.0.1:9"
    names = {tool["function"]["name"] for tool in rig.server.asked[0].body["tools"]}
    assert sum(name.startswith("calc_long") and len(name) <= 64 for name in names) == 3


def test_apparmor_is_named_where_it_stops_the_sandbox(monkeypatch, tmp_path):
    (tmp_path / "bwrap").symlink_to(shutil.which("false"))
    (tmp_path / "restricted").write_text("1\n")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sandbox, "APPARMOR", tmp_path / "restricted")
    assert ("macOS" if sys.platform == "darwin" else "AppArmor") in sandbox.fault.__wrapped__()


def test_a_refusal_leaves_the_server_running_and_its_log_has_no_key(rig):
    configure(f"{STDIO}ask = false\nkey_variable = 'CALC_TOKEN'")
    rig.keys = {"CALC_TOKEN": "tok-0123456789abcdef"}
    script = in_turn(call("calc_pid", attempt=1), call("calc_refuse"), call("calc_pid", attempt=2), "It refused.")
    rig.run("Go", script, team=team(rig, "mcp:calc"), trust=True)
    before, refused, after = (each.result for each in rig.events(ev.ToolFinished))
    log = (rig.folder.state / "mcp.log").read_text()
    assert (refused, after) == ("No such sum", before) and "[key]" in log and "tok-" not in log


def test_a_file_too_large_to_save_costs_only_itself(rig):
    code = "print(42); open('small.txt', 'w').write('x'); open('big.csv', 'w').write('a,b\\n' * 6_000_000)"
    (result,) = rig.use(python(code), team="analyst", allow_tool=["run_python"])
    assert result.startswith("42\nbig.csv is over 20 MB") and rig.read("small.txt") == "x"


@contextmanager
def over_http(*more):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    configure(f"[mcp.calc]\nurl = 'http://127.0.0.1:{port}/mcp'\nask = false\ntimeout = 10")
    with subprocess.Popen(
        [sys.executable, SAMPLE, str(port), *more], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            until(is_up)
            yield
        finally:
            server.kill()


def test_a_server_over_http(rig):
    with over_http():
        added, died = rig.use(call("calc_add", a=2, b=3), call("calc_die"), team=team(rig, "mcp:calc"))
    assert added == "5" and "The MCP server calc" in died


def test_signing_in_from_a_browser_on_another_machine(rig, monkeypatch):
    monkeypatch.setenv("BROWSER", "true")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with closing(Issuer()) as issuer, over_http(issuer.origin):
        rig.run("Go", lambda _: "No tools.", team=team(rig, "mcp:calc"))
        assert "`teamroom login calc`" in rig.events(ev.Notice, level="warning")[0].text
        with subprocess.Popen(rig.command("login", "calc"), text=True, **pipes) as login:
            url = next(line.split()[-1] for line in login.stderr if "/authorize" in line)
            print(httpx2.get(url, trust_env=False).headers["Location"], file=login.stdin, flush=True)
            assert login.wait(60) == 0 and login.stdout.read() == "You are signed in to calc.\n"
        with monkeypatch.context() as later:  # the engine is in this process, and finds that the token has run out
            later.setattr(time, "time", lambda now=time.time: now() + LIFE)
            assert rig.use(call("calc_add", a=2, b=3), team=team(rig, "mcp:calc")) == ["5"]
        assert issuer.grants == ["authorization_code", "refresh_token"]
        assert rig.cli("login", "calc", "--forget").returncode == 0
        rig.run("Go", lambda _: "No tools.", team=team(rig, "mcp:calc"))
    assert "wants a sign-in" in rig.events(ev.Notice, level="warning", run="r3")[0].text


def test_a_langchain_community_tool_by_import_path(rig, tmp_path):
    (tmp_path / "note.txt").write_text("From LangChain")
    file = team(
        rig, "langchain:langchain_community.tools.ReadFileTool", "langchain:json.JSONDecoder", "langchain:no.such"
    )
    with pytest.raises(NeedsTrust, match=r"import json\.JSONDecoder"):
        rig.start("Go", team=file)
    read, bad = rig.use(call("read_file", file_path="note.txt"), call("read_file"), team=file, trust=True)
    assert read == "From LangChain" and "ValidationError" in bad
    assert ["not a LangChain tool" in each.text for each in rig.events(ev.Notice)] == [True, False]
