import json

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import Gate, call, in_turn, plan, step
from tests.support.small import offered, small

TEAM = """start = "forum"
[agents.pro]
role = "You are for it."
tools = ["search_sources"]
[agents.con]
[teams.forum]
kind = "debate"
members = ["pro", "con"]
word_limit = 12
"""
SUMMARY = {"positions": {"Pro": "Keep it."}, "agreement": "It is old.", "disputed": ["Its cost."]}


def debate(summary=json.dumps(SUMMARY), **speakers):  # noqa: B008
    def script(asked):
        system = asked.messages[0]["content"]
        if asked.who:
            return speakers.get(asked.who, lambda _: f"I am {asked.who}.")(asked)
        return summary if "sum it up" in system else "You hate it." if "persona" in system else "Keep the lighthouse?"

    return script


def speeches(rig):
    return [(each.speaker, each.text) for each in rig.events(ev.Spoke, kind="speech")]


def test_members_speak_in_order_and_it_ends_with_a_file(rig, library):
    def pro(asked):
        return "It has stood since 1871 [S1]." if asked.turn else call("search_sources", query="lighthouse")

    rig.put("debate.md", "Mine")
    end = rig.run("The lighthouse", debate(pro=pro), team=rig.team(TEAM), sources=library)
    assert (end.status, end.files) == ("done", ["debate-2.md"]) and "Still disputed: Its cost." in end.answer
    assert [speaker for speaker, _ in speeches(rig)] == ["pro", "con"] * 3
    text = rig.read("debate-2.md")
    assert text.startswith("# Keep the lighthouse?\n\n## Positions\n\n- **pro**: Keep it.\n- **con**: I am con.\n")
    assert "## Evidence\n\n- **pro**: It has stood since 1871 [S1]." in text and "- [S1] lighthouse.md:1" in text
    first = rig.server.by("con")[0]
    assert "You hate it." in first.messages[0]["content"] and first.last.endswith("Answer pro by name.")
    assert "You hate it." not in json.dumps(rig.server.by("pro")[-1].messages)


def test_a_long_speech_or_an_unseen_citation_is_sent_back_and_then_mended(rig, library):
    pro = in_turn(call("search_sources", query="lighthouse"), "Old [S1].")
    rant = "It is ugly and costs far too much [S1] https://made.up/x. " + "And more. " * 9
    rig.run("Go", debate(pro=pro, con=lambda _: rant), team=rig.team(TEAM + "rounds = 1"), sources=library)
    complaint = rig.server.by("con")[1].last
    assert "not looked up [S1], https://made.up/x" in complaint and "at most 12" in complaint
    assert speeches(rig) == [("pro", "Old [S1]."), ("con", "It is ugly and costs far too much. And more. And more.")]


def test_the_person_joins_in_and_is_answered_even_after_the_last_round(rig):
    gate = Gate()
    rig.start("Go", debate(con=lambda _: gate.hold("No. TERMINATE")), team=rig.team(TEAM + "rounds = 1"))
    gate.wait()
    rig.send(cmd.Say(text="Who pays?", to="pro"))
    gate.open()
    assert rig.finish().status == "done" and [speaker for speaker, _ in speeches(rig)] == ["pro", "con", "pro"]
    assert "Who pays?" in rig.server.by("pro")[1].last and "**you**: Who pays?" in rig.read("debate.md")


def test_a_moderator_that_gives_no_json_and_a_mute_speaker_lose_nothing(rig):
    rig.server.owes("out.md")
    end = rig.run("Save it as out.md", debate("They differ.", con=lambda _: ""), team=rig.team(TEAM + "rounds = 1"))
    assert end.status == "done" and "They differ." in rig.read("out.md") and "I am pro." in rig.read("out.md")
    assert "con loses this turn" in rig.events(ev.Notice)[-1].text


def test_a_team_that_speaks_keeps_the_rules_too(rig):
    team = TEAM.replace('"con"]', '"duo"]') + 'rounds = 1\n[teams.duo]\nkind = "channel"\nmembers = ["con"]'
    rig.run("Go", debate(con=lambda _: "See [S9] https://made.up/x now. " + "More. " * 40), team=rig.team(team))
    assert speeches(rig)[-1] == ("duo", "See now." + " More." * 10)


def test_a_silent_debate_is_begun_again_and_the_person_can_call_it_off(rig):
    assert rig.run("Go", debate(pro=lambda _: "", con=lambda _: ""), team=rig.team(TEAM)).status == "incomplete"
    gate = Gate()
    rig.server.script = debate(pro=lambda _: gate.hold("Yes."))
    rig.send(cmd.Resume(run=None, setup=rig.setup()))
    gate.wait()
    rig.send(cmd.Say(text="TERMINATE"))
    gate.open()
    assert rig.finish().status == "done" and [text for _, text in speeches(rig) if text] == ["Yes."]


def test_a_debate_delivers_a_file_to_a_supervisor(rig):
    team = TEAM.replace('"forum"', '"top"', 1) + 'rounds = 1\n[teams.top]\nmembers = ["forum"]'
    top = in_turn(plan(step("1", "forum", "file", "Argue", file_name="talk.md")), "They differ on cost.")
    assert rig.run("Go", debate(top=top), team=rig.team(team)).files == ["talk.md"]


def test_the_built_in_debate_on_a_small_model_cites_only_what_supports_it(rig, library):
    rig.server.without_tools()
    script = debate(**{"AI visionary": lambda _: "Ada Brenn built the lighthouse in 1871."})
    assert (
        rig.run(
            "Go", lambda asked: (small() if offered(asked) else script)(asked), team="debate", sources=library
        ).status
        == "done"
    )
    assert speeches(rig)[:2] == [
        ("AI visionary", "Ada Brenn built the lighthouse in 1871 [S1]."),
        ("senior developer", "I am senior developer."),
    ]
    assert len(speeches(rig)) == 9


def test_a_persona_that_mentions_another_speaker_is_still_its_own(rig):
    def script(asked):
        return "You loathe @pro." if "persona" in asked.messages[0]["content"] and not asked.who else debate()(asked)

    assert rig.run("The lighthouse", script, team=rig.team(TEAM)).status == "done"
    assert [each.to for each in rig.events(ev.Spoke, kind="persona")] == ["con"]


def test_a_speech_that_has_had_its_correction_is_not_judged_again(rig, library):
    pro = in_turn(call("search_sources", query="lighthouse"), "It dates from 1900 [S1].", "It dates from 1871 [S1].")
    rig.run("Go", debate(pro=pro), team=rig.team(TEAM + "rounds = 1"), sources=library)
    ended = rig.events(ev.Node, step="1", state="done")[0]
    assert ended.result == "It dates from 1871 [S1]."
    assert [each.verdict for each in rig.events(ev.Judged) if each.seq < ended.seq] == ["unsupported"]
