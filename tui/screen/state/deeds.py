"""Tool calls in plain words."""

from collections import defaultdict

from teamroom.tui import describe
from teamroom.workspace.journal.events import ToolCalled
from teamroom.workspace.text.wording import one_line

WORDS = {
    "add_teammate": ("adds", "adding", "{name} to the team"),
    "arxiv": ("searches", "searching", "arXiv for “{query}”"),
    "ask_human": ("asks", "asking", "you"),
    "chart_table": ("charts", "charting", "{file_name}"),
    "chart_text": ("charts", "charting", "the {unit} of {file_name}"),
    "create_outline": ("outlines", "outlining", "{file_name}"),
    "delete_document": ("deletes", "deleting", "{file_name}"),
    "edit_document": ("edits", "editing", "{file_name}"),
    "fill_table": ("fills", "filling", "{file_name}"),
    "find_text": ("looks", "looking", "for “{text}”"),
    "generate_bar_chart": ("charts", "charting", "{title}"),
    "list_documents": ("lists", "listing", "the files"),
    "list_sources": ("lists", "listing", "the sources"),
    "make_plan": ("makes", "making", "a plan"),
    "move_document": ("moves", "moving", "{file_name} to {to}"),
    "outside:delete": ("deletes", "deleting", "{what}"),
    "outside:edit": ("edits", "editing", "{what}"),
    "outside:execute": ("runs", "running", "{what}"),
    "outside:fetch": ("uses", "using", "the web: {what}"),
    "outside:move": ("moves", "moving", "{what}"),
    "outside:other": ("uses", "using", "{what}"),
    "outside:plan": ("begins", "beginning", "{what}"),
    "outside:read": ("reads", "reading", "{what}"),
    "outside:search": ("searches:", "searching:", "{what}"),
    "outside:switch_mode": ("changes", "changing", "its mode: {what}"),
    "outside:think": ("thinks:", "thinking:", "{what}"),
    "query_table": ("queries", "querying", "{file_name}"),
    "read_document": ("reads", "reading", "{file_name}"),
    "read_finding": ("reads", "reading", "what {colleague} found"),
    "read_skill": ("reads", "reading", "the skill {name}"),
    "read_source": ("reads", "reading", "{source}"),
    "recall": ("recalls", "recalling", "“{query}”"),
    "remember": ("notes", "noting", "“{text}”"),
    "run_python": ("runs", "running", "a program"),
    "scrape_webpage": ("reads", "reading", "{url}"),
    "search_sources": ("searches", "searching", "the sources for “{query}”"),
    "send_message": ("writes", "writing", "to {to}"),
    "web_search": ("searches", "searching", "the web for “{query}”"),
    "wikipedia": ("searches", "searching", "Wikipedia for “{query}”"),
    "write_document": ("writes", "writing", "{file_name}"),
}
"""For each built-in tool, and kind of outside one: its verb, the same while under way, and what follows either."""


def does(call: ToolCalled) -> str:
    return f"{WORDS[call.name][0]} {_object(call)}" if call.name in WORDS else f"uses {describe.call(call)}"


def doing(call: ToolCalled) -> str:
    return f"{WORDS[call.name][1]} {_object(call)}" if call.name in WORDS else f"using {describe.call(call)}"


def preparing(tool: str) -> str:
    """What a model is doing as it writes out a call, before the arguments are known."""
    return WORDS[tool][1] if tool in WORDS else f"about to use {tool}"


def _object(call: ToolCalled) -> str:
    return one_line(WORDS[call.name][2].format_map(defaultdict(lambda: "…", call.arguments)), 140)
