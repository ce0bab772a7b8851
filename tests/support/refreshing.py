"""Shops that report their sales, a memo on them, and a model that revises it."""

import re
from pathlib import Path

from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.status import status as statuses
from teamroom.workspace.status import wording
from teamroom.workspace.status.orders import Refresh
from tests.support import piles
from tests.support.scripted import call, in_turn, write

ABOUT = (
    "The shop was founded long ago by a family of traders, "
    "and it still stands on the same corner of the old market square."
)
MEMO = """# Sales

Acme sold 100 crates [S1]. Bolt sold 40 crates [S2]. Bolt is the only shop whose sales fell [S1, S2].

| Shop | Crates |
|---|---|
| Acme | 100 [S1] |
| Bolt | 40 [S2] |

Read these with care.
"""


def report(shop, crates, trend="rose", about=ABOUT):
    return (
        f"{shop} sold {crates} crates this quarter, and its sales {trend} against the same quarter of the year before, "
        f"as the shop has told its owners.\n\n{about}\n"
    )


def shops(tmp_path):
    piles.make(tmp_path / "shops", {"acme.md": report("Acme", 100), "bolt.md": report("Bolt", 40, "fell")})
    return tmp_path / "shops"


def write_memo(rig, folder, *more, memo=MEMO, name="memo.md", **flags):
    """Its passages are S1 for Acme's sales, and S2 for Bolt's."""
    reads = [call("read_document", file_name=each, start=1, end=1) for each in ("acme.md", "bolt.md")]
    sources = [str(folder)] if folder else []
    end = rig.run(
        "Go", in_turn(*reads, write(name, memo), *more, "Saved it."), team="assistant", sources=sources, **flags
    )
    assert end.status == "done", end.answer


def units_in(asked):
    """The number of each sentence that a reviser is shown, by its text."""
    document = asked.last.partition("The document")[2].partition("</data>")[0]
    return {text.strip(): int(number) for number, text in re.findall(r"⟨(\d+)⟩ ([^⟨\n]*)", document)}


def id_of(asked, words):
    """The id of the first passage shown that has these words."""
    return next(
        id for id, text in re.findall(r"(?s)\[(S\d+)\] [^\n]*\n<data>(.*?)</data>", asked.last) if words in text
    )


def reviser(*changes, charts=()):
    """Each change is the start of a sentence, a place and a text, in which {words} stands for a passage's id."""

    def script(asked):
        units, found = units_in(asked), []
        for start, place, text in changes:
            if number := next((at for words, at in units.items() if words.startswith(start)), None):
                cited = re.sub(r"\{(.*?)\}", lambda words: id_of(asked, words[1]), text)
                found.append({"sentence": number, "why": "it moved", "place": place, "text": cited})
        bars = [{"title": title, "bars": [{"label": k, "value": v} for k, v in data.items()]} for title, data in charts]
        return {"changes": found, "charts": bars}

    return script


def status(rig):
    """Whether all is current, and the words for it."""
    with Journal(rig.folder) as journal:
        found = statuses.of(journal)
        return found.is_current, "\n".join(wording.lines(found))


def next_command(rig, refresh):
    with Journal(rig.folder) as journal:
        return None if refresh.has_halted(journal) else refresh.next(journal, [])


def refresh(rig, file_name=None, setup=None, **flags):
    """The end of each run that a refresh takes."""
    command, ends = Refresh(setup or rig.setup(**flags), file_name), []
    while step := next_command(rig, command):
        rig.send(step)
        ends.append(rig.finish())
    return ends


def calls(rig, run=None):
    return len(rig.events(ev.Usage, **({"run": run} if run else {})))


def body(rig, name="memo.md"):
    return rig.read(name).partition("\n## References")[0]


def change(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))
