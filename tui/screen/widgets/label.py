"""Text that is drawn again only when it has changed."""

from weakref import WeakKeyDictionary

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

_titles = WeakKeyDictionary[Widget, tuple[Content, Content]]()


class Label(Static):
    _shown: Content | None = None

    def put(self, content: Content) -> None:
        if self._shown is None or not content.is_same(self._shown):
            self._shown = content
            self.update(content, layout=self.styles.height is None or self.styles.height.is_auto)


def entitle(widget: Widget, title: Content, subtitle: Content | None = None) -> None:
    """Set a widget's border titles, if they have changed. Setting one repaints the whole widget even if it has not."""
    titles = (title, subtitle or Content(""))
    shown = _titles.get(widget)
    if shown is None or not all(map(Content.is_same, titles, shown)):
        widget.border_title, widget.border_subtitle = _titles[widget] = titles
