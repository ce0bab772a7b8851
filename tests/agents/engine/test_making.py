"""Drafting, editing and saving teams, through the engine."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from teamroom.agents.engine.plugins import check_tool
from teamroom.agents.teams import catalogue, editing, library, writing
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.link import Link, NeedsTrust, WouldReplace
from teamroom.workspace.journal.team_draft import DraftMember
from tests.support.rig import configure, until
from tests.support.scripted import Gate, call, in_turn
from tests.support.teams import DRAFT

OWN = """\
# My desk.
start = "desk"  # who gets it

[defaults]
temperature = 0.2

# The poet is moody.
[agents.poet]   # keep
role    = 'You rhyme.'
tools = [
    "read_document",  # for drafts
    "write_document",
]

[teams.desk]
members = ["Poet", "critic", "research"]  # in order
reviewer = "critic"

[agents.critic]
role = "You carp."

# Not in use yet.
[teams.spare]
members = ["poet"]
"""
INLINE = """\
start = "desk"
agents.poet.role = "You rhyme."
agents.critic = { role = "You carp." }
teams = { desk = { members = ["poet", "critic"], kind = "debate", rounds = 2 } }
"""


def load(team):
    return library.load(team, check_tool).roster


def opened(rig, team, run=None):
    return rig.send(cmd.OpenTeam(setup=rig.setup(**({"team": team} if team else {})), run=run)).team


def save(rig, draft, name="", **more):
    return Path(rig.send(cmd.SaveTeam(team=draft, name=name, **more)).text)


def drafted(rig, reply=DRAFT, **flags):
    rig.server.fields["team"] = reply
    return rig.send(cmd.DraftTeam(text="A grant desk", setup=rig.setup(**flags))).team


def test_a_draft_is_saved_and_changes_no_other_team(rig):
    before = load("newsroom")
    path = save(rig, drafted(rig), "grants")
    roster = load("grants")
    assert not rig.events() and catalogue.summary(path) == DRAFT["about"]
    assert roster.members["grants"].members == ["scout", "writer", "editor"]
    assert roster.members["grants"].reviewer == "editor" and roster.members["writer"].role == "You write the bid."
    assert load("newsroom") == before
    assert load(rig.team('[teams.top]\nmembers = ["grants"]')).members["writer"].role == "You write the bid."


def test_a_draft_names_nothing_that_was_not_set_up(rig):
    configure('[mcp.notes]\ncommand = "notes"')
    tools = ["read_document", "mcp:notes", "mcp:mail", "langchain:os.system", "web_search"]
    member = {"name": "spy\x1b[31m", "role": 'You """look\x1b[2J.\n[x]\\', "tools": tools, "model": "openai:gpt-9"}
    draft = drafted(rig, {"members": [member], "about": "One.\n[agents.b]"}, private=True)
    spy = {"role": 'You """look.\n[x]\\', "tools": ["read_document", "mcp:notes"]}
    assert tomllib.loads(save(rig, draft, "spy").read_text())["agents"] == {"spy": spy}
    assert "mcp:mail" in draft.notes[0] and "web_search" not in str(rig.server.named("team")[0].body)


def test_a_private_draft_does_not_go_to_a_hosted_model_that_was_not_named(rig, monkeypatch):
    chosen = []

    async def choose(*_, private, **__):
        chosen.append(private)
        raise Problem("No model.")

    monkeypatch.setattr("teamroom.agents.models.choice.choose", choose)
    with pytest.raises(Problem, match="No model"):
        drafted(rig, private=True)
    assert chosen == [True]


@pytest.mark.parametrize("bad", ["Sorry.", {"members": []}, {"members": [{"name": "all", "role": "x"}]}])
def test_a_bad_draft_is_asked_for_once_more(rig, bad):
    assert drafted(rig, lambda asked: DRAFT if "could not be used" in asked.last else bad).start == "grants"
    with pytest.raises(Problem, match="draft could not be used"):
        drafted(rig, bad)
    assert len(rig.server.named("team")) == 4


def test_closing_the_connection_cancels_a_draft(rig):
    gate = Gate()
    rig.server.fields["team"] = lambda asked: gate.hold("{}")
    rig.serve()
    with Link.find(rig.folder) as link:
        link.send(cmd.DraftTeam(text="A desk", setup=rig.setup()))
        gate.wait()
    until(rig.server.named("team")[0].dropped.is_set)


def test_an_edit_keeps_comments_and_layout(rig):
    draft = opened(rig, rig.team(OWN))
    assert save(rig, draft).read_text() == OWN
    draft.rename("poet", "old bard")
    draft.remove("desk", "critic")
    draft.members["old bard"].tools = ["read_document", "recall"]
    expected = OWN.replace("agents.poet", 'agents."old bard"').replace('"Poet", "critic"', '"old bard"')
    expected = expected.replace('"poet"', '"old bard"').replace("write_document", "recall")
    expected = expected.replace('reviewer = "critic"\n', "").replace('[agents.critic]\nrole = "You carp."\n', "")
    assert save(rig, draft).read_text().replace("\n\n\n", "\n\n") == expected.replace("\n\n\n", "\n\n")


def test_a_built_in_team_is_saved_as_ones_own(rig):
    before = load("research")
    draft = opened(rig, "writing")
    draft.members["writer"].role = "You are brief."
    draft.add("writing", "searcher", DraftMember(role="Mine"))
    assert save(rig, draft, "writing") == catalogue.own_folder() / "writing.toml"
    assert load("newsroom").members["writer"].role == "You are brief." and load("research") == before


def test_an_edit_that_reaches_other_teams_is_pointed_out(rig):
    catalogue.own_folder().mkdir(parents=True)
    (catalogue.own_folder() / "desk.toml").write_text(OWN)
    draft = opened(rig, "desk")
    assert not rig.send(cmd.CheckTeam(team=draft)).text
    draft.members["searcher"].role = "You search in French."
    assert "Other teams will get this file's searcher" in rig.send(cmd.CheckTeam(team=draft)).text


def test_nothing_is_replaced_unasked(rig):
    draft = drafted(rig)
    text = save(rig, draft, "Grants").read_text()
    for name in ("grants", "research"):
        with pytest.raises(WouldReplace):
            save(rig, draft, name)
    for name in ("../config", "", "new", "a.md"):
        with pytest.raises(Problem, match="name"):
            save(rig, draft, name, replace=True)
    again = opened(rig, "grants")
    Path(again.path).write_text(text + "# Later.\n")
    with pytest.raises(WouldReplace, match="has changed"):
        save(rig, again)
    assert save(rig, again, replace=True).read_text() == text
    assert [path.name for path in catalogue.own_folder().iterdir()] == ["Grants.toml"]


def test_a_projects_team_is_accepted_before_it_is_edited(rig, tmp_path):
    (tmp_path / ".claude/agents").mkdir(parents=True)
    (tmp_path / ".claude/agents/a.md").write_text("---\ntools: Read\nmaxTurns: 3\n---\nOne.\nTwo.")
    setup = replace(rig.setup(team="a"), cwd=str(tmp_path))
    with pytest.raises(NeedsTrust):
        rig.send(cmd.OpenTeam(setup=setup))
    save(rig, rig.send(cmd.OpenTeam(setup=replace(setup, trust=True))).team, "a", cwd=str(tmp_path))
    assert load("a").stored() == {"a": {"max_rounds": 3, "role": "One.\nTwo.", "tools": ["read_document"]}}


def test_a_draft_can_be_tried_without_becoming_a_team(rig):
    path = rig.send(cmd.CheckTeam(team=drafted(rig, DRAFT | {"reviewer": None}), for_trial=True)).text
    assert rig.run("Go", lambda asked: "Done.", team=path).status == "done"
    assert "grants" not in catalogue.entries() and not opened(rig, "", "r1").path


def test_a_teammate_that_the_lead_made_can_be_kept(rig):
    added = call("add_teammate", name="lawyer", role="You read contracts.", tools=["read_document"])
    rig.run("Go", in_turn(added, "Done."))
    assert rig.events(ev.TeammateAdded)
    save(rig, opened(rig, "", "r1"), "newsroom")
    roster = load("newsroom")
    assert roster.members["newsroom"].members[-1] == "lawyer" and roster.members["lawyer"].tools == ["read_document"]


EDITS = st.tuples(
    st.sampled_from(["add", "remove", "rename", "role", "tools", "kind", "reviewer"]),
    st.integers(0, 30),
    st.sampled_from(["poet", "critic", "writer", "a.b", 'say "hi"', "Éva", "it's", "desk"]),
)


@given(st.sampled_from([OWN, INLINE, "newsroom", "review", "autogpt", "panel"]), st.lists(EDITS, max_size=6))
def test_what_is_saved_is_what_was_shown(source, edits):
    Path("t.toml").write_text(source)
    draft = editing.opened(library.load("t.toml" if "\n" in source else source, check_tool))
    for edit, at, word in edits:
        paths = list(draft.walk())
        *above, name = paths[at % len(paths)]
        member = draft.members[name]
        if edit == "add" and (member.kind != "agent" or not above):
            draft.add(name, draft.free_name(word), DraftMember(role=word))
        elif edit == "remove" and above and len(draft.members[above[-1]].members) > 2:
            draft.remove(above[-1], name)
        elif edit == "rename":
            draft.rename(name, draft.free_name(word))
        elif edit == "role":
            member.role = f'{word}\n"""\\'
        elif edit == "tools":
            member.tools = [*member.tools[1:], *(() if "arxiv" in member.tools[1:] else ["arxiv"])]
        elif edit == "kind" and len(member.members) > 1:
            member.kind = ["supervisor", "channel", "debate"][at % 3]
        elif edit == "reviewer" and len(member.members) > 1:
            member.reviewer = member.members[0]
    if source == "panel" and len(draft.members) == 2:
        return  # a debate of one is refused
    Path("t.toml").write_text(editing.checked_text(draft, check_tool))
    again = editing.opened(library.load("t.toml", check_tool))

    def shown(team):
        keys = {name: writing.keys_of(replace(each, settings={})) for name, each in team.members.items()}
        return team.start, {name: each | {"tools": sorted(each.get("tools", []))} for name, each in keys.items()}

    assert shown(again) == shown(draft)
