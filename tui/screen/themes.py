"""Our colours in any theme, and the screen in ASCII alone."""

import unicodedata
from functools import cache

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

ALIASES = {"dark": "textual-dark", "light": "textual-light", "terminal": "ansi-dark"}
ON_DARK = ("#5fafff", "#d787d7", "#5fd7af", "#af9fff", "#ff8f87", "#87c75f", "#5fd7ef", "#d7d77f", "#ffafd7", "#c7a787")
ON_LIGHT = (
    "#005fbf",
    "#97299f",
    "#006f57",
    "#5f3fcf",
    "#b7301f",
    "#3f6f00",
    "#00687f",
    "#6f5f00",
    "#af1f67",
    "#7f4f27",
)
IN_SIXTEEN = tuple(
    f"ansi_{shade}{hue}" for shade in ("", "bright_") for hue in ("cyan", "magenta", "blue", "red", "green")
)

_GLYPHS = {
    "+": "╭╮╰╯┌┐┘┤┬┴┼┏┓┗┛✓",
    "`": "└",
    ":": "▐",
    "-": "─–—·⊘",
    "|": "│├▌▏▎▕",
    "=": "━‖",
    "#": "┃█▇▆▅▄▃▂▁■",
    ".": "░",
    "*": "●•",
    "o": "○",
    "~": "…",
    "%": "◐",
    "x": "✗",
    "!": "▲",
    ">": "▸→",
    "<": "←↶",
    "v": "▾↓",
    "^": "↑",
    "r": "↻",
    "@": "∞",
    "P": "¶",
    '"': "“”",
    "'": "‘’",
}
_PLAIN = {glyph: plain for plain, glyphs in _GLYPHS.items() for glyph in glyphs}


def variables(theme: Theme) -> dict[str, str]:
    speakers = IN_SIXTEEN if theme.ansi else ON_DARK if theme.dark else ON_LIGHT
    found = {f"speaker-{number}": colour for number, colour in enumerate(speakers)}
    if theme.ansi:
        return found | {"muted": "dim", "edge": "ansi_default"}
    colours = theme.to_color_system().generate()
    back, front = Color.parse(colours["background"]), Color.parse(colours["foreground"])
    return found | {"muted": back.blend(front, 0.66, 1).hex, "edge": back.blend(front, 0.3, 1).hex}


class Ascii(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            each if each.text.isascii() else Segment(_in_ascii(each.text), each.style, each.control)
            for each in segments
        ]


def _in_ascii(text: str) -> str:
    width = cell_len(text)
    return "".join(map(_letter, text))[:width].ljust(width)


@cache
def _letter(char: str) -> str:
    base = _PLAIN.get(char) or ("*" if "\u2800" < char <= "\u28ff" else "") or unicodedata.normalize("NFKD", char)[0]
    return (base if base.isascii() else "?") * cell_len(char)
