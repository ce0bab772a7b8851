"""A chart as an SVG picture, with its title and axes."""

from xml.sax.saxutils import escape

from rich.cells import cell_len

from teamroom.tui import axes, bars, plots
from teamroom.workspace.journal.events import Bar, Chart
from teamroom.workspace.text.wording import one_line, printable

WIDTH, MARGIN, ROW, CELL, PLOT = 640, 12, 22, 7.2, 240
"""In pixels. `CELL` is a wide guess at a letter's width, and `PLOT` is the height of a line's plot."""
NOTE_ROW = 16
MOST_BARS, MOST_DOTS = 25, 40
FONTS = "Helvetica, Arial, 'Liberation Sans', 'Noto Sans', 'DejaVu Sans', 'Libertinus Serif', sans-serif"
INK, GRID, AXIS = "#2b6cb0", "#e2e2e2", "#555555"


def svg(chart: Chart, most: int = MOST_BARS) -> str:
    is_line = chart.kind == "line" and len(chart.data) > 1
    cut = f" (the first {most} of {len(chart.data):,})" if not is_line and len(chart.data) > most else ""
    title = _clean(chart.title, 200) + cut
    heading = plots.wrapped(title, 70)
    parts = [
        _text(MARGIN, ROW * at, line, style='font-size="15" font-weight="bold"') for at, line in enumerate(heading, 1)
    ]
    names = [_clean(each, 60) for each in (("", "Count") if chart.unit else chart.axes)]
    top = ROW * len(heading) + MARGIN
    drawn, height = _line(chart.data, top, *names) if is_line else _bars(chart.data[:most], top, *names)
    for line in plots.notes(chart, int((WIDTH - 2 * MARGIN) / CELL)):
        drawn.append(_text(MARGIN, height + MARGIN / 2, _clean(line, WIDTH)))
        height += NOTE_ROW
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{height:.0f}" '
            f'viewBox="0 0 {WIDTH} {height:.0f}" font-family="{FONTS}" font-size="12" direction="ltr">',
            f'<title>{escape(title)}</title><rect width="100%" height="100%" fill="white"/>',
            *parts,
            *drawn,
            "</svg>\n",
        ]
    )


def _bars(data: list[Bar], top: float, label_axis: str, value_axis: str) -> tuple[list[str], float]:
    labels, marks = [_clean(bar.label, 32) for bar in data], axes.ticks([bar.value for bar in data], from_zero=True)
    left = MARGIN + ROW * bool(label_axis) + min(_widest(labels), WIDTH / 2) + CELL
    room = WIDTH - left - MARGIN - _widest([bars.printed(each) for each in (marks[-1], *(b.value for b in data))])
    bottom, parts = top + ROW * len(data), list[str]()

    def across(value: float) -> float:
        return left + axes.share(value, marks) * room

    for mark in marks:
        parts += [_rule(across(mark), top, across(mark), bottom, GRID if mark else AXIS)]
        parts += [_text(across(mark), bottom + 16, bars.printed(mark), "middle")]
    for at, (label, bar) in enumerate(zip(labels, data, strict=True)):
        y, (start, end) = top + ROW * at, sorted([across(0), across(bar.value)])
        parts += [
            _text(left - CELL, y + 15, label, "end"),
            f'<rect x="{start:.1f}" y="{y + 3}" width="{end - start:.1f}" height="{ROW - 6}" fill="{INK}"/>',
            _text(end + 5, y + 15, bars.printed(bar.value)),
        ]
    parts.append(_rule(left, bottom, left + room, bottom, AXIS))
    return _titled(parts, (left, top, left + room, bottom), value_axis, label_axis)


def _line(data: list[Bar], top: float, label_axis: str, value_axis: str) -> tuple[list[str], float]:
    labels, marks = [_clean(bar.label, 20) for bar in data], axes.ticks([bar.value for bar in data], from_zero=False)
    left = MARGIN + ROW * bool(value_axis) + _widest(list(map(bars.printed, marks))) + CELL
    right, bottom, parts = WIDTH - MARGIN, top + PLOT, list[str]()
    across = [left + ROW + place * (right - left - 2 * ROW) for place in axes.positions(data)]
    up = [bottom - axes.share(bar.value, marks) * PLOT for bar in data]
    for mark in marks:
        y = bottom - axes.share(mark, marks) * PLOT
        parts += [_rule(left, y, right, y, GRID), _text(left - CELL, y + 4, bars.printed(mark), "end")]
    widths = [_widest([each]) for each in labels]
    for at, start in axes.spaced(widths, across, WIDTH, CELL).items():
        parts += [_rule(across[at], bottom, across[at], bottom + 4, AXIS)]
        parts += [_text(start + widths[at] / 2, bottom + 17, labels[at], "middle")]
    points = [(f"{x:.1f}", f"{y:.1f}") for x, y in zip(across, up, strict=True)]
    parts += [_rule(left, top, left, bottom, AXIS), _rule(left, bottom, right, bottom, AXIS)]
    parts += [f'<polyline points="{" ".join(map(",".join, points))}" fill="none" stroke="{INK}" stroke-width="2"/>']
    parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{INK}"/>' for x, y in points if len(points) <= MOST_DOTS]
    return _titled(parts, (left, top, right, bottom), label_axis, value_axis)


def _titled(parts: list[str], plot: tuple[float, ...], below: str, beside: str) -> tuple[list[str], float]:
    """The parts with the axes' titles around the plot, and the picture's height."""
    left, top, right, bottom = plot
    x, y = MARGIN + 10, (top + bottom) / 2
    parts = parts + [_text((left + right) / 2, bottom + 36, below, "middle")] * bool(below)
    parts += [_text(x, y, beside, "middle", f'transform="rotate(-90 {x} {y:.1f})"')] * bool(beside)
    return parts, bottom + ROW * (1 + bool(below)) + MARGIN / 2


def _text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="#222222" {style}>{escape(words)}</text>'


def _rule(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="{colour}"/>'


def _widest(texts: list[str]) -> float:
    return CELL * max(map(cell_len, texts), default=0)


def _clean(text: str, width: int) -> str:
    return one_line(printable(text).replace("\ufffe", "").replace("\uffff", ""), width)
