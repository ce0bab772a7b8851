"""What the person has sent, to go back through."""

from teamroom.tui.screen.state.session import Session


class Sent:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._typed: list[str] = []
        self._texts: list[str] = []
        """While the person is going back through them: every sent text, and last their draft."""
        self._at = 0

    def add(self, text: str) -> None:
        if text.strip():
            self._typed.append(text)
        self._texts = []

    def beside(self, current: str, by: int) -> str | None:
        """The sent text before or after the `current` one, whose edits are kept. None if there is no more."""
        if not self._texts and by < 0:
            self._texts = [*self._known(), current]
            self._at = len(self._texts) - 1
        if not 0 <= self._at + by < len(self._texts):
            self._texts = self._texts if len(self._texts) > 1 else []
            return None
        self._texts[self._at] = current
        self._at += by
        text = self._texts[self._at]
        if self._at == len(self._texts) - 1:
            self._texts = []
        return text

    def _known(self) -> list[str]:
        """The texts to go back through: the workspace's goals and the run's steers, then what was typed here."""
        steers = [said.entry.text for said in self._session.view.transcript.threads.said.values()]
        stored = [*(run.started.goal for run in self._session.runs), *steers]
        texts = [text for text in stored if not any(typed.endswith(text) for typed in self._typed)] + self._typed
        return list(dict.fromkeys(reversed(texts)))[::-1]
