"""Tools, called with a context and no engine."""

import pytest

from teamroom.agents.tools.builtin.documents import edit_document, write_document
from teamroom.agents.tools.builtin.memory import recall, remember
from teamroom.agents.tools.builtin.reading import read_document
from teamroom.agents.tools.builtin.sources import search_sources
from teamroom.workspace.errors import Problem


async def test_a_file_is_written_and_read_back(context):
    assert (
        await (await write_document.function(context, "a.md", "One\nTwo\n")).perform()
        == "Saved a.md (version 1, 2 lines)."
    )
    assert await read_document.function(context, "a.md", start=2) == ("Two", "ok")


async def test_an_edit_of_the_persons_file_needs_their_approval(context):
    (context.files.folder.root / "list.md").write_text("Milk\nTea\n")
    proposal = await edit_document.function(context, "list.md", old="Tea", new="Jam")
    assert "which you wrote" in proposal.question and "-Tea\n+Jam" in proposal.detail


async def test_a_passage_is_found_and_a_note_recalled(context):
    (context.files.folder.root / "skarn.md").write_text("The lighthouse was built in 1871.\n")
    assert "[S1] skarn.md:1" in await search_sources.function(context, "lighthouse") and context.found == ["S1"]
    await remember.function(context, "The ferry stops in January.")
    assert "The ferry stops in January." in await recall.function(context, "ferry")


async def test_a_file_that_changed_since_it_was_read_is_not_edited(context):
    (path := context.files.folder.root / "list.md").write_text("Milk\nTea\n")
    await read_document.function(context, "list.md")
    context.calls.see(context.saw)
    path.write_text("Tea\n")
    with pytest.raises(Problem, match="Read it"):
        await edit_document.function(context, "list.md", old="Tea", new="Jam")
