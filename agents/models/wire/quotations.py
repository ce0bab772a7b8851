"""Telling a call that a model makes from one that it only repeats, as from a document or a page."""

from teamroom.agents.models.messages import Request


def is_quoted(text: str, request: Request) -> bool:
    """Whether the text, spacing aside, stands in something that the model was given to read."""
    bare = "".join(text.split())
    return any(bare in "".join(turn.text.split()) for turn in request.turns if turn.role != "assistant")
