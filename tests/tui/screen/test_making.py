"""Making teams and saving goals on the screen."""

from pathlib import Path

from teamroom.agents.engine.plugins import check_tool
from teamroom.agents.teams import catalogue, library
from teamroom.workspace.journal import events as ev
from tests.support.rig import until
from tests.support.scripted import Gate
from tests.support.teams import DRAFT
from tests.support.terminal import DOWN, ESC, UP, ctrl

DELETE = "\x1b[3~"


def step(terminal, keys, *texts, without=()):
    """Type a line or press a key, and wait for what is then shown."""
    terminal.type(keys)
    terminal.wait_for(*texts, without=without)


def test_a_team_is_drafted_edited_tried_and_saved(rig, screen):
    rig.server.fields["team"], rig.server.script = (
        DRAFT | {"name": "Grant desk", "reviewer": None},
        lambda asked: "All is well.",
    )
    with screen() as terminal:
        terminal.wait_for("/team new")
        step(terminal, "/team new A grant desk\r", "#grant-desk", "└ editor", "Members   scout: search the web")
        terminal.wait_for("not saved", without=["Tools     none", "Role      none", "supervisor"])
        step(terminal, DOWN + "\r", "Change its role")
        step(terminal, "\r", "Role of scout")
        step(terminal, " Be [b]quick.\r", "Be [b]quick.", without=["Role of"])
        step(terminal, "\r", "Change its role")
        step(terminal, DOWN * 2 + "\r", "Rename scout")
        step(terminal, "Writer\r", "already has a Writer")
        step(terminal, ctrl("u") + "finder\r", "├ finder")
        step(terminal, ctrl("a"), "A new agent")
        step(terminal, "counter\r", "Role of counter")
        step(terminal, "You count.\r", "Tools of counter")
        step(terminal, "query\r", "[x] query tables")
        step(terminal, ESC, "└ counter", "Tools     query tables")
        step(terminal, UP + DELETE, "Remove editor from grant-desk?")
        step(terminal, "\r", "#grant-desk", without=["editor"])
        step(terminal, ctrl("t"), "Try grant-desk")
        step(terminal, "Say hello\r", "All is well.")
        assert rig.finish().status == "done" and "grant-desk" not in catalogue.entries()
        step(terminal, "/team edit\r", "└ counter")
        step(terminal, "\r", "Change how the members")
        step(terminal, DOWN * 4 + "\r", "Who must approve")
        step(terminal, DOWN * 2 + "\r", "Reviewer  counter")
        step(terminal, ctrl("q"), "The team is not saved.", "Go on editing")
        step(terminal, DOWN + "\r", "#grant-desk", without=["Go on editing"])
        step(terminal, ESC, "The team is not saved.")
        step(terminal, "\r", "Save as a team of your own")
        step(terminal, ctrl("u") + "grants\r", "Saved. The next goal goes to grants.")
    members = library.load("grants", check_tool).roster.members
    assert (members["grants"].members, members["grants"].reviewer) == (["finder", "writer", "counter"], "counter")
    assert members["finder"].role.endswith("deadline. Be [b]quick.") and members["counter"].tools == ["query_table"]


def test_a_draft_is_cancelled_and_teams_added_meanwhile_are_listed(rig, screen):
    gate = Gate()
    rig.server.fields["team"] = lambda asked: gate.hold("{}")
    with screen() as terminal:
        terminal.wait_for("newsroom")
        step(terminal, "/team new A desk\r", "Drafting")
        gate.wait()
        step(terminal, ESC, "newsroom", without=["Drafting"])
        until(rig.server.named("team")[0].dropped.is_set)
        catalogue.own_folder().mkdir(parents=True)
        (catalogue.own_folder() / "poet.toml").write_text("# Rhymes all day.\n[agents.poet]")
        Path(".claude/agents").mkdir(parents=True)
        Path(".claude/agents/critic.md").write_text("---\ndescription: Carps.\ntools: Read, Bash\n---\nYou carp.")
        step(terminal, "/new\r", "Rhymes all day.", "(project) Carps.")
        step(terminal, "/team critic\r", "have no match", "Bash.")
        step(terminal, "Go\r", "comes with the project", "Tools: read_document")
        assert not rig.events(ev.RunStarted)


def test_a_goal_is_saved_and_run_with_its_blank_filled(rig, screen):
    rig.server.script = lambda asked: "All is well."
    with screen("open", "Greet", "--team", "assistant", "--yes") as terminal:
        rig.finish()
        terminal.wait_for("All is well.")
        step(terminal, "/goal save hello\r", "Save as hello")
        step(terminal, " {who}\r", "/goal hello runs it")
        step(terminal, "/team debate\r", "goes to debate")
        step(terminal, "/new\r", "Saved goals", "Greet {who}")
        step(terminal, "/goal hello\r", "What goes in {who}?")
        terminal.type("Ada\r")
        rig.finish()
    assert [(each.goal, each.team) for each in rig.events(ev.RunStarted)][1] == ("Greet Ada", "assistant")
