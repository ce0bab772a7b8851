"""What the journal shows of earlier tool calls. The run folds its events into these, and tools only read them."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import NamedTuple

from teamroom.workspace.journal import events as ev

SEARCHES = ("search_sources", "web_search", "wikipedia", "arxiv")
TEAMWORK = ("send_message", "read_finding", "add_teammate")
"""What these return is a colleague's word, and never evidence."""
CITING = ("search_sources", "read_source")
"""What an outside agent has unlisted. It has the files anyway, and these give it their passages with ids."""
OUTSIDE_READS = frozenset(ev.OUTSIDE + kind for kind in ("read", "search", "execute"))
"""An outside agent's own calls that may have shown it the person's files."""
REMEMBERED = 100
"""A repeat of a read or a write is noticed for at least this many later ones."""


class Told(NamedTuple):
    tool: str
    text: str


@dataclass
class RunRecord:
    """What tools need to know of the whole run."""

    run: str = ""
    goal: str = ""
    inherits: ev.Names = ()
    """Earlier runs whose source ids are still in use."""
    beside: set[str] = field(default_factory=set)
    """The other runs that have been live together with this one."""
    ids_taken: int = 0
    """The highest number in a source id that is another run's, and might meet this run's ids in a file."""
    sources: dict[str, ev.Source] = field(default_factory=dict)
    source_ids: dict[tuple[str, str, str], str] = field(default_factory=dict)
    """The id of each source, by its key."""
    retrievals: list[list[str]] = field(default_factory=list)
    """The source ids that each tool call returned, for the calls that had any."""
    searches: dict[str, str] = field(default_factory=dict)
    """The query of each search that the person has not refused, by its call."""
    told: list[Told] = field(default_factory=list)
    """What tools have returned that is not a source."""
    files: dict[str, ev.FileChanged] = field(default_factory=dict)
    """The latest change to each file, by anyone."""
    asks: dict[str, ev.Ask] = field(default_factory=dict)

    @property
    def queries(self) -> list[str]:
        """What has been searched for, in order."""
        return list(dict.fromkeys(self.searches.values()))


@dataclass
class CallRecord:
    """What tools need to know of one job's calls."""

    first_seq: int = 0
    began: float = 0
    """When the job began, as a time. `first_seq` is the same moment as a seq."""
    called: set[str] = field(default_factory=set)
    queries: dict[str, str] = field(default_factory=dict)
    results: dict[str, ev.ToolFinished] = field(default_factory=dict)
    writes: dict[str, ev.FileChanged] = field(default_factory=dict)
    """The file change that each call made. This and the three above cover only the latest reply's calls."""
    begun: set[str] = field(default_factory=set)
    """Every call that has started outside code, whatever its reply."""
    own_under_way: set[str] = field(default_factory=set)
    """An outside agent's unfinished calls to its own tools, which belong to no reply."""
    acted: int = 0
    """The seq of the job's latest tool result."""
    seen: dict[str, str] = field(default_factory=dict)
    """The hash of each file as this job last knew it."""
    noticed: dict[str, str] = field(default_factory=dict)
    """The hash of each file whose change the job has been told of."""
    tried: dict[tuple[str, str], ev.ToolFinished] = field(default_factory=dict)
    """The result of each earlier call, by its `signature`."""
    told: set[str] = field(default_factory=set)
    """The texts of the results that the job has had."""
    query: str = ""
    """The query of the job's latest search."""
    searched: set[int] = field(default_factory=set)
    """The seq of each reply that made a search."""
    given: set[str] = field(default_factory=set)
    """The ids of the sources that the job has been shown."""

    def forget_old(self) -> None:
        """Drop the results of old reads and writes, so that a long job's memory does not grow with them."""
        if len(self.tried) > 2 * REMEMBERED:
            for key in [key for key, result in self.tried.items() if result.saw][:-REMEMBERED]:
                self.told.discard(self.tried.pop(key).result)

    def see(self, files: dict[str, str]) -> None:
        """Note the hashes of files that the job has just read or written."""
        for name, hash in files.items():
            self.seen.pop(name, None)  # the latest go last
            self.seen[name] = hash


def signature(call: ev.Call) -> tuple[str, str]:
    """A key that is equal for calls that mean the same. Many are kept, so `content` is only hashed."""
    try:
        text = json.dumps(json.loads(call.arguments, object_hook=_without_content), sort_keys=True)
    except (ValueError, RecursionError):
        text = call.arguments
    return call.name, text


def _without_content(fields: dict[str, object]) -> dict[str, object]:
    if isinstance(content := fields.get("content"), str):
        fields["content"] = hashlib.sha256(content.encode(errors="surrogatepass")).hexdigest()[:24]
    return fields
