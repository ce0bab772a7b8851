"""Whether a run's statements are judged though they cite nothing."""

from collections.abc import Callable

from teamroom.agents.claims import given
from teamroom.agents.run import attachments, editions
from teamroom.agents.run.run import Run
from teamroom.agents.tools.records import OUTSIDE_READS
from teamroom.workspace.citations import figures, quotes, sentences
from teamroom.workspace.citations.statements import Statement
from teamroom.workspace.text import counting


def checks_uncited(run: Run) -> bool:
    """Whether the run was given sources or has read any, and is not verse or fiction."""
    return (uses_own_files(run) or bool(_origins_read(run))) and not run.contract.creative


def uses_own_files(run: Run) -> bool:
    """Whether the person's files are among the run's sources. Work on the web alone shows the judge none of them."""
    if run.options.sources or any("://" not in origin for origin in _origins_read(run)):
        return True
    top = run.state.logs.get(None)
    has_run_code = any(each.tool == "run_python" for each in run.state.told)
    return bool((has_run_code or (top and top.work.attempted & OUTSIDE_READS)) and run.sources.own)


def uncited_filter(run: Run, file_name: str | None = None) -> Callable[[Statement], bool]:
    """Which uncited statements of a file, or of the answer, such a run has judged.

    All are, with three exceptions, which hold where the request needs no look-up. A sentence that the person dictated
    for a file is their own. So is one of theirs that was changed only with words of the request: the old wording, which
    it replaces, would count against it. And a file that is only being edited is no source for what is added, as with an
    item on a list, so only a figure that is neither in it nor in the request needs one.
    """
    contract = run.contract
    if contract.needs != "nothing":
        return lambda _: True
    is_an_edit = any(each.action == "edit" for each in contract.files) and not run.options.sources
    if is_an_edit and _origins_read(run) <= editions.changed_by_agents(run):
        earlier = [given.own_words(run, name) for name in run.state.written_by]
        known = "\n".join([*(each.text for each in given.passages(run)), *earlier])
        return lambda statement: bool(figures.lacking(statement.claim, known))
    dictated = given.dictated(run) if file_name else set()
    theirs = sentences.split(given.own_words(run, file_name)) if file_name else []
    return lambda statement: (
        not (
            tuple(counting.words(statement.sentence.words)) in dictated
            or _is_changed_as_told(run, statement.sentence.words, [each.words for each in theirs])
        )
    )


def _is_changed_as_told(run: Run, new: str, theirs: list[str]) -> bool:
    """Whether a sentence is the nearest of the person's own, with some words of theirs put in and no others."""
    old = max(theirs, key=lambda each: quotes.overlap(new, each), default="")
    put_in = set(counting.words(new)) - set(counting.words(old))
    is_typed = put_in <= set(counting.words("\n".join(given.said(run))))
    return bool(quotes.overlap(new, old) and put_in and is_typed)


def _origins_read(run: Run) -> set[str]:
    """The origins of what agents were shown, in this run or in those that it follows up."""
    state, followed = run.state, {each.id for each in run.earlier}
    origins = {state.sources[id].origin for found in state.retrievals for id in found}
    earlier = (each for each in state.sources.values() if each.run in followed or each.withdrawn or each.formerly)
    origins |= {each.origin for each in earlier if followed}
    said = [run.goal, *(steer.text for steer in state.steers.values())]
    return origins | {run.sources.origin(name) for text in said for name in attachments.names(run, text)}
