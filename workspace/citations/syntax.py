"""How citations and marks are written."""

import re

from teamroom.workspace.journal.events import ClaimVerdict

CITATION = re.compile(
    r"[ \t]?(?<!`)[\[【]\^?(S\d{1,9}(?:\s*[,;，、–-]\s*S?\d{1,9})*)(?:[,;:] ?[^\]\n]{1,30})?[\]】](?!`)"
)
MARKS: dict[ClaimVerdict, str] = {
    "unsupported": "[unsupported]",
    "unknown_source": "[unknown source]",
    "uncited": "[uncited]",
}
REJECTED = "[rejected source]"
ALL_MARKS = (*MARKS.values(), REJECTED)
_ANY = "(?:{})".format("|".join(f" {re.escape(mark)}" for mark in ALL_MARKS))
MARK = re.compile(rf"{_ANY}(?! [a-z])|(?<=[.!?\]]){_ANY}")
"""Matches a mark such as [unsupported], but only at the end of a sentence: elsewhere the words are the writer's own."""
