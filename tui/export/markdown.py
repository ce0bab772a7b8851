"""An export as Markdown, from which the HTML and DOCX ones are made."""

import re

from markdown_it import MarkdownIt

from teamroom.tui import bars
from teamroom.tui.export.contents import MOST_BARS, Contents, Text
from teamroom.workspace.citations import marking
from teamroom.workspace.journal.events import Chart
from teamroom.workspace.text.wording import one_line, printable


def parser() -> MarkdownIt:
    """A Markdown parser that takes no HTML, and no picture, which would be fetched from wherever the text says."""
    return (
        MarkdownIt("commonmark", {"html": False, "breaks": True})
        .enable(["table", "strikethrough"])
        .disable(["image", "reference"])
    )


def write(contents: Contents) -> bytes:
    charts = [f"## {plain(one_line(chart.title))}\n\n{_drawn(chart)}" for chart in contents.charts]
    return ("\n\n".join([_inert(body(contents)), *charts]).strip() + "\n").encode()


def body(contents: Contents) -> str:
    if not contents.transcript:
        return "\n\n---\n\n".join(_document(each, named=len(contents.documents) > 1) for each in contents.documents)
    parts = [f"# {plain(one_line(contents.goal))}"]
    for said in contents.transcript:
        heading = f"**{plain(said.sender)}**" + (f" → {plain(said.to)}" if said.to else "")
        parts += [
            f"{heading} · {said.time[11:19]} UTC",
            "\n".join(f"> {plain(line)}" for line in said.text.split("\n")),
        ]
    references = [f"- [{source.id}] {plain(marking.reference(source))}" for source in contents.sources]
    return "\n\n".join([*parts, *([f"## {marking.HEADING}", "\n".join(references)] if references else [])])


def plain(text: str) -> str:
    """The text with all Markdown syntax escaped, except citations."""
    marks = r"[\\`*_<>&#|~]|\[(?!S\d+\](?![(:]))|^[-+=]|(?<=^\d)[.)]"
    return re.sub(marks, r"\\\g<0>", printable(text).strip())


def _document(each: Text, *, named: bool) -> str:
    title = (
        f"# {plain(each.file_name or '')}\n\n" if named and not (each.is_markdown and each.text.startswith("#")) else ""
    )
    if each.is_markdown:
        return title + each.text.strip()
    return title + (
        "\n".join(map(plain, each.text.split("\n"))) if str(each.file_name).endswith(".txt") else _fenced(each.text)
    )


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _drawn(chart: Chart) -> str:
    return _fenced("\n".join(" ".join(row) for row in bars.draw(chart.data[:MOST_BARS], 72)))


def _inert(text: str) -> str:
    """The Markdown with tags, pictures and links to scripts escaped outside code, so no other program obeys them."""
    lines = text.split("\n")
    code = {
        at
        for token in parser().parse(text)
        if token.type in ("fence", "code_block") and token.map
        for at in range(*token.map)
    }
    are_paired = all(line.count("`") % 2 == 0 for at, line in enumerate(lines) if at not in code)
    span = r"(?<!`)`[^`|]+`(?!`)|" if are_paired else ""
    harmless = r"\s*(?:https?://|mailto:|#|[\w./-]+(?:[)\s]|$))"
    live = rf"\\.|{span}(?P<live><(?!https?://[^\s<>]+>)|(?<=!)\[|(?<=\])[(:](?!{harmless}))"
    return "\n".join(
        line if at in code else re.sub(live, lambda found: ("\\" if found["live"] else "") + found[0], line)
        for at, line in enumerate(lines)
    )
