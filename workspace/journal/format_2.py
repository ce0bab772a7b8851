"""Rewriting the private events and fields of format 1 as format 2 has them.

It works on plain JSON, so that later changes to the event types do not change it. An event of format 2 is left as it
is, as a damaged journal may have lost its format's number.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

Event = dict[str, Any]
TYPES = (
    *("run_started", "profiled", "contract", "node", "plan", "replied", "setback", "ask"),
    *("tool_called", "tool_finished", "file_changed", "citations", "decided"),
)
"""The types of event that are changed, or that a change depends on."""
SAVING = ("write_document", "edit_document", "create_outline", "move_document", "delete_document")
FAILURES = {
    "You have already made exactly this call.": "repeat",
    "The person refused this ": "refused",
    "These look like your own counts of ": "questioned",
}
GO_ON = "Go on with the person's request."


def changed(bodies: Iterable[str | bytes]) -> list[Event]:
    """Those of a journal's events that change, in their new form. Any that cannot be read are left alone."""
    migration = _Migration()
    for body in bodies:
        with suppress(msgspec.MsgspecError, UnicodeError, LookupError, TypeError, AttributeError):
            migration.take(msgspec.json.decode(body))
    return list(migration.changed.values())


@dataclass
class _Run:
    members: dict[str, Any] = field(default_factory=dict)
    plans_in_json: bool = True
    """Whether it is still run by the first release, in which a small model gave its plan as JSON text."""
    fan_outs: set[str] = field(default_factory=set)
    sketches: dict[str | None, Event] = field(default_factory=dict)
    """By step, the reply with such a plan that is still to be adopted or sent back."""
    own_plan: Event | None = None
    """What a lone agent is told in place of the plan that it gave itself."""


class _Migration:
    def __init__(self) -> None:
        self.changed: dict[int, Event] = {}
        self._runs = defaultdict[str, _Run](_Run)
        self._tools: dict[str, str] = {}
        """The tool of each call, by the call's id."""
        self._saved: dict[str, int] = {}
        """The seq of each file's latest version."""
        self._decisions = defaultdict[str, list[bool]](list)
        """For each decision on a file that still stands, whether it saved a version."""

    def take(self, event: Event) -> None:
        run = self._runs[event["run"]]
        match event["type"]:
            case "run_started":
                parent = self._runs[event["parent"]] if event["rewound"] else _Run()
                self._runs[event["run"]] = _Run(event["members"], parent.plans_in_json, set(parent.fan_outs))
            case "profiled" | "contract":
                run.plans_in_json = False
                if event.get("made_by") == "nobody" and "why_unread" not in event:
                    self._keep(event, why_unread="The model did not give a contract.")
            case "node" if event.pop("seated", False):
                self._keep(event, is_turn=True)
            case "setback":
                self._retry(run, event)
            case "replied" if run.plans_in_json and event["as_json"] and not event["calls"] and _plans(run, event):
                run.sketches[event["step"]] = event
                self._brief(event, GO_ON)
            case "plan":
                self._plan(run, event)
            case "tool_called":
                self._tools[event["call"]] = event["name"]
            case "tool_finished" if "outcome" not in event:
                self._keep(event, outcome=_outcome(self._tools.get(event["call"], ""), event["ok"], event["result"]))
            case "citations" if any("why" in claim for claim in event["claims"]):
                self._keep(event, claims=_claims(event["claims"]))
            case "file_changed":
                self._saved[event["file_name"]] = event["seq"]
            case "decided" if "saved" not in event:
                self._decided(event)
        if run.own_plan and (news := _progress(event)):
            run.own_plan["text"] += f"\n{news}"

    def _keep(self, event: Event, **fields: Any) -> Event:
        kept = self.changed[event["seq"]] = event | fields
        return kept

    def _brief(self, reply: Event, text: str) -> Event:
        """Put words from code in a reply's place, so that its JSON can be neither imitated nor taken for an answer."""
        common = {name: reply[name] for name in ("seq", "time", "run", "path", "step")}
        return self._keep({"type": "briefed"} | common, text=text, pinned=True)

    def _retry(self, run: _Run, event: Event) -> None:
        of_claims, of_review = event.pop("of_claims", False), event.pop("of_review", False)
        reason = "flaws" if of_claims else "review" if of_review else "unusable"
        if run.sketches.pop(event["step"], None):  # it asked for JSON again
            event |= {"text": "Your last reply could not be used.", "why": event["text"]}
        self._keep(event, type="retry_prompt", reason=reason)

    def _plan(self, run: _Run, plan: Event) -> None:
        run.fan_outs |= {step["id"] for step in plan["steps"] if step["spread"]}
        if plan["made_by"] != "model" or not (reply := run.sketches.pop(plan["step"], None)):
            return
        if _is_team(run.members[plan["path"][-1]]):
            self._keep(reply, text="", as_json=False, calls=[_make_plan(reply["seq"], plan["steps"])])
        else:  # an agent no longer hands itself steps, and does what is left in its own conversation
            tasks = [f"- {step['task']}" for step in plan["steps"]]
            then = "Do what is left of it, and nothing twice. What follows has happened, unless the run was rewound."
            run.own_plan = self._brief(reply, "\n".join(["Your plan is:", *tasks, then]))

    def _decided(self, event: Event) -> None:
        name = event["file_name"]
        if event["undoes"]:
            has_saved = self._decisions[name].pop()
        else:
            self._decisions[name].append(has_saved := bool(event["hashes"]))
        if has_saved:
            self._keep(event, saved=self._saved[name])


def _is_team(member: dict[str, Any]) -> bool:
    return "members" in member


def _plans(run: _Run, reply: Event) -> bool:
    """Whether the reply is that of a supervisor, or of a lone agent in the plain tool loop."""
    member = run.members[reply["path"][-1]]
    if _is_team(member):
        return member.get("kind", "supervisor") == "supervisor" and reply["step"] not in run.fan_outs
    return reply["step"] is None and member.get("loop", "tools") == "tools"


def _progress(event: Event) -> str:
    """What a lone agent has to know of an event in one of its former steps."""
    match event:
        case {"type": "file_changed", "call": str(), "step": str()}:
            return f"Saved {event['file_name']}."
        case {"type": "node", "state": "done" | "failed", "step": str()}:
            return f"Step {event['step']} is {event['state']}: {event['result']}"
        case {"type": "ask", "state": "answered"}:
            reply = " ".join(filter(None, [event["verdict"], event["answer"]]))
            return f"The person was asked “{event['text']}”, and said: {reply}"
    return ""


def _make_plan(seq: int, steps: list[dict[str, Any]]) -> dict[str, str]:
    given = [
        {name: step[name] for name in ("task", "owner", "deliverable", "file_name")}
        | {"id": step["id"].rpartition(".")[2], "after": [id.rpartition(".")[2] for id in step["after"]]}
        for step in steps
    ]
    return {"id": f"c{seq:06}00", "name": "make_plan", "arguments": msgspec.json.encode({"steps": given}).decode()}


def _outcome(tool: str, ok: bool, result: str) -> str:
    if not ok:
        return next((outcome for start, outcome in FAILURES.items() if result.startswith(start)), "error")
    if tool in SAVING:
        return "saved"
    if tool == "read_document" and " Read on with start=" in result.rpartition("\n")[2]:
        return "partial"
    return "empty" if tool == "query_table" and result.startswith("The query gave no rows") else "ok"


def _claims(old: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The claims with ids. Those of one sentence stand together, and each has another source."""
    found, id, text, sources = list[dict[str, Any]](), 0, None, set[str | None]()
    for claim in old:
        if claim["text"] != text or claim["source"] in sources:
            id, text, sources = id + 1, claim["text"], set()
        sources.add(claim["source"])
        why = claim.pop("why")
        is_rejected = why == "its source was rejected"
        found.append(claim | {"id": id, "reason": claim.get("reason") or why, "rejected": is_rejected})
    return found
