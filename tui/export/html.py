"""An export as one HTML file, which loads nothing and runs nothing."""

import re
from html import escape
from pathlib import Path
from string import Template

from teamroom.tui.export import markdown
from teamroom.tui.export.contents import MOST_BARS, Contents
from teamroom.workspace.citations import marking
from teamroom.workspace.citations.syntax import MARK
from teamroom.workspace.journal.events import Chart, Source
from teamroom.workspace.text.wording import one_line, printable


def write(contents: Contents) -> bytes:
    ids = {source.id for source in contents.sources}

    def linked(found: re.Match[str]) -> str:
        if found["mark"]:
            return f"<mark>{found[0]}</mark>"
        return f'<a href="#{found["id"]}">{found[0]}</a>' if found["id"] in ids else found[0]

    rendered = markdown.parser().render(markdown.body(contents))
    parts = [
        re.sub(rf"(?s)<a .*?</a>|<[^>]*>|(?<=[\[ ,])(?P<id>S\d+)(?=[\],])|(?P<mark>{MARK.pattern})", linked, rendered)
    ]
    parts += map(_chart, contents.charts)
    parts += ["<h2>Cited passages</h2>", *map(_passage, contents.sources)] if ids else []
    page = Template(Path(__file__).with_name("page.txt").read_text(encoding="utf-8"))
    return page.substitute(title=_text(one_line(contents.goal)), body="\n".join(parts)).encode()


def _chart(chart: Chart) -> str:
    data = chart.data[:MOST_BARS]
    largest = max((abs(bar.value) for bar in data), default=0) or 1
    rows = "".join(
        f'<tr><th>{_text(bar.label)}<td><div class="{"below" if bar.value < 0 else "above"}" '
        f'style="width:{abs(bar.value) / largest:.1%}"></div><td>{bar.value:,}'
        for bar in data
    )
    return f'<h2>{_text(chart.title)}</h2><table class="chart">{rows}</table>'


def _passage(source: Source) -> str:
    about, text = _text(f"[{source.id}] {marking.reference(source)}"), _text(source.text)
    return f'<section id="{_text(source.id)}"><h3>{about}</h3><blockquote>{text}</blockquote></section>'


def _text(text: str) -> str:
    return escape(printable(text))
