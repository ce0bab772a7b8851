"""Marking up a Word file with tracked changes and comments, until it reads as a new text does."""

from collections.abc import Iterator
from typing import NamedTuple

from teamroom.workspace.citations import plain, sentences
from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import one_line
from teamroom.workspace.word import additions, comments, pairing, rewording, tags, tracking
from teamroom.workspace.word.additions import Gap
from teamroom.workspace.word.comments import Comment
from teamroom.workspace.word.layout import Cell, Layout, Line
from teamroom.workspace.word.markup import W
from teamroom.workspace.word.pairing import Step
from teamroom.workspace.word.pieces import Piece, Stretch
from teamroom.workspace.word.rewording import PARAGRAPH
from teamroom.workspace.word.tags import Describe, Tag, Tagged
from teamroom.workspace.word.tracking import Tracker, storable

Wanted = dict[Element, Tagged]
"""What each changed stretch is to say, by one of its paragraphs."""


class _Rewording(NamedTuple):
    stretch: Stretch
    text: str
    parts: list[Tagged]
    """One for each paragraph that it is to become."""
    has_items: bool = False
    """Whether it is a table's cell with a list in it, so that a new line is a new item."""


def revise(tracker: Tracker, layout: Layout, text: str, describe: Describe) -> None:
    """Change the file that `layout` shows. After a Problem it is half changed, and must not be saved."""
    texts = _as_lines(_unlisted(text, layout.text), layout)
    steps, was = list(pairing.steps(layout.lines, texts)), "\n".join(map(_without_tags, layout.lines))
    if outdated := [mark for each in _rewordings(steps) for mark in rewording.second_thoughts(tracker, *each[:2])]:
        for mark in outdated:
            tracking.undo(mark)
        layout = Layout(layout.file)
        steps = list(pairing.steps(layout.lines, texts))
    wanted = _add(tracker, layout, steps)  # first, while the lines that they are to look like are as they were
    for stretch, new, parts, has_items in _rewordings(steps):
        split = rewording.reword(tracker, stretch, new, splits_at_lines=has_items)
        wanted.update(zip([*([] if has_items else split), stretch.paragraphs[-1]], parts, strict=True))
    for line in (step.old[0] for step in steps if not step.new):
        _delete(tracker, line)

    def describe_anew(tag: str, sentence: str, so_far: str) -> str:
        return describe(tag, sentence, so_far if so_far and sentence in was else "")

    _retag(tracker, Layout(layout.file), wanted, describe_anew)
    tracker.finish()


def _unlisted(text: str, old: str) -> str:
    """The text without a list of references by id, as comments give those. One that the file had before stays."""
    own = {line for found in plain.LIST.finditer(old) for line in found["lines"].split("\n") if line}
    lists = (found["lines"].strip() for found in plain.LIST.finditer(text))
    return plain.unlisted(text, [each for each in lists if own.intersection(each.split("\n"))])


def _as_lines(text: str, layout: Layout) -> list[str]:
    """The lines that have text, without any character that a model gave and a Word file should not hold."""
    foreign = {char for char in set(text) - set(layout.text) if not storable(char)}
    text = text.translate(dict.fromkeys(map(ord, foreign)) | dict.fromkeys(map(ord, "\u2028\u2029"), " "))
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _add(tracker: Tracker, layout: Layout, steps: list[Step]) -> Wanted:
    body = [line for line in layout.lines if line.kind != "aside"]
    wanted, gaps, passed = Wanted(), dict[int, Gap](), 0
    for step in steps:
        passed += sum(line.kind != "aside" for line in step.old)
        if not step.old:
            before, after = body[passed - 1] if passed else None, body[passed] if passed < len(body) else None
            wanted.update(gaps.setdefault(passed, Gap(tracker, layout, before, after)).add(step.new[0]))
    return wanted


def _rewordings(steps: list[Step]) -> Iterator[_Rewording]:
    for step in (each for each in steps if each.old and each.new and each.new != [line.text for line in each.old]):
        first = step.old[0]
        texts = [pairing.cells_of(text, first) or [] for text in step.new]
        if first.kind != "row":
            stretch = _joined([line.cells[0].stretch for line in step.old])
            yield _rewording(stretch, [tags.parsed(text, stretch.text) for (text,) in texts])
            continue
        for cell, text in zip(first.cells, texts[0], strict=True):
            if not cell.stretch.paragraphs:
                additions.refuse_covered([text])
            elif cell.written() != text.strip():
                wanted = tags.parsed(cell.without_labels(text), cell.text, in_table=True)
                yield _rewording(cell.stretch, [wanted])._replace(has_items=bool(cell.items))


def _joined(stretches: list[Stretch]) -> Stretch:
    """Paragraphs as one stretch, in which no new text matches the breaks between them."""
    joined = Stretch()
    for each in stretches:
        joined.pieces += [Piece("\r", joined.paragraphs[-1:], "paragraph")] if joined.paragraphs else []
        at = len(joined.text)
        joined.marks += [(mark, at + start, at + end) for mark, start, end in each.marks]
        joined.pieces += each.pieces
        joined.paragraphs += each.paragraphs
    return joined


def _rewording(stretch: Stretch, parts: list[Tagged]) -> _Rewording:
    old = stretch.text
    lead, trail = old[: len(old) - len(old.lstrip())], old.lstrip()[len(old.strip()) :]
    return _Rewording(stretch, lead + PARAGRAPH.join(each.text for each in parts) + trail, parts)


def _delete(tracker: Tracker, line: Line) -> None:
    """A footnote goes with its marker, and a header stays."""
    if line.kind == "aside":
        return
    for _, comment in (each for cell in line.cells for each in cell.tagged):
        _untag(tracker, comment)
    if line.row is not None:
        tracker.delete_row(line.row, [cell.stretch for cell in line.cells])
    else:
        tracker.delete_paragraph(line.cells[0].stretch)


def _retag(tracker: Tracker, layout: Layout, wanted: Wanted, describe: Describe) -> None:
    """Check that each changed stretch now reads as it should, and bring the comments for tags up to date."""
    cells = {paragraph: cell for cell in layout.cells for paragraph in cell.stretch.paragraphs}
    changed = {cells[paragraph]: each.tags for paragraph, each in wanted.items() if paragraph in cells}
    for paragraph, each in wanted.items():
        if each.text != (cells[paragraph].text if paragraph in cells else ""):
            raise Problem(
                f"Nothing was written, as Word could not track the change to “{one_line(each.text, 80)}”. "
                "Change fewer words at a time."
            )
    for cell in changed:
        if any(each.kind == "fixed" and tracker.has_inserted(each) for each in cell.stretch.pieces):
            raise tracking.cannot_add(cell.text)
    shown = {comment for cell in layout.cells for _, comment in cell.tagged}
    for comment in layout.threads.values():
        if comment not in shown and tags.name_of(comment):  # its text has gone
            _untag(tracker, comment)
    for line in layout.lines:
        for cell in line.cells:
            _tag(tracker, layout, line, cell, changed.get(cell, [tag for tag, _ in cell.tagged]), describe)


def _tag(tracker: Tracker, layout: Layout, line: Line, cell: Cell, wanted: list[Tag], describe: Describe) -> None:
    have = dict(cell.tagged)
    for tag, comment in cell.tagged:
        if tag not in wanted or have[tag] is not comment:
            _untag(tracker, comment)
    for tag in dict.fromkeys(wanted):
        own = [each for each in sentences.split(cell.text) if each.start < tag.at][-1:]
        start, sentence = (own[0].start, own[0].text) if own else (0, cell.text)
        known, opening = have.get(tag), tags.opening(tag.name)
        so_far = known.text.partition("\n")[0].removeprefix(opening) if known else ""
        words = describe(tag.name, _without_tags(line) if line.kind == "row" else sentence, so_far)
        text = storable(opening + " ".join(words.split()))
        if known:
            if words != so_far and text != opening + so_far and not known.replies:
                comments.reword(known, text)
        elif comments.can_be_on(cell.stretch):
            comments.add(tracker, cell.stretch, (cell.lead + start, cell.lead + tag.at), text, tags.initials(tag.name))
        elif host := layout.host_for(line):
            part = line.label.removesuffix(": ").lower() if line.kind == "aside" else "text box"
            text += tags.pointer(cell.text[start : tag.at], part)
            comments.add(tracker, host.stretch, (host.lead, host.lead + len(host.text)), text, tags.initials(tag.name))


def _without_tags(line: Line) -> str:
    if line.kind != "row":
        return line.cells[0].text
    return f"| {' | '.join(tags.written(each.text, [], in_table=True) for each in line.cells)} |"


def _untag(tracker: Tracker, comment: Comment) -> None:
    """One that someone has replied to stays, as an ordinary comment."""
    if comment.replies:
        comment.element.set(f"{W}initials", "")
    else:
        comments.delete(tracker.file, comment)
