"""A screen that shows a new layout only once the panes have filled it.

Textual paints a layout first, and then tells the widgets their sizes. The frame between has empty panes, or text that
was wrapped for another width.
"""

import asyncio
from contextlib import suppress

from textual import events
from textual.geometry import Size
from textual.screen import Screen
from textual.widget import Widget

from teamroom.tui.screen.pumps import drain

PATIENCE = 0.3
"""Seconds after which the screen is painted as it is."""


class SteadyScreen(Screen[None]):
    _painted: dict[Widget, Size] | None = None
    """The sizes that the widgets had in the last frame. With None, the next frame is painted at once."""
    _is_settling = False

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        if self._painted is None:  # every widget has just been styled, as it was mounted
            event.refresh_styles = False

    def _compositor_refresh(self) -> None:
        if self._is_settling:
            return
        sizes = self._sizes()
        if self._painted in (None, sizes) or self is not self.app.screen:
            self._painted = sizes
            super()._compositor_refresh()
        else:
            self._is_settling = True
            self.run_worker(self._settle())

    async def _settle(self) -> None:
        """Let the widgets take their sizes, and lay them out again for as long as that changes any."""
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while self._painted != (sizes := self._sizes()):
                    self._painted = sizes
                    await asyncio.gather(*(drain([widget]) for widget in sizes))
                    await drain([self])
                    self._on_timer_update()
        self._is_settling, self._painted = False, None
        self._compositor_refresh()

    def _sizes(self) -> dict[Widget, Size]:
        return {widget: region.size for widget, (region, _) in self._compositor.visible_widgets.items()}
