"""Replies that cannot be acted on: what the model is told of each kind, and what the person is."""

from teamroom.agents.models.messages import Reply

UNPARSED = (
    "That call could not be read, so nothing was done. Make it again, with a tool's name and valid JSON arguments."
)
CUT_OFF = "Your reply was too long and was cut off, so nothing in it was done. Make it shorter."
LOOPED = "Your reply kept repeating itself and was stopped, so nothing in it was done. Say each thing once."
CAUSES = {
    UNPARSED: "The last tool call could not be read",
    CUT_OFF: "The last reply was too long, and was cut off",
    LOOPED: "The last reply kept repeating itself",
}


def mark_bad_call(reply: Reply, said: str = "") -> Reply:
    """Note that the reply's tool call could not be read. `said` is what the server made of it."""
    reply.fault, reply.objection = UNPARSED, said
    return reply


def is_bad_call(reply: Reply) -> bool:
    return reply.fault == UNPARSED


def prompt(reply: Reply) -> str:
    """What the model is told of its reply's fault."""
    return f"{reply.fault} ({reply.objection})" if is_bad_call(reply) and reply.objection else reply.fault


def cause(fault: str, objection: str = "") -> str:
    """One of these faults in words for the person, with anything that the server said of it. "" for any other."""
    if fault not in CAUSES:
        return ""
    return f"{CAUSES[fault]} ({objection})." if objection else f"{CAUSES[fault]}."
