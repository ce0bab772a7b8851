"""A list whose rows change in place, so that the cursor and the scroll stay where they are."""

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.strip import Strip
from textual.widgets import OptionList

CURSOR = Style(color="default", reverse=True, dim=False)


class Rows(OptionList):
    def render_line(self, y: int) -> Strip:
        """Draw the cursor's row in reverse with the terminal's own colours or none. OptionList's CSS cannot do that."""
        strip = super().render_line(y)
        if self.app.native_ansi_color and (self.has_focus or self.screen.is_modal):
            rows = {segment.style.meta.get("option", -1) for segment in strip if segment.style}
            if self.highlighted in rows:
                return Strip(Segment.apply_style(strip, post_style=CURSOR), strip.cell_length)
        return strip

    def put(self, rows: list[Content]) -> None:
        if len(rows) != self.option_count:
            highlighted = self.highlighted
            self.set_options(rows)
            self.highlighted = min(highlighted or 0, len(rows) - 1) if rows else None
            return
        for index, (row, option) in enumerate(zip(rows, self.options, strict=True)):
            if not (isinstance(option.prompt, Content) and row.is_same(option.prompt)):
                self.replace_option_prompt_at_index(index, row)
