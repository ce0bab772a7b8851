"""The tools that agents can be given. A new one is a decorated function, listed here."""

from teamroom.agents.tools import charts, code, documents, filing, memory, person, search, skills, web

TOOLS = {
    tool.name: tool
    for tool in (
        documents.write_document,
        documents.read_document,
        documents.edit_document,
        documents.create_outline,
        documents.list_documents,
        documents.find_text,
        filing.move_document,
        filing.delete_document,
        skills.read_skill,
        charts.chart_text,
        charts.chart_table,
        charts.generate_bar_chart,
        search.search_sources,
        search.list_sources,
        search.read_source,
        web.web_search,
        web.arxiv,
        web.wikipedia,
        web.scrape_webpage,
        code.run_python,
        memory.remember,
        memory.recall,
        person.ask_human,
    )
}
