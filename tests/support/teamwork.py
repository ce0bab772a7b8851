"""A small team, and scripts for its members' work together."""

from teamroom.workspace.journal import events as ev
from tests.support.scripted import call, in_turn, plan, step

DESK = """start = "desk"
[agents.ann]
tools = ["read_document", "write_document"]
[agents.bob]
tools = ["search_sources", "list_documents", "write_document"]
[agents.cy]
tools = ["list_documents"]
[teams.desk]
members = ["ann", "bob", "cy"]
"""


def send(to, text, **more):
    return call("send_message", to=to, text=text, **more)


def together(*owners):
    """A lead who gives each of these a step, all at once, and has no more to say."""
    steps = [step(str(number), owner, "reply", f"Part {number}") for number, owner in enumerate(owners, 1)]
    return in_turn(plan(*steps), "Done.")


def is_woken(asked):
    """Whether a copy of the agent is asked, for a colleague's message or the person's question."""
    system = asked.messages[0]["content"]
    return "A colleague has written to you" in system or "The person has a question" in system


def woken(reply, otherwise):
    return lambda asked: reply if is_woken(asked) else otherwise(asked)


def results(rig):
    """The latest result of each step of a plan."""
    return {each.step: each.result for each in rig.events(ev.Node, state="done", answers="") if each.step}
