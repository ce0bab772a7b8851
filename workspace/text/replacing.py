"""Replacing a stretch of text that a model has copied, though it cannot see or type every character."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from itertools import accumulate

from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import shorten

INVISIBLE = "\u00ad\u200b\u2060\ufeff"
LOOK_ALIKES = {" ": "\u00a0\u2002\u2003\u2007\u2009\u200a\u202f", "'": "‘’‚‛", '"': "“”„‟", "-": "\u2010\u2011"}
NEAR = 0.4
"""The share of its words that a stretch must have in common with `old`, to be shown as the nearest."""
SHOWN = 1000
DIFFERENCES = 3
_TYPED = {ord(char): typed for typed, chars in LOOK_ALIKES.items() for char in chars}
_TOKEN = re.compile(r"[A-Za-zÀ-ӿ\d]+|\s+|.")


def replaced(text: str, old: str, new: str) -> str:
    """The text with `new` in the one place where `old` stands. What `new` keeps of `old` stays as the text has it."""
    if (exact := _places(text, old)) == 1:
        return text.replace(old, new)
    plain, wanted = _as_typed(text), _as_typed(old)
    found = exact or (_places(plain, wanted) if wanted else 0)
    if found > 1:
        raise Problem(f"old stands in {found} places. Give more of the text around the one you mean.")
    if not found:
        raise Problem(f"old is not in the file. {_nearest(text, old) or 'Read the file, and copy the text exactly.'}")
    start = _after_visible(text, 0, plain.index(wanted) + 1) - 1
    end = _after_visible(text, start, len(wanted))
    return text[:start] + _with_own_characters(text[start:end], old, new) + text[end:]


def _places(text: str, part: str) -> int:
    """How often a part stands in a text. It may overlap itself, as "0 | 0" does in "0 | 0 | 0"."""
    count = text.count(part)
    return 2 if count == 1 and text.find(part) != text.rfind(part) else count


def _as_typed(text: str) -> str:
    return text.translate(_TYPED | dict.fromkeys(map(ord, INVISIBLE)))


def _after_visible(text: str, start: int, count: int) -> int:
    """The place that follows so many visible characters from `start`."""
    end = start + count
    while skipped := sum(text.count(char, start, end) for char in INVISIBLE):
        start, end = end, end + skipped
    return end


def _with_own_characters(own: str, old: str, new: str) -> str:
    """`new`, with each part that it shares with `old` taken from the file's own wording of that."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    sizes = list(accumulate((len(_as_typed(each)) for each in before), initial=0))
    parts: list[str] = []
    for kind, first, last, new_first, new_last in SequenceMatcher(None, before, after).get_opcodes():
        start, end = (_after_visible(own, 0, sizes[at]) for at in (first, last))
        parts += [own[start:end]] if kind == "equal" else after[new_first:new_last]
    return "".join(parts)


def _nearest(text: str, old: str) -> str:
    """Sentences on the stretch that is most like `old`, and on how it differs, or "" if none is near."""
    if not (near := _most_alike(text, old)):
        return ""
    typed, own = _TOKEN.findall(old), _TOKEN.findall(near)
    changes = SequenceMatcher(None, [*map(_as_typed, typed)], [*map(_as_typed, own)]).get_opcodes()
    differences = [
        f"{_quoted(''.join(own[own_first:own_last]))} where old has {_quoted(''.join(typed[first:last]))}"
        for kind, first, last, own_first, own_last in changes
        if kind != "equal"
    ]
    listed = "; ".join(differences[:DIFFERENCES]) + (", and more" if differences[DIFFERENCES:] else "")
    return f"The nearest text is:\n{shorten(near, SHOWN)}\nIt has {listed}."


def _most_alike(text: str, old: str) -> str:
    """The run of as many words as `old` has that shares most of them."""
    typed = [each.translate(_TYPED).casefold() for each in _TOKEN.findall(old) if not each.isspace()]
    words = [(each[0], each.start()) for each in _TOKEN.finditer(text) if not each[0].isspace()]
    keys, size = [word.translate(_TYPED).casefold() for word, _ in words], len(typed)
    wanted, held, shared, best, end = Counter(typed), Counter[str](), 0, 0, 0
    for at, key in enumerate(keys):
        held[key] += 1
        shared += held[key] <= wanted[key]
        if at >= size:
            shared -= held[keys[at - size]] <= wanted[keys[at - size]]
            held[keys[at - size]] -= 1
        if shared > best:
            best, end = shared, at
    if not best or best < NEAR * size:
        return ""
    around = range(max(end - size + 1, 0), min(end + size - best + 1, len(keys)))
    blocks = SequenceMatcher(None, typed, keys[around.start : around.stop]).get_matching_blocks()[:-1]
    first = around.start + blocks[0].b - blocks[0].a if blocks else around.start
    last = around.start + blocks[-1].b + size - blocks[-1].a - 1 if blocks else end
    word, at = words[min(last, len(words) - 1)]
    return text[words[max(first, 0)][1] : at + len(word)]


def _quoted(text: str) -> str:
    if len(text) == 1 and not text.isascii() and not text.isalnum():
        return f"“{text}” ({unicodedata.name(text, 'a sign').lower()})"
    shown = shorten(text, 80).replace("\n", "\\n").replace("\t", "\\t")
    return f"“{shown}”" if text else "nothing"
