"""Making the calls again that gave a result or a chart. They go through the tools, so they are journaled as any are."""

import asyncio
from typing import Any

from msgspec.structs import replace

from teamroom.agents.models.messages import Reply
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of, journal_reply
from teamroom.agents.tools import filled_tables, passages
from teamroom.agents.tools.builtin import grids
from teamroom.workspace.documents.tables.results import Input
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.status import passages as fates
from teamroom.workspace.status import results
from teamroom.workspace.status.folders import Folders
from teamroom.workspace.status.records import Call, Records
from teamroom.workspace.status.results import Chart, Result
from teamroom.workspace.text.wording import one_line

BUDGET = 40_000
"""Tokens of a result. It is no less than the model had that first asked for it."""


class Failed(Problem):
    """A call could not be made again."""

    @property
    def why(self) -> str:
        return one_line(str(self))


class Gone(Failed):
    """What a call read is no longer there."""


class Computer:
    def __init__(self, job: Job, records: Records) -> None:
        self._job, self._records = job, records
        self._results: dict[tuple[str, str, str], ev.Source | Failed] = {}

    async def save_again(self, result: Result) -> list[str]:
        """Run a saved query again, and return what went wrong, if anything."""
        if result.is_edited or not (result.is_stale or result.is_misplaced):
            return []
        files = self._job.run.files
        self._job.log.calls.see({result.name: files.versions.of(result.name)[-1].hash})
        try:
            arguments = await self._renamed(result.call, result.inputs, result.folders)
            if (await self._call("query_table", arguments)).outcome is ev.Outcome.EMPTY:
                raise Problem("Its query now gives no rows.")
        except StorageError:
            raise
        except Problem as problem:
            return [f"{result.name} could not be worked out again. {one_line(str(problem))}"]
        return []

    async def redraw(self, item: Chart) -> list[str]:
        """Draw a chart again, and return what went wrong, if anything. One whose table is gone is given a note."""
        chart = item.drawing.latest
        if not (item.is_stale or item.is_misplaced):
            return []
        try:
            if item.result:
                if isinstance(result := await self._now(item.result, item.folders), Failed):
                    raise result
                name = result.id
            else:
                name = await self._name_now(item.inputs[0], item.folders)
            if item.call:
                await self._call("chart_table", item.call.arguments | {"file_name": name})
            else:
                await self._call("chart_text", {"file_name": name, "unit": chart.unit, "top": chart.top})
        except Gone as gone:
            note = f"{gone} This is as it was drawn on {chart.time[:10]}."
            self._job.emit(replace(chart, notes=(*chart.notes, note), rests_on=()))
        except StorageError:
            raise
        except Problem as problem:
            return [f"The chart “{one_line(chart.title, 80)}” could not be drawn again. {one_line(str(problem))}"]
        return []

    async def current(self, old: ev.Source, folders: Folders) -> ev.Source | Failed:
        """A result as it is now. One that says what it did keeps its id."""
        new = await self._now(old, folders)
        if isinstance(new, Failed) or new.id == old.id or not self._says_the_same(old, new):
            return new
        known = self._job.state.sources.get(old.id)
        return known if known and known.key == new.key else self._job.emit(fates.renewed(old, new))

    async def _now(self, old: ev.Source, folders: Folders) -> ev.Source | Failed:
        if old.key not in self._results:
            try:
                self._results[old.key] = await (self._queried if old.query else self._whole_table)(old, folders)
            except StorageError:
                raise
            except Problem as problem:
                self._results[old.key] = problem if isinstance(problem, Failed) else Failed(str(problem))
        return self._results[old.key]

    async def _queried(self, old: ev.Source, folders: Folders) -> ev.Source:
        if not (call := self._records.query_of(old)):
            raise Problem("The call that gave this result is not in the journal.")
        arguments = await self._renamed(call, results.files_of(old), folders)
        finished = await self._call("query_table", arguments | {"save_as": None})
        if finished.outcome is ev.Outcome.EMPTY:
            raise Gone(f"The query on {old.title} now gives no rows.")
        if not finished.sources:
            raise Problem(f"Agents have rewritten {old.title}, so it is no source.")
        return self._job.state.sources[finished.sources[0]]

    async def _whole_table(self, old: ev.Source, folders: Folders) -> ev.Source:
        context = tool_calls.context_of(self._job)
        name, content = context.sources.find(await self._name_now(results.files_of(old)[0], folders))
        if not (grid := filled_tables.grid_in(context, Input("data", name, content, None))):
            raise Problem(f"{name} is no longer a filled table.")
        return passages.store(context, grids.as_source(grid, context.sources.origin(name), digest(content)))

    async def _renamed(self, call: Call, inputs: list[ev.Joined], folders: Folders) -> dict[str, Any]:
        """A query's arguments, with each of its files under the name that it has now."""
        now = {each.origin: await self._name_now(each, folders) for each in inputs}

        def renamed(table: dict[str, Any]) -> dict[str, Any]:
            ending = f"/{str(table.get('file_name')).strip().removeprefix('./')}".casefold()
            fitting = [name for origin, name in now.items() if origin.casefold().endswith(ending)]
            return table | {"file_name": fitting[0]} if fitting else table

        joined = [renamed(each) for each in call.arguments.get("tables") or []]
        return renamed(call.arguments) | ({"tables": joined} if joined else {})

    async def _name_now(self, file: ev.Joined, folders: Folders) -> str:
        change = await asyncio.to_thread(folders.change_of, file.origin, file.edition)
        if change and not change.file:
            raise (Gone if change.kind == "gone" else Problem)(f"{change.name} is {change.kind}.")
        origin = change.file.origin if change and change.file else self._records.editions.origin_now(file.origin)
        store, root = self._job.run.sources, f"{self._job.run.folder.root}/"
        if origin.startswith(root):
            return origin.removeprefix(root)
        if origin not in folders.files or folders.files[origin].name not in store.given:
            raise Problem(f"{origin} is not among the sources.")
        return folders.files[origin].name

    async def _call(self, tool: str, arguments: dict[str, Any]) -> ev.ToolFinished:
        job = self._job
        job.log.calls.tried.clear()  # after a resume, the same call is no repeat
        journal_reply(job, Reply(calls=[call_of(tool, **{k: v for k, v in arguments.items() if v is not None})]))
        assert job.chat.reply
        (call,) = job.chat.reply.calls
        await tool_calls.run(job, [call], [tool], BUDGET)
        if not (finished := job.log.calls.results[call.id]).ok:
            raise Problem(finished.result)
        return finished

    def _says_the_same(self, old: ev.Source, new: ev.Source) -> bool:
        """Whether two results differ in no more than the names of documents that have been renamed."""
        if (old.text, old.notes) == (new.text, new.notes):
            return True
        text, names = "\n".join([old.text, *old.notes]), self._records.renamed_since(old.seq)
        for former, now in names.items():
            text = text.replace(former, now)
        return bool(names) and sorted(text.split("\n")) == sorted([*new.text.split("\n"), *new.notes])
