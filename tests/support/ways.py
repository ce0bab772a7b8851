"""A scripted piece of work for each way of working. Each sets a rig up, and returns the run's flags.

A reply depends only on its request, so a run that is killed and resumed must end as one that is not.
"""

import json
import re
from collections import Counter

from teamroom.workspace.journal import events as ev
from tests.support import briefs
from tests.support.scripted import call, cast, command, in_turn, plan, step, write
from tests.support.small import small
from tests.support.teamwork import DESK, send, woken

NESTED = """
start = "top"
[teams.top]
members = ["left", "right", "chart_maker"]
[teams.left]
members = ["a", "b"]
[teams.right]
members = ["c"]
""" + "".join(f'[agents.{name}]\ntools = ["write_document"]\n' for name in "abc")


def appender(name):
    def line(number):
        return write(f"{name}.md", f"{name}{number}\n", append=True)

    return in_turn(line(1), [line(2), write("shared.md", f"{name}\n", append=True)], line(3), "Three lines.")


NESTED_SCRIPT = cast(
    top=in_turn(
        plan(
            step("1", "left", "file", "Left"),
            step("2", "right", "file", "Right"),
            step("3", "chart_maker", "chart", "Chart", ["1", "2"]),
        ),
        "All there.",
    ),
    left=in_turn(plan(step("1", "a", "file", "A"), step("2", "b", "file", "B")), "Both there."),
    chart_maker=in_turn(call("chart_text", file_name="shared.md", unit="words"), "Charted."),
    **{name: appender(name) for name in "abc"},
)

TALKS = """
start = "desk"
[teams.desk]
kind = "channel"
members = ["tom", "forum"]
[teams.forum]
kind = "debate"
members = ["pro", "con"]
rounds = 2
[agents.tom]
loop = "autogpt"
tools = ["write_document"]
[agents.pro]
loop = "react"
[agents.con]
"""


def supervisors(rig):
    rig.server.script = NESTED_SCRIPT
    return {"team": rig.team(NESTED)}


def talks_and_loops(rig):
    def script(asked):
        if asked.who != "tom":
            return '{"agreement": "None.", "disputed": "All."}' if "Sum up" in asked.last else f"Turn {asked.turn}"
        if "Saved debate.md" in asked.text:
            return command("finish", response="TERMINATE")
        note = command("write_document", file_name="tom.md", content="One\n", append=True)
        return command("finish", response="Argue.") if asked.turn else note

    rig.server.script = script
    return {"team": rig.team(TALKS)}


def filing(rig):
    for name in "abcdef":
        rig.put(f"{name}.txt", name)
    moves = [call("move_document", file_name=f"{name}.txt", to=f"old/{name}.txt") for name in "abcde"]
    rig.server.script = in_turn(*moves, call("delete_document", file_name="f.txt"), "Tidied.")
    return {"team": "assistant", "yes": True}


def checked_brief(rig):
    rig.server.owes("brief.md", needs="search")
    rig.server.script = briefs.script
    return _with_sources(rig)


def sections(rig):
    def script(asked):
        system = asked.messages[0]["content"]
        if asked.who == "newsroom":
            whole = step("1", "writing", "file", "On Skarn", (), "r.md") | {"spread": "sections"}
            return "It is in r.md." if asked.turn else plan(whole)
        if asked.who == "searcher":
            return asked.last[:4] if asked.turn else call("search_sources", query=asked.task.split(": ")[1])
        if asked.who == "writer":
            id, text = re.search(r"\[(S\d)\] .*\n<data>(.*)\.</data>", asked.text).groups()
            return f"{text} [{id}]."
        edited = {"title": "Skarn", "opening": "It is a small place.", "closing": "That is all."}
        return "# Skarn\n1. Lighthouse\n2. Harbour\n3. Market" if "outline" in system else json.dumps(edited)

    rig.server.script = script
    return _with_sources(rig)


def each_source(rig):
    columns = [{"name": "place", "question": "Which place is it about?"}]
    rig.server.fields["row"] = lambda asked: {"rows": [{"place": {"value": asked.last.split()[1]}}]}
    rig.server.script = in_turn(call("fill_table", file_name="t.csv", columns=columns), "It is in t.csv.")
    return _with_sources(rig)


def small_model(rig):
    rig.server.without_tools()
    rig.server.owes(None, chart=True, needs="search", creative=True)
    rig.server.script = small("Brenn, Brenn, light")
    return _with_sources(rig)


def messages(rig):
    """Notes to a colleague at work, questions to one who has no step and to the lead, a new teammate and a reviewer."""

    def worker(to):
        notes = [send(to, f"Note {number}") for number in (1, 2, 3)]
        replies = [notes[0], send("cy", "Well?", wait=True), notes[1:], send("lead", "And?", wait=True), "All sent."]
        return woken("Noted.", otherwise=in_turn(*replies))

    steps = plan(step("1", "ann", "reply", "One"), step("2", "dee", "reply", "Two"))
    lead = in_turn([call("add_teammate", name="dee", role="You help.", tools=[]), steps], "Done.")
    rig.server.script = cast(desk=lead, ann=worker("dee"), dee=worker("ann"), cy=lambda _: "Accepted.")
    return {"team": rig.team(f'{DESK}reviewer = "cy"')}


WAYS = [supervisors, talks_and_loops, filing, checked_brief, sections, each_source, small_model, messages]


def outcome(rig):
    """What a run did. Parallel steps may append, and number their sources, in either order."""
    ended, done = rig.events()[-1], (ev.Replied, ev.ToolFinished, ev.FileChanged, ev.Chart, ev.Source, ev.Message)
    files = (path for path in rig.root.rglob("*") if path.is_file() and rig.folder.state not in path.parents)
    texts = {path.relative_to(rig.root).as_posix(): path.read_text() for path in files}
    sent = [each for each in rig.events(ev.Message) if each.call]
    if sent:  # how many calls a message costs depends on when it comes
        done = (ev.ToolFinished, ev.TeammateAdded, ev.PeerReviewed)
    return {
        "sent": Counter((each.sender, each.to, each.text, _times_taken(rig, each)) for each in sent),
        "ended": (ended.status, ended.answer),
        "files": {name: sorted(re.sub(r"S\d+", "S", text).split("\n")) for name, text in texts.items()},
        "events": Counter(each.type for each in rig.events(done)),
        "failed calls": len(rig.events(ev.ToolFinished, ok=False)),
    }


def _times_taken(rig, message):
    """How often a message was answered or, if nobody waits for that, also how often it was heard."""
    heard = [] if message.wait else rig.events(ev.Delivered, message=message.id)
    return len([*heard, *rig.events(ev.Message, reply_to=message.id)])


def _with_sources(rig):
    (folder := rig.root.parent / "sources").mkdir(parents=True, exist_ok=True)
    (folder / "lighthouse.md").write_text("The lighthouse at Skarn was built in 1871 by Ada Brenn.\n")
    (folder / "harbour.txt").write_text("The harbour freezes in January, and the ferry stops until spring.\n")
    (folder / "market.txt").write_text("The market sells herring and rope on Saturdays.\n")
    return {"sources": [str(folder)], "private": True}
