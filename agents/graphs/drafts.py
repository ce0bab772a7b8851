"""Tidying what a small model writes, before code saves it."""

import re

from teamroom.agents.models.ways import unfenced

LOOP = 400
"""So many characters, said twice over, are a loop. A chorus is shorter."""
_ADDS = re.compile(r"\s*(?:please |also |now )*(?:add|append|insert)\b", re.IGNORECASE)
_AT_THE_TOP = re.compile(r"\b(?:title|heading|top|start|beginning)\b", re.IGNORECASE)


def is_looping(text: str) -> bool:
    return len(text) > LOOP and text.find(text[-LOOP:]) < len(text) - LOOP


def document(text: str) -> str:
    """The text without the chat that models put around it, and without a loop."""
    text = re.sub(r"^(?:Sure|Certainly|Of course|Here(?:'s| is| are))\b[^\n]*:\n+", "", _before_loop(text).strip())
    text = unfenced(re.sub(r"\n+(?:I hope (?:this|you)|Let me know)\b[^\n]*$", "", text))
    return text[1:-1] if text[:1] == text[-1:] == '"' and text.count('"') == 2 else text


def revised(current: str, text: str, change: str) -> str:
    """Asked to add something, a model may reply with the addition alone. It must not replace the rest."""
    lines = [line.strip() for line in current.splitlines() if line.strip()]
    if not _ADDS.match(change) or sum(line in text for line in lines) * 2 >= len(lines):
        return text
    gap = "\n\n" if "\n\n" in current.strip() else "\n"
    return gap.join([text, current.strip()] if _AT_THE_TOP.search(change) else [current.strip(), text])


def outline_points(text: str) -> list[str]:
    top = [line for line in text.splitlines() if re.match(r"(\d+|[IVX]+)[.)]\s", line)]
    points = [re.sub(r"^\W*((\d+|[IVX]+)[.)])?\s*", "", line) for line in top or text.splitlines()]
    return [point for point in points if point]


def _before_loop(text: str) -> str:
    if not is_looping(text):
        return text
    second = len(text) - LOOP
    first = text.rfind(text[second:], 0, len(text) - 1)
    while first > 0 and text[first - 1] == text[second - 1]:
        first, second = first - 1, second - 1
    whole = re.match(r"(?s).*(?:\n|[.!?。](?=\s))", text[: second + 2])
    return re.sub(r"\n[^\n]*:\s*$", "", whole[0] if whole else text[:second])
