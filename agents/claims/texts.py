"""Which of a run's texts have their claims checked, and the statements in each."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from pygments.lexers import find_lexer_class_for_filename

from teamroom.agents.claims import given, scope, word_texts
from teamroom.agents.run.run import Run
from teamroom.workspace import documents
from teamroom.workspace.citations import marking, sentences, statements
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.citations.statements import Citable, Statement
from teamroom.workspace.errors import Problem
from teamroom.workspace.review import editable
from teamroom.workspace.text.wording import shorten, size_text

PAGES = (".html", ".htm", ".xhtml")
MARKED_UP = (".tex", ".typ", ".rst", ".org", ".eml")
DATA = (*documents.PLAIN, ".yaml", ".yml", ".toml", ".xml", ".srt", ".txt")
"""These three are the other kinds of text that are no code, though Pygments may highlight them."""
LONGEST = 500_000
"""The most bytes in a file, or characters in an answer, whose claims a run checks."""


@dataclass
class Text:
    """A file or an answer, with those of its statements that are to be checked."""

    name: str | None
    """None for an answer."""
    statements: list[Statement] = field(default_factory=list)
    draft: marking.Draft | None = None
    """Set where citations and marks can be written into it."""
    unchanged: Collection[str] = ()
    """The sentences that it had before the run."""
    origin: str = ""
    """The file's real path. It is no evidence for itself."""
    why_skipped: str = ""
    """Why its claims are not checked, if they should have been."""
    marked_content: bytes | None = None
    """A Word file with the comments for its findings, if that has been worked out ahead."""


def of_answer(run: Run, answer: str, *, asked: str = "", only_cited: bool = False) -> Text:
    """`asked` is the person's request that it answers, without which a bare "1871" says nothing."""
    is_checked = scope.checks_uncited(run) and not only_cited
    if len(answer) > LONGEST:
        return Text(None, why_skipped=_too_long("the answer") if is_checked else "")
    if not (is_checked or _may_cite(answer)):
        return Text(None)
    opening = f"The person asked: {asked}" if asked else ""
    draft, is_wanted = marking.Draft(answer, run.state.sources), scope.uncited_filter(run)
    found = statements.in_prose(draft.text, given.citable(run), opening)
    return Text(None, [each for each in found if each.cites or (is_checked and is_wanted(each))], draft)


def request_of(run: Run) -> str:
    """The run's goal and steers, after the goal that it follows up."""
    said = [*(each.started.goal for each in run.earlier[-1:]), run.goal, *(s.text for s in run.state.steers.values())]
    return " ".join(shorten(each, statements.CONTEXT) for each in said)


async def of_file(run: Run, name: str) -> Text:
    """The statements that agents wrote in a file, and any of the person's that cite a source."""
    if not (content := _checked_content(run, name)):
        return Text(name)
    is_checked = scope.checks_uncited(run) and not _is_outline(run, name)
    word = await editable.word_contents_soon(content, name)
    if why := _why_skipped(run, name, word.text.encode() if word else content):
        return Text(name, why_skipped=why if is_checked or (not word and b"[S" in content) else "")
    try:
        text = editable.decode(content, name)
    except Problem:
        return Text(name)
    given.adopt_cited(run, name, text)
    reports = given.reports_on(run, name)
    if not (is_checked or reports or _may_cite(text)):
        return Text(name)
    claims, before = [claim for report in reports for claim in report.claims], given.before_the_run(run, name)
    draft = None
    if marking.can_mark(name):
        draft = marking.Draft(text, run.state.sources, before, {claim.text for claim in claims if claim.is_flagged})
        text, before = draft.text, Unmarked(before).text
    found = await _statements(run, name, text, given.citable(run))
    unchanged = {each.sentence.text for each in await _statements(run, name, before, Citable({}))}
    unchanged |= await word_texts.only_renumbered(run, name, content) if word else set()
    reported = {claim.text for claim in claims}
    theirs = unchanged - reported if reports or given.was_personal(run, name) else set()  # or found to be no claims
    is_wanted = scope.uncited_filter(run, name)
    kept = []
    for each in found:
        if each.sentence.text in theirs:
            cited = tuple(id for id in each.cited if not (draft and id in draft.foreign_ids))
            if cited and not word:  # in a Word file, such an id is from another workspace
                kept.append(replace(each, cited=cited, unknown=()))
        elif each.cites or each.sentence.text in reported or (is_checked and is_wanted(each)):
            kept.append(each)
    kept += filter(is_wanted, word_texts.replies(run, name)) if word and is_checked else ()
    return Text(name, kept, draft, unchanged, run.sources.origin(name))


def _checked_content(run: Run, name: str) -> bytes | None:
    """What the file holds, unless it is code or standing instructions, or was only moved."""
    change, suffix = run.state.files.get(name), PurePath(name).suffix.lower()
    is_only_moved = change and change.moved_from and given.first_name(run, name) not in run.state.written_by
    if is_only_moved and name not in run.state.written_by:
        return None
    is_a_grid = name in run.state.tables and run.state.written_by.get(name) == "fill_table"  # its cells have verdicts
    is_a_result = run.state.written_by.get(name) == "query_table"  # code worked it out, and its notes go to the answer
    if run.instructions.guards(name) or not editable.can_be_edited(name) or is_a_grid or is_a_result:
        return None
    is_text = marking.can_mark(name) or suffix in (*PAGES, *MARKED_UP, *DATA)
    with suppress(Problem):
        if is_text or not find_lexer_class_for_filename(name):
            return run.files.observe(name, run.emit)  # so that the person's latest edit is known to be theirs
    return None


def _why_skipped(run: Run, name: str, content: bytes) -> str:
    if run.state.written_by.get(name) == "run_python" and name.lower().endswith(documents.PLAIN):
        return f"{name} was worked out by a program, so its rows were not checked."
    return _too_long(name) if len(content) > LONGEST else ""


def _too_long(name: str) -> str:
    return f"The claims in {name} were not checked, as it has over {size_text(LONGEST)}."


async def _statements(run: Run, name: str, text: str, citable: Citable) -> list[Statement]:
    """The sentences of prose or of a page, the rows of a table, or else a file's records or lines."""
    suffix = PurePath(name).suffix.lower()
    if editable.is_word(name):
        return word_texts.statements_in(text, citable)
    if marking.can_mark(name):
        return statements.in_prose(text, citable, is_markdown=suffix in documents.MARKDOWN)
    if text.strip() and suffix in (*PAGES, *documents.PLAIN):
        with suppress(Problem):  # a broken file is then checked line by line
            read = (await run.sources.parse(name, text.encode("utf-8", "replace"))).text
            if suffix in PAGES:
                return [replace(each, can_be_marked=False) for each in statements.in_prose(read, citable)]
            records = read.split("\n" if suffix in documents.DELIMITED else "\n\n")
            return statements.in_rows([record.replace("\n", "; ") for record in records], citable)
    found = statements.in_prose(
        text if suffix in MARKED_UP else "\n\n".join(map(str.strip, text.splitlines())), citable
    )
    return [replace(each, can_be_marked=False, cited_later=()) for each in found]


def _is_outline(run: Run, name: str) -> bool:
    """Whether the file is an outline that a step made for a later one to write from."""
    steps = [step for log in run.state.logs.values() for step in log.plan.steps]
    inputs = {id for step in steps for id in step.after}
    return any(step.deliverable == "outline" and step.file_name == name and step.id in inputs for step in steps)


def _may_cite(text: str) -> bool:
    return bool(sentences.ids_in(text)) or "://" in text or "[^" in text
