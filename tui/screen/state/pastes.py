"""Large pastes, which are shown in the composer as placeholders and are sent whole."""

import re

from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import plural

LONG, MANY_LINES = 2000, 20
_TOKEN = re.compile(r"\[paste \d+: [^]]*\]")


class Pastes:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def abridged(self, text: str) -> str:
        """The text if it is short, or else a placeholder that stands for it."""
        lines = text.rstrip("\n").count("\n") + 1
        if len(text) <= LONG and lines <= MANY_LINES:
            return text
        token = f"[paste {len(self._texts) + 1}: {plural(lines, 'line')}, {len(text):,} characters]"
        self._texts[token] = self._filled(text)
        return token

    def whole(self, text: str) -> str:
        """The text with each placeholder replaced by its paste. A damaged placeholder raises a Problem."""
        rest = _TOKEN.sub(lambda found: "" if found[0] in self._texts else found[0], text)
        if self._texts and re.search(r"\[paste \d+:", rest):
            raise Problem("A paste's token has been changed, so its text would be lost. Undo that with ctrl+z.")
        return self._filled(text)

    def ending(self, text: str) -> str:
        """The placeholder that the text ends with, if any."""
        return next((token for token in self._texts if text.endswith(token)), "")

    def _filled(self, text: str) -> str:
        return _TOKEN.sub(lambda found: self._texts.get(found[0], found[0]), text)
