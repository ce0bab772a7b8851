"""Where a text places its charts, which it does with a picture such as `![Revenue growth](chart)`."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote

import regex

from teamroom.tui.export import parsing
from teamroom.workspace.citations import sentences
from teamroom.workspace.journal.events import Chart
from teamroom.workspace.text import counting

ANY_CHART = "chart"
_PICTURE = regex.compile(
    r"`[^`]+`(*SKIP)(*FAIL)|(?<!\\)!\[(?P<words>(?:[^\[\]\\]|\\.|\[(?&words)\])*+)\]"
    r"\((?P<target>(?:[^()]|\((?&target)\))*+)\)"
)


class Figure(NamedTuple):
    chart: Chart
    caption: str = ""
    """In Markdown."""


def title_key(title: str) -> str:
    """Of charts that have the same, the later one replaces the earlier."""
    return " ".join(title.casefold().split())


def is_named_in(text: str, chart: Chart) -> bool:
    """Whether a picture in the text has this chart's title."""
    return any(_named_by(picture, [chart]) for line in text.split("\n") for picture in _PICTURE.finditer(line))


def placed(text: str, charts: list[Chart]) -> list[str | Figure]:
    """The Markdown in pieces, with the charts that it places between them.

    A picture that starts a paragraph's line gives way to its chart. Any other leaves its words where they are, and its
    chart follows the paragraph, list or table.
    """
    lines, pictures = text.split("\n"), list(_pictures(text))
    after: dict[int, list[Figure]] = {}
    for (at, block_end, picture), chart in reversed(list(zip(pictures, _charts_for(pictures, charts), strict=True))):
        if chart is None:
            continue
        before, rest = lines[at][: picture.start()], lines[at][picture.end() :]
        if block_end is None and not before.strip():
            is_the_title = _folded(picture["words"]) == _folded(chart.title) and "[" not in picture["words"]
            caption = "" if is_the_title and not rest.strip() else f"{picture['words']}{rest}".strip()
            lines[at] = ""
            after.setdefault(at, []).insert(0, Figure(chart, caption))
        else:
            lines[at] = f"{before}{picture['words']}{rest}"
            after.setdefault(at if block_end is None else block_end - 1, []).insert(0, Figure(chart))
    pieces, start = list[str | Figure](), 0
    for at in sorted(after):
        pieces += ["\n".join(lines[start : at + 1]).strip("\n"), *after[at]]
        start = at + 1
    return [each for each in (*pieces, "\n".join(lines[start:]).strip("\n")) if each]


def left_over(pieces: list[str | Figure], charts: list[Chart]) -> list[Figure]:
    """The charts that are not among these pieces."""
    shown = [each.chart for each in pieces if isinstance(each, Figure)]
    return [Figure(chart) for chart in charts if chart not in shown]


_Picture = tuple[int, int | None, regex.Match[str]]
"""A picture's line, the line after its block unless that is a plain paragraph, and the picture."""


def _pictures(text: str) -> Iterator[_Picture]:
    lines, code = text.split("\n"), parsing.code_lines(text)
    for block in parsing.parser().parse(text) if "![" in text else ():
        if block.level == 0 and block.map:
            end = None if block.type == "paragraph_open" else block.map[1]
            for at in (at for at in range(*block.map) if at not in code and at < len(lines)):
                yield from ((at, end, picture) for picture in _PICTURE.finditer(lines[at]))


def _charts_for(pictures: list[_Picture], charts: list[Chart]) -> list[Chart | None]:
    """The chart that each picture names. One that says only `chart` is the one that is left, if there is no choice."""
    found = [_named_by(picture, charts) for *_, picture in pictures]
    unnamed = [at for at, (*_, each) in enumerate(pictures) if not found[at] and _target(each) == ANY_CHART]
    others = [chart for chart in charts if chart not in found]
    if len(unnamed) == len(others) == 1:
        found[unnamed[0]] = others[0]
    return found


def _named_by(picture: regex.Match[str], charts: list[Chart]) -> Chart | None:
    """The chart whose title the picture has: exactly, or but for punctuation, or else as the name of its file."""
    words, target = sentences.strip_citations(picture["words"]), _target(picture)
    exactly = [each for each in charts if title_key(each.title) == title_key(words)]
    loosely = [each for each in charts if _folded(each.title) == _folded(words) != ""]
    by_file = [each for each in charts if _folded(each.title) == target not in ("", ANY_CHART)]
    found = exactly or loosely or by_file
    return found[0] if len(found) == 1 else None


def _target(picture: regex.Match[str]) -> str:
    return _folded(PurePath(unquote(picture["target"])).stem)


def _folded(text: str) -> str:
    return " ".join(regex.findall(r"[^\W_]+", counting.fold(sentences.strip_citations(text))))
