"""Ending a run: marking claims, adding references, recounting charts, noting shortfalls, and `run_finished`."""

from contextlib import suppress

from teamroom.agents.assignments import corrections, feedback
from teamroom.agents.assignments.answer import job_for
from teamroom.agents.claims import caveats, check, reports, texts
from teamroom.agents.claims.texts import Text
from teamroom.agents.deliverables import coverage, file
from teamroom.agents.extraction import table_run
from teamroom.agents.planning import plans
from teamroom.agents.run import editions
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run
from teamroom.agents.run.state.log import Work
from teamroom.agents.tools.builtin.charts import count_file
from teamroom.workspace.citations import checking
from teamroom.workspace.citations.marking import Finding
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import events as ev
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import listed, one_line

LISTED = 5
NO_EVIDENCE = "No source was found, so none of this rests on one."
MAX_CHECKS = 3
"""How often the claims are checked, if files keep changing meanwhile."""


async def conclude(job: Job) -> Halt:
    """The status and answer of a run whose goal has a result."""
    run, result = job.run, job.log.result
    assert result
    *files, (answer, findings) = await _checked(job)
    in_files = {str(text.name): _save(run, text, found) for text, found in files}
    reports.discredit(run)
    await _recount_charts(job)
    text, in_answer = answer.draft.marked(findings, is_answer=True) if answer.draft else (result.text, [])
    if in_answer:
        run.emit(ev.Citations(file_name=None, claims=in_answer))
    else:
        text = result.text
    counts = reports.tally([in_answer, *(own for name, own in in_files.items() if name in job.log.work.files)])
    skipped = [each.why_skipped for each in (*(text for text, _ in files), answer) if each.why_skipped]
    for why in skipped:
        run.warn(why)
    has_doubts = bool(counts["flagged"] or counts["unchecked"])
    absent = file.absent_inputs(job)
    every = [*in_answer, *(claim for own in in_files.values() for claim in own)]
    notes = caveats.for_answer(run, text, every, job.log.work.charts) + await _notes(job, text, in_answer)
    notes += [line for name, own in in_files.items() for line in reports.failures(name, own, strict=run.options.strict)]
    notes += [*feedback.unanswered(job), *feedback.unreplied(job), *absent, *skipped]
    notes += [reports.closing_line(counts)] if has_doubts else []
    grids = [Grid.load(run.services.journal, name) for name in run.state.tables if name in job.log.work.files]
    tables = [table_run.account(run, grid) for grid in grids]
    notes += [line for lines, _ in tables for line in lines]
    is_unproven = counts["flagged"] or (run.options.strict and (has_doubts or skipped))
    status: ev.Status = (
        "done"
        if result.ok and not (absent or is_unproven) and all(is_sound for _, is_sound in tables)
        else "incomplete"
    )
    return Halt(status, _with_notes(text, notes) if notes or in_answer else text, reports.closing_line(counts))


def _with_notes(answer: str, notes: list[str]) -> str:
    """The answer, and a line for each note. A note that follows a list is set apart, or Markdown would join it on."""
    lines = answer.rstrip().split("\n")
    for note in notes:
        lines += ["", note] if lines[-1].startswith("- ") and not note.startswith("- ") else [note]
    return "\n".join(lines)


async def _checked(job: Job) -> list[tuple[Text, list[Finding]]]:
    """The findings on the run's files, on earlier ones whose sources have changed, and last on the answer."""
    run = job.run
    await editions.withdraw_outdated(run)
    if (job.log.work.files or job.log.work.charts) and run.state.sources:
        await run.sources.take_inventory()
    names = list(dict.fromkeys([*job.log.work.files, *await _outdated_files(run)]))
    for _ in range(MAX_CHECKS):
        before = _hashes(run, names)
        own = [*[await texts.of_file(run, name) for name in names], _answer(job)]
        found = await check.check(job, own)
        for text, findings in zip(own, found, strict=True):
            await reports.mark_ahead(run, text, findings)
        if not (changed := {name for name, hash in _hashes(run, names).items() if hash != before[name]}):
            break
    for text in own:
        if text.name in changed:  # marking it would undo the latest edit
            text.draft = None
    return list(zip(own, found, strict=True))


def _hashes(run: Run, names: list[str]) -> dict[str, str]:
    found = dict.fromkeys(names, "")
    for name in names:
        with suppress(Problem):
            found[name] = digest(run.files.peek(name))
    return found


def _answer(job: Job) -> Text:
    """The run's answer. One that falls short is partly code's account of why, which is no claim."""
    assert job.log.result
    text = corrections.answer_text(job, job.log.result.text)
    if job.log.result.typed:
        text.statements = [each for each in text.statements if each.cited]
    elif text.statements and not job.log.result.ok:
        replies = [each.text for each in job.run.services.journal.history(job.run.id) if isinstance(each, ev.Replied)]
        said = checking.words_of("\n".join(replies))
        text.statements = [
            each for each in text.statements if not each.can_be_marked or checking.words_of(each.sentence.text) in said
        ]
    return text


async def _outdated_files(run: Run) -> list[str]:
    """The files whose claims rest on an earlier edition of one of this run's sources."""
    changed = (each for each in run.state.sources.values() if each.withdrawn == "changed")
    origins = {each.id: run.editions.origin_now(each.origin) for each in changed}
    latest = evidence.latest_reports(run.services.journal) if origins else {}
    rest_on = {name: {origins.get(claim.source or "") for claim in each.claims} for name, each in latest.items()}
    if not any(some - {None} for some in rest_on.values()):
        return []
    await run.sources.refresh()
    at_hand = {doc.origin for doc in (await run.sources.read_all()).files.values()}
    return [name for name, some in rest_on.items() if some & at_hand]


def _save(run: Run, text: Text, findings: list[Finding]) -> list[ev.Claim]:
    """Save a file with its citations, marks and references, journal its report, and return its claims."""
    name = str(text.name)
    marked, found = text.draft.marked(findings) if text.draft else (None, [c for each in findings for c in each.claims])
    if found or (text.origin and name in evidence.latest_reports(run.services.journal)):
        reports.save(run, text, marked, found)
    return found


async def _notes(job: Job, answer: str, found: list[ev.Claim]) -> list[str]:
    """Notes on how much was read, and on what was searched for or could not be read if nothing came of it."""
    run, made = job.run, job.log.work
    notes = [each for each in await coverage.notes(job) if each not in answer]
    has_a_source = any(claim.source and not claim.is_flagged for claim in found)
    only_answers = job.contract.needs == "search" and not (made.files or made.charts or job.contract.creative)
    is_ok = bool(job.log.result and job.log.result.ok)
    found_nothing_to_cite = not run.state.retrievals or (only_answers and not has_a_source)
    if is_ok and run.state.queries and found_nothing_to_cite:
        notes.append(_searched(run))
    for note in notes:
        run.emit(ev.Notice(level="info", text=note))
    if not (made.files or has_a_source):  # it may say that nothing was found
        notes += [each for each in list(run.state.unread)[:LISTED] if not any(each in note for note in notes)]
    return notes


def _searched(run: Run) -> str:
    """What was searched for, and what came nearest, for an answer that rests on no source."""
    queries = listed([f"“{one_line(query, 80)}”" for query in run.state.queries], LISTED)
    if not run.state.retrievals:
        return f"Searched for {queries}. {NO_EVIDENCE}"
    nearest = run.state.sources[run.state.retrievals[0][0]]
    return f"Searched for {queries}. The answer cites no source; the nearest is {one_line(nearest.location)}."


async def _recount_charts(job: Job) -> None:
    """Redraw each chart of a file's counts that is no longer true, as the file changed afterwards."""
    for chart in {chart.title: chart for chart in job.log.work.charts}.values():
        if chart.file_name and chart.unit:
            name = job.run.sources.names.of_workspace(chart.file_name)
            with suppress(Problem):
                if (fresh := await count_file(job.run.sources, name, chart.unit, chart.top)).data != chart.data:
                    job.emit(fresh)


def finish(run: Run, halt: Halt) -> None:
    """Journal `run_finished`. Every run ends here, whatever its status."""
    top = run.state.logs.get(None)
    files = [name for name in (top.work.files if top else ()) if run.folder.has(name)]
    text = halt.text if halt.status in ("done", "incomplete") else "\n".join([halt.text, *_progress(run, files)])
    for question in run.state.mail.questions:
        leave_unanswered(run, question, halt)
    with run.services.journal.transaction():
        for step, log in run.state.logs.items():
            if log.state == "running":
                run.emit(ev.Node(path=log.path, step=step, state="waiting", round=log.round, answers=log.answers))
        seconds, made = round(run.activity.seconds, 3), _made(top.work if top else Work(), files)
        made = f"{made} {halt.tally}".strip()
        run.emit(ev.RunFinished(status=halt.status, answer=text, files=files, seconds=seconds, made=made))


def leave_unanswered(run: Run, question: ev.Message, halt: Halt) -> None:
    """Tell the person why their question gets no answer."""
    job, text = job_for(run, question), f"{question.to} could not answer. {halt.text}"
    job.begin()
    job.end(False, text)


def _made(work: Work, files: list[str]) -> str:
    removed = [name for name, change in work.files.items() if not change.hash]
    charts = list(dict.fromkeys(f"“{one_line(chart.title, 80)}”" for chart in work.charts))
    parts = [f"Files written: {listed(files)}." if files else "No files written."]
    parts += [f"Removed: {listed(removed)}."] if removed else []
    return " ".join([*parts, f"Charts drawn: {listed(charts)}." if charts else "No charts drawn."])


def _progress(run: Run, files: list[str]) -> list[str]:
    """What is done and what is left."""
    top = run.state.logs.get(None)
    steps = top.plan.steps if top and not top.talk else []
    done = [one_line(step.task, 80) for step in steps if step.state == "done"]
    if top and top.talk:
        left = []
    elif top and steps:
        left = [one_line(step.task, 80) for step in plans.unmet(run.state, top)] or ["the final answer"]
    else:
        left = [one_line(run.goal, 80)]
    parts = {"Done": done, "Left": left, "Files": files}
    return [f"{title}: {'; '.join(items)}" for title, items in parts.items() if items]
