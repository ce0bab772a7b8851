"""Replies that a server has left in the model's channels, so that reasoning, calls and the answer are one text."""

import re

from teamroom.agents.models.messages import Reply, Request
from teamroom.agents.models.wire import faults
from teamroom.agents.models.wire.json_text import parse_json
from teamroom.agents.models.wire.quotations import is_quoted
from teamroom.workspace.journal.events import Call

GEMMA_THOUGHT = re.compile(r"(?s)<\|channel>(?:thought\n)?(.*?)(?:<channel\|>|\Z)")
TOKENS = re.compile(r"<\|(?:start|end|channel|message|constrain|call|return)\|>")
"""gpt-oss's, in its Harmony format."""
OPENING = re.compile(
    r"(?:<\|start\|>)?(?:assistant)? ?(?:<\|channel\|>(?:analysis|commentary|final)|(?:commentary )?to=functions\.)"
)
NEXT_MESSAGE = re.compile(
    r"(?:<\|end\|>\s*)?<\|start\|>assistant|<\|end\|>\s*(?=<\|channel\|>)|<\|(?:end|call|return)\|>\s*\Z|<\|call\|>"
)
NEXT_BARE_MESSAGE = re.compile(r"(?<![\w`])assistant(?=analysis|commentary|final)")
"""Where a message begins once a server has dropped the tokens, and left the words between them."""
HEADER = re.compile(r"(?s)(?P<header>.{0,200}?)<\|message\|>")
BARE_HEADER = re.compile(
    r"(?:assistant)?(?P<header>(?:analysis|commentary|final)? ?to=[\w.-]+[^{\n]{0,40}|analysis|commentary|final)"
)


def read(reply: Reply, request: Request) -> None:
    """Take such a reply apart, in place. Any other is left as it is, also one that shows or quotes these tokens."""
    if thought := GEMMA_THOUGHT.match(reply.text):
        reply.reasoning = f"{reply.reasoning}\n{thought[1]}".strip()
        reply.text = reply.text[thought.end() :].strip()
    elif (messages := _messages(reply.text)) and not isinstance(parse_json(reply.text), dict):
        with_headers = (each for each in messages if HEADER.match(each) or BARE_HEADER.match(each))
        if not any(is_quoted(each, request) for each in with_headers):
            _sort([*map(_header_and_body, messages)], reply)


def _messages(text: str) -> list[str]:
    if OPENING.match(text) or re.search(r"<\|end\|>\s*<\|start\|>assistant", re.sub(r"(?s)`+.*?`+", "", text)):
        parts = NEXT_MESSAGE.split(text)
    else:
        parts = NEXT_BARE_MESSAGE.split(text)
        opens_bare = re.match(r"analysis\S|assistant(analysis|commentary|final)", text)
        ends_on_a_call = re.fullmatch(r"(?s)\w+ to=functions\..*\}", parts[-1])
        if len(parts) == 1 or not (opens_bare or ends_on_a_call):
            return []
    return list(filter(str.strip, parts))


def _header_and_body(message: str) -> tuple[str, str]:
    header = HEADER.match(message) or BARE_HEADER.match(message := TOKENS.sub("", message))
    return (header["header"], message[header.end() :].strip()) if header else ("analysis", message.strip())


def _sort(messages: list[tuple[str, str]], reply: Reply) -> None:
    """A call ends the model's turn. What follows the first is its guess at the result."""
    said: dict[str, list[str]] = {"analysis": [], "commentary": [], "final": []}
    for header, body in messages:
        if not (recipient := re.search(r"to=([\w.-]+)", header)):
            said[next((channel for channel in said if channel in header), "final")].append(body)
            continue
        if not (reply.calls or reply.cut_off) and isinstance(parse_json(body), dict):
            reply.calls = [Call("", recipient[1], body)]
        elif not reply.calls:
            faults.mark_bad_call(reply)
        break
    reply.reasoning = "\n".join([reply.reasoning, *said["analysis"]]).strip()
    reply.text = "\n\n".join(said["final"] or said["commentary"])
