"""Text that is drawn again only when it has changed."""

from textual.content import Content
from textual.widgets import Static


class Label(Static):
    _shown: Content | None = None

    def put(self, content: Content) -> None:
        if self._shown is None or not content.is_same(self._shown):
            self._shown = content
            self.update(content, layout=self.styles.height is None or self.styles.height.is_auto)
