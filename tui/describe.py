"""Events in a few words, for the screen and the command line alike."""

from collections import Counter

from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.commands import Setup
from teamroom.workspace.journal.runs import Summary
from teamroom.workspace.journal.signals import Waiting
from teamroom.workspace.text.wording import duration, listed, one_line, plural

NO_MODEL = "Choose a model. Nothing has been downloaded."
MARKS = {
    "idle": "○",
    "pending": "○",
    "running": "●",
    "waiting": "◐",
    "paused": "‖",
    "stalled": "▲",
    "done": "✓",
    "failed": "✗",
    "incomplete": "✗",
    "cancelled": "⊘",
    "stopped": "■",
    "interrupted": "■",
    "limit": "■",
    "supported": "✓",
    "unchecked": "?",
    "unsupported": "✗",
    "unknown_source": "✗",
    "uncited": "!",
}
"""The symbol for each state, so that it is shown by shape as well as by colour."""


def call(event: ev.ToolCalled) -> str:
    if event.name == "fill_table" and isinstance(columns := event.arguments.get("columns"), list):
        names = [str(each.get("name", "")) for each in columns if isinstance(each, dict)]
        return one_line(f"fill_table {event.arguments.get('file_name', '')}: {', '.join(names)}", 100)
    if event.name.startswith(ev.OUTSIDE):
        return one_line(f"{event.name.removeprefix(ev.OUTSIDE)} {event.arguments.get('what', '')}", 100)
    shown = [
        str(event.arguments[key])
        for key in ("file_name", "query", "url", "source", "title", "question", "unit", "text")
        if key in event.arguments
    ]
    return one_line(" ".join([event.name, *(shown or map(str, event.arguments.values()))]), 100)


def filling(table: ev.Table) -> str:
    names = listed([each.name for each in table.columns], 8)
    return f"Filling {table.file_name} from {plural(len(table.sources), 'document')}: {names}"


def decision(ask: ev.Ask) -> str | None:
    """How the person answered an ask, apart from their words. An edit of a table's columns approves no more."""
    return f"try the columns {listed([each.name for each in ask.columns], 8)}" if ask.columns else ask.verdict


def run(summary: Summary, live: list[str]) -> str:
    status = summary.status(live)
    return f"{MARKS[status]} {summary.id} {status}: {one_line(summary.started.goal, 60)}"


def thoughts(event: ev.Replied) -> str:
    """A reply's thoughts, one a line. "speak" is left out, as it is shown as a message of its own."""
    return "\n".join(f"{key}: {text}" for key, text in event.thoughts.items() if key != "speak")


def verdict(claim: ev.Claim) -> str:
    return "dismissed" if claim.dismissed else claim.verdict.replace("_", " ")


def citations(event: ev.Citations) -> str:
    counts = Counter(name for _, name in dict.fromkeys((claim.id, verdict(claim)) for claim in event.claims))
    return f"Claims in {event.file_name or ('the reply' if event.question else 'the answer')}: " + (
        ", ".join(f"{count} {name}" for name, count in counts.items()) or "none"
    )


def understood(event: ev.Understood) -> str:
    """How something that the person typed was taken."""
    if event.intent == "new_job":
        return f"{event.steer} is taken as a new job, which is run {event.became}"
    if event.intent == "question":
        return f"{event.steer} is taken as a question, and changes nothing"
    spared = f", which leaves {plural(len(event.spared), 'step')} alone" if event.spared else ""
    return f"{event.steer} is taken as a steer{spared}"


def teammate(event: ev.TeammateAdded) -> str:
    model = f", on {event.model}" if event.model else ""
    return f"{event.name} joins {event.path[-1]}, with {listed(list(event.tools), 8) or 'no tools'}{model}"


def addressee(to: str) -> str:
    return "everyone" if to == ev.EVERYONE else to


def tokens(count: int) -> str:
    return f"{count / 1000:.1f}k tokens" if count >= 1000 else f"{count} tokens"


def wait(waiting: Waiting) -> str:
    if waiting.fraction is None:
        return f"{waiting.text}…"
    left = f", {duration(waiting.seconds_left)} left" if waiting.seconds_left else ""
    return progress(waiting.text, waiting.fraction) + left


def progress(text: str, fraction: float) -> str:
    filled = round(fraction * 10)
    return f"{text} {'█' * filled}{'░' * (10 - filled)} {fraction:.0%}"


def first_choices(built_in: str, setup: Setup) -> list[tuple[str, str]]:
    """What a person with no model can choose: each choice's name, and its label. `built_in` is that model's summary."""
    hosted = [("chatgpt", "Continue with ChatGPT: use your Plus or Pro plan"), ("key", "Paste an API key")]
    local = [("local", f"The built-in model: {built_in}")]
    return local if (setup.standing | setup.flags).get("private") else hosted + local
