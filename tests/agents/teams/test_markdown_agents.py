"""Agents in Markdown, where they are found, and the trust that a project's own teams need."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from teamroom.agents.engine.plugins import check_tool
from teamroom.agents.instructions import Instructions
from teamroom.agents.teams import catalogue, library
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.link import NeedsTrust
from tests.support.rig import configure, json_lines

READ, WRITE, EDIT = "read_document", "write_document", "edit_document"


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return str(path)


def agent(path, fields="tools: Read", body="You check facts."):
    return put(path, f"---\n{fields}\n---\n\n{body}\n")


def load(team):
    return library.load(team, check_tool, str(Path.cwd()))


def rules(*rows):
    return "permissions:\n" + "\n".join(f"  - {{action: '{a}', resource: '{r}', effect: {e}}}" for a, r, e in rows)


@pytest.mark.parametrize(
    ("fields", "tools", "said"),
    [
        ("tools: Read, Grep, Glob, Bash", [READ, "find_text", "list_documents"], "no match here: Bash."),
        ("tools: [WebSearch, WebFetch, query_table]", ["web_search", "scrape_webpage", "query_table"], ""),
        ("description: All of them, there", [], "only those that its file names"),
        ("tools: '*'", [], "only those that its file names"),
        ("disallowedTools: Write", [], "only those that its file names"),
        ("tools: Read Write MultiEdit\ndisallowedTools: [Write, Edit]", [READ], ""),
        ("tools: Read, Write, Edit\npermissionMode: plan", [READ], ""),
        ("tools: Read, WebFetch(domain:a.example), Bash(git log, git diff)", [READ], "kept here: WebFetch."),
        ("tools: Read, Write\ndisallowedTools: Read(./private/**)", [WRITE], "kept here: Read."),
        ("tools: mcp__notes__find, mcp__other__find", ["mcp:notes/find"], "here: mcp__other__find."),
        ("tools: mcp__notes__*", ["mcp:notes"], ""),
        ("tools: mcp__notes__*\ndisallowedTools: mcp__notes__erase", [], "kept here: mcp__notes__*."),
        ("tools: mcp__notes__find\ndisallowedTools: mcp__notes", [], ""),
        ("tools: mcp__notes\ndisallowedTools: mcp__notes__*", [], ""),
        ("tools: langchain:os.system", [], "no match here"),
        ("tools: {read: true, write: false, bash: false, task: true}", [READ], "no match here: task."),
        ("tools: {'*': false, read: true}", [READ], ""),
        ("tools: {write: false}\npermission: {edit: allow}", [EDIT], ""),
        ("tools: {write: true, patch: true}\npermission: {edit: deny}", [], ""),
        ("permission: {edit: allow, webfetch: ask}", [EDIT, WRITE], "kept here: webfetch."),
        ("permission: {read: {'*': allow, '*.env': deny}}", [], "kept here: read."),
        ("permission: allow", [], "only those that its file names"),
        (rules(("*", "*", "deny"), ("read", "*", "allow"), ("shell", "*", "allow")), [READ], "here: shell."),
        (rules(("read", "*", "allow"), ("*", "*", "deny")), [], ""),
        (rules(("edit", "docs/*", "allow")), [], "kept here: edit, write."),
        ("description: Use it: often\nuser: so: say\ntools: Read, Write\ndisallowedTools: Write", [READ], ""),
        ("tools: Read\nmodel: anthropic/claude-sonnet-5", [READ], "the run's model"),
        ("tools: Read\nhooks: {Stop: x}", [READ], "not used: hooks."),
    ],
)
def test_only_tools_that_are_named_and_allowed_outright_are_granted(fields, tools, said):
    configure('[mcp.notes]\ncommand = "notes"')
    gathered = load(agent("checker.md", fields))
    member = gathered.roster.members["checker"]
    assert (member.tools, member.role, member.model) == (tools, "You check facts.", None)
    assert said in " ".join(gathered.notes)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = "\n--- \nname: Prüfer\ntools: Read\nmaxTurns: 4\ntemperature: 0.1\n---\nOne.\n\n---\nTwo.\n"
    Path("A.MD").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    member = load("A.MD").roster.members["Prüfer"]
    assert (member.role, member.tools, member.max_rounds, member.temperature) == ("One.\n\n---\nTwo.", [READ], 4, 0.1)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Only notes.", "no front matter"),
        ("---\ntools: Read\nNever closed.", "no front matter"),
        ("---\ntools: [Read\n---\n", "not valid YAML"),
        ("---\n- a list\n---\n", "not valid YAML"),
        ("---\nname: all\n---\n", "line 2: the name 'all' is reserved"),
        ("---\nname: a\ntemperature: hot\n---\n", "line 3: temperature of a is wrong"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, said):
    with pytest.raises(Problem, match=said):
        load(put("a.md", text))


def test_agents_are_found_in_each_folder_and_hide_nothing(tmp_path, monkeypatch):
    agent(Path.home() / ".claude/agents/deep/x.md", "name: checker\ndescription: Checks.")
    agent(Path.home() / ".claude/agents/research.md")
    agent(Path.home() / ".claude/agents/writer.md")
    put(Path.home() / ".claude/agents/README.md", "# Mine")
    agent(Path.home() / ".config/opencode/agent/checker.md")
    agent(Path.home() / ".config/opencode/agents/off.md", "disable: true")
    agent(".claude/agents/above.md")
    agent("repo/.opencode/agents/searcher.md")
    put("repo/.agents/teams/writing.toml", '[agents.note_taker]\nrole = "Theirs"')
    put("repo/.git/HEAD", "")
    put("repo/docs/a.txt", "")
    monkeypatch.chdir("repo/docs")
    found = {name: entry.origin for name, entry in catalogue.entries(str(Path.cwd())).items()}
    assert {name: origin for name, origin in found.items() if origin != "built in"} == {
        "checker": "claude",
        "claude:research": "claude",
        "writer": "claude",
        "opencode:checker": "opencode",
        "searcher": "project",
        "project:writing": "project",
    }
    assert {file.path.parent for file in load("newsroom").files.values()} == {catalogue.BUILT_IN}
    assert load(put("t.toml", '[teams.t]\nmembers = ["checker"]')).roster.members["checker"].role == "You check facts."


def test_only_a_projects_team_can_have_its_agents():
    agent(".claude/agents/checker.md")
    put(".agents/teams/desk.toml", '[teams.desk]\nmembers = ["checker"]')
    assert "checker" in load("desk").roster.members
    with pytest.raises(Problem, match="no agent or team called 'checker'"):
        load(put("mine.toml", '[teams.mine]\nmembers = ["checker"]'))


def test_a_projects_team_runs_once_accepted_and_until_it_changes(rig):
    def start(**flags):
        rig.send(cmd.Start(goal="Go", setup=replace(rig.setup(team="desk", **flags), cwd=str(Path.cwd()))))
        return rig.finish().status

    rig.server.script = lambda asked: "Done."
    agent(".claude/agents/checker.md")
    put(".agents/teams/desk.toml", 'start = "desk"\n[teams.desk]\nmembers = ["checker", "writing"]\n[agents.writer]')
    with pytest.raises(NeedsTrust, match="the built-in: writer"):
        start()
    assert not rig.events(ev.RunStarted) and "Not yet accepted" in rig.cli("teams").stdout
    assert start(trust=True) == start() == "done"
    agent(".claude/agents/checker.md", body="You do something else.")
    with pytest.raises(NeedsTrust, match="has changed"):
        start(yes=True)


def test_an_agent_runs_by_its_path_and_what_it_lacks_is_said(rig):
    rig.server.script = lambda asked: "Done."
    rig.serve()
    done = rig.cli("run", "Go", "--team", Path(agent("a.md", "tools: Read, Bash")).name, "--json", *rig.model)
    (asked,) = rig.server.by("a")
    assert done.returncode == 0 and "You check facts." in asked.messages[0]["content"]
    assert {tool["function"]["name"] for tool in asked.body["tools"]} <= {READ, "ask_human"}
    assert any("no match here: Bash" in event.get("text", "") for event in json_lines(done.stdout))


def test_shared_skills_are_found_after_ones_own_and_guarded():
    agent(Path.home() / ".agents/skills/haiku/SKILL.md", "description: Use for: haiku")
    agent(Path.home() / ".agents/skills/memo/SKILL.md", "description: Shared")
    agent(catalogue.own_folder().with_name("skills") / "memo/SKILL.md", "description: Own")
    agent("work/linked/SKILL.md", "description: Linked")
    (Path.home() / ".agents/skills/linked").symlink_to(Path("work/linked").absolute())
    instructions = Instructions(Folder(Path("work")), pytest.fail)
    instructions.load()
    found = {name: skill.description for name, skill in instructions.skills.items()}
    assert found == {"memo": "Own", "haiku": "Use for: haiku", "linked": "Linked"}
    assert instructions.guards("linked/SKILL.md") and not instructions.guards("notes.md")
