"""An export as Markdown, from which the HTML, DOCX and PDF ones are made."""

import re

from teamroom.tui import plots
from teamroom.tui.export import figures, parsing
from teamroom.tui.export.bibliography import Bibliography
from teamroom.tui.export.contents import Contents, Text
from teamroom.tui.export.parsing import plain
from teamroom.workspace.citations import marking, sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.citations.syntax import CITATION, MARK
from teamroom.workspace.journal.events import Chart
from teamroom.workspace.text import counting
from teamroom.workspace.text.wording import one_line

MOST_BARS = 40


def write(contents: Contents) -> bytes:
    bibliography = Bibliography(contents.sources, contents.style) if contents.style else None
    pieces = figures.placed(body(contents, bibliography), contents.charts)
    charts = [
        f"## {plain(one_line(each.chart.title))}\n\n{_drawn(each.chart)}"
        for each in figures.left_over(pieces, contents.charts)
    ]
    parts = [
        *(each if isinstance(each, str) else _figure(each) for each in pieces),
        _references(contents, bibliography),
    ]
    if not (bibliography or contents.transcript):  # a document may have no list of its own
        notes = ((each.title, note) for each in contents.sources for note in each.notes)
        parts += map(plain, marking.notes_beside("\n".join(each.text for each in contents.documents), notes))
    return ("\n\n".join(filter(None, [*map(_inert, parts), *charts])).strip() + "\n").encode()


def body(contents: Contents, bibliography: Bibliography | None, *, linked: bool = False) -> str:
    """The documents or the transcript. With a bibliography, citations are in its style and no references are listed."""
    if contents.transcript:
        return restyled(_transcript(contents), bibliography, linked=linked)
    texts = (_document(each, named=len(contents.documents) > 1) for each in contents.documents)
    whole = "\n\n---\n\n".join(restyled(text, bibliography, linked=linked).strip() for text in texts)
    return "\n\n".join([whole, *map(plain, contents.notes)])


def restyled(text: str, bibliography: Bibliography | None, *, linked: bool = False) -> str:
    """Markdown with its citations in the bibliography's style, and without the references that code had listed."""
    if not (bibliography and bibliography.entries):
        return text
    opening, closing = ("\\[", "\\]") if bibliography.style == "numbered" else "()"
    opening, closing = (opening, closing) if linked else (opening[-1], closing[-1])

    def cited(found: re.Match[str]) -> str:
        ids = [] if found["code"] else sentences.ids_in(found[0])
        parts = [f"[{plain(label)}](#{id})" if linked else plain(label) for label, id in bibliography.cite(ids)]
        between = ", " if all(label.isdecimal() for label, _ in bibliography.cite(ids)) else "; "
        unknown = "".join(f" [{id}]" for id in ids if id not in bibliography.entry_of)
        space = " " if found.start() and (found[0][0] in " \t" or opening == "(") else ""
        remarks = "".join(f"; {plain(each) if linked else each}" for each in _remarks(found[0]))
        return f"{space}{opening}{between.join(parts)}{remarks}{closing}{unknown}" if parts else found[0]

    code = parsing.code_lines(text := _unlisted(text, bibliography))
    pattern = re.compile(rf"(?P<code>`[^`]+`)|(?:{CITATION.pattern})+")
    return "\n".join(line if at in code else pattern.sub(cited, line) for at, line in enumerate(text.split("\n")))


def _remarks(citations: str) -> list[str]:
    """What the writer put in the brackets besides the ids, such as "table 2"."""
    remarks = (each.string[each.end(1) : each.end() - 1] for each in CITATION.finditer(citations))
    return [remark.lstrip(",;: ") for remark in remarks if remark]


def _unlisted(text: str, bibliography: Bibliography) -> str:
    """The text without the lines of its lists of references that say no more than the bibliography does."""
    sources = {each.id: each for entry in bibliography.entries for each in entry.passages}

    def says_more(line: str) -> bool:
        cited = [sources[id] for id in sentences.ids_in(line) if id in sources]
        known = [*marking.references(cited), *marking.references(cited, with_queries=True)]
        return not set(counting.words(line)) <= set(counting.words(" ".join(known)))

    for _, cut in Unmarked(text).cuts:
        heading, *lines = cut.strip().split("\n")
        if lines:
            left = list(filter(says_more, lines))
            text = text.replace(cut.strip(), "\n".join([heading, "", *left]) if left else "")
    return text


def _references(contents: Contents, bibliography: Bibliography | None) -> str:
    if bibliography:
        numbered = bibliography.style == "numbered"
        lines = [f"{f'{each.label}.' if numbered else '-'} {plain(each.text)}" for each in bibliography.entries]
    else:  # a document has its own list
        lines = [
            f"- [{each.id}] {plain(marking.reference(each) + marking.noted(each))}"
            for each in contents.sources
            if contents.transcript
        ]
    return "\n".join([f"## {marking.HEADING}\n", *lines]) if lines else ""


def _transcript(contents: Contents) -> str:
    parts = [f"# {plain(one_line(contents.goal))}"]
    for said in contents.transcript:
        heading = f"**{plain(said.sender)}**" + (f" → {plain(said.to)}" if said.to else "")
        parts += [
            f"{heading} · {said.time[11:19]} UTC",
            "\n".join(f"> {plain(line)}" for line in said.text.split("\n")),
        ]
    return "\n\n".join(parts)


def _document(each: Text, *, named: bool) -> str:
    title = (
        f"# {plain(each.file_name or 'Answer')}\n\n"
        if named and not (each.is_markdown and each.text.startswith("#"))
        else ""
    )
    if each.is_markdown:
        return title + _with_flags_in_rows(each.text.strip())
    return title + (
        "\n".join(map(plain, each.text.split("\n"))) if str(each.file_name).endswith(".txt") else _fenced(each.text)
    )


def _with_flags_in_rows(text: str) -> str:
    """The text with any flag that follows a table's row moved into its last cell, as no reader shows it outside."""
    code, flagged_row = (
        parsing.code_lines(text),
        re.compile(rf"^([> ]*\|.*?) ?(?<!\\)\|(?P<flags>(?:{MARK.pattern})+) *$"),
    )
    lines = enumerate(text.split("\n"))
    return "\n".join(line if at in code else flagged_row.sub(r"\1\g<flags> |", line) for at, line in lines)


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _figure(figure: figures.Figure) -> str:
    return f"**{plain(one_line(figure.chart.title))}**\n\n{_drawn(figure.chart)}\n\n{figure.caption}".strip()


def _drawn(chart: Chart) -> str:
    return _fenced("\n".join(plots.text(chart, 72, MOST_BARS)))


def _inert(text: str) -> str:
    """The Markdown with tags, pictures and links to scripts escaped outside code, so no other program obeys them."""
    lines, code = text.split("\n"), parsing.code_lines(text)
    are_paired = all(line.count("`") % 2 == 0 for at, line in enumerate(lines) if at not in code)
    span = r"(?<!`)`[^`|]+`(?!`)|" if are_paired else ""
    harmless = r"\s*(?:https?://|mailto:|#|[\w./-]+(?:[)\s]|$))"
    live = rf"\\.|{span}(?P<live><(?!https?://[^\s<>]+>)|(?<=!)\[|(?<=\])[(:](?!{harmless}))"
    return "\n".join(
        line if at in code else re.sub(live, lambda found: ("\\" if found["live"] else "") + found[0], line)
        for at, line in enumerate(lines)
    )
