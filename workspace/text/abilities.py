"""What a member's tools let it do, in plain words."""

from collections.abc import Iterable

WORDS = {
    "add_teammate": "add teammates",
    "arxiv": "search arXiv",
    "ask_human": "ask you",
    "chart_table": "chart a table",
    "chart_text": "chart a file's words",
    "create_outline": "write outlines",
    "delete_document": "delete files",
    "edit_document": "edit files",
    "fill_table": "fill a table",
    "find_text": "find text in files",
    "generate_bar_chart": "chart given figures",
    "list_documents": "list the files",
    "list_sources": "list your sources",
    "move_document": "move files",
    "query_table": "query tables",
    "read_document": "read files",
    "read_finding": "read others' findings",
    "read_skill": "read skills",
    "read_source": "read your sources",
    "recall": "recall memories",
    "remember": "keep memories",
    "run_python": "run Python",
    "scrape_webpage": "read web pages",
    "search_sources": "search your sources",
    "send_message": "write to colleagues",
    "web_search": "search the web",
    "wikipedia": "search Wikipedia",
    "write_document": "write files",
}


def of(tool: str) -> str:
    """A tool from elsewhere, such as an MCP server, is known by the name that it was given there."""
    return WORDS.get(tool, f"use {tool}")


def listed(tools: Iterable[str]) -> str:
    return ", ".join(map(of, tools))
