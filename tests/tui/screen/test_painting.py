"""When the screen is drawn and painted."""

import asyncio

import pytest
from textual.app import App
from textual.widgets import Static

from teamroom.tui.screen import pacing, steady


class Loop:
    """An event loop whose time moves only when it is told to."""

    def __init__(self):
        self.now, self.due = 100.0, None

    def time(self):
        return self.now

    def call_at(self, when, _):
        self.due = when
        return self

    def cancel(self):
        self.due = None


@pytest.fixture
def loop(monkeypatch):
    made = Loop()
    monkeypatch.setattr(pacing.asyncio, "get_running_loop", lambda: made)
    return made


def test_during_typing_a_draw_comes_just_after_an_echo_or_in_a_lull(loop):
    pacer = pacing.Pacer(list)
    pacer.drawn(0, ticking=False)
    pacer.typed()
    pacer.echoed()
    assert loop.due is None
    pacer.request_draw()
    assert loop.due == 100 + pacing.LULL
    loop.now = 100.1
    pacer.typed()
    assert loop.due == 100.1 + pacing.LULL
    pacer.echoed()
    assert loop.due == 100.1 + pacing.SENDING


def test_typing_does_not_hold_back_an_urgent_draw(loop):
    pacer = pacing.Pacer(list)
    pacer.typed()
    pacer.request_draw(urgent=True)
    pacer.typed()
    pacer.request_draw()
    assert loop.due == 0


def test_no_frame_shows_a_pane_as_it_was_drawn_for_another_size(monkeypatch):
    monkeypatch.setattr(steady, "PATIENCE", 60)
    frames, narrowed = [], asyncio.Event()

    class Pane(Static):
        def on_resize(self):
            self.update(str(self.size.width))

    class Sample(App):
        def get_default_screen(self):
            return steady.SteadyScreen()

        def compose(self):
            yield pane

        def post_display_hook(self):
            frames.append((pane.size.width, str(pane.content)))
            if frames[-1] == (30, "30"):
                narrowed.set()

    async def narrow():
        async with Sample().run_test():
            pane.styles.width = 30
            await narrowed.wait()

    pane = Pane()
    asyncio.run(narrow())
    assert {text for width, text in frames if width == 30} == {"30"}
