"""What the screen works out, with no terminal."""

import csv
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.segment import Segment

from teamroom.tui.export import charts
from teamroom.tui.screen import keys, themes
from teamroom.tui.screen.controls import Controls
from teamroom.tui.screen.slash.commands import COMMANDS
from teamroom.tui.screen.state.completion import Vocabulary, complete
from teamroom.tui.screen.state.figures import Figure
from teamroom.tui.screen.text import markdown, paint, previews
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.events import Bar, Chart

PARTS = [
    "\n",
    "\n\n",
    "- ",
    "> ",
    "1. ",
    "# ",
    "```",
    "| a | b |\n|-|-|\n",
    "**",
    "`",
    "[/b]",
    "[S1]",
    "&#27;",
    "\t",
    " ",
]
TEXT = st.lists(
    st.sampled_from([*PARTS, "word", "日本語", "👩‍💻", "שלום", "\x1b[2J", "<b>", "é"]) | st.text(max_size=5)
).map("".join)


def plain(text, width=40):
    return [line.plain.rstrip() for line in markdown.lines(text, width)]


@given(TEXT, st.integers(8, 90))
def test_any_markdown_fits_its_width_and_holds_no_control_code(text, width):
    for line in markdown.lines(text, width):
        assert cell_len(line.plain.rstrip()) <= width and not re.search(r"[\x00-\x1f\x7f-\x9f\u2028]", line.plain)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Roses are red\nand so on", ["Roses are red", "and so on"]),
        ("<script>x</script> [red]y", ["<script>x</script> [red]y"]),
        ("[S1]: notes.md", ["[S1]: notes.md"]),
        ("[here](http://a.test)", ["here (http://a.test)"]),
        ("3. one\n\n4. two", ["3. one", "", "4. two"]),
        ("```\na\n\n# b\n```\n\nc", ["▏a", "▏", "▏# b", "", "c"]),
        ("|a|b|\n|-|-|\n|1|2|3|", ["|a|b|", "|-|-|", "|1|2|3|"]),
    ],
)
def test_markdown_hides_nothing_that_was_written(text, lines):
    assert plain(text) == lines


@given(st.lists(st.sampled_from(["a" * 2000, "\n", " ", "b"])).map("".join))
def test_pieces_lose_nothing_but_the_space_at_a_cut(text):
    pieces = list(paint.pieces(text))
    assert max(map(len, pieces)) <= paint.PIECE and "".join("".join(pieces).split()) == "".join(text.split())


@given(TEXT)
def test_ascii_keeps_every_width(text):
    text = paint.line(text).plain
    (drawn,) = themes.Ascii().apply([Segment(text)], None)
    assert drawn.text.isascii() and len(drawn.text) == cell_len(text)


def test_the_start_of_a_large_file_is_read_right_wherever_it_is_cut(tmp_path):
    for encoding in ("utf-8", "utf-16", "gb18030"):
        for lead in ("", "a", "ab"):
            (tmp_path / "a.txt").write_bytes((lead + "我们今天在这里讨论港口的问题。\n" * 20_000).encode(encoding))
            blocks = previews.read(Folder(tmp_path), "a.txt")
            assert "港口" in blocks[0](60)[0].plain and "goes on" in blocks[-1](60)[-1].plain


def test_a_saved_chart_stays_text_in_a_spreadsheet_and_in_a_browser():
    data = [
        Bar(label, value) for value, label in enumerate(["=1+1", " @SUM(A1)", "-x", 'a,"b"', "<svg onload=x>\x00"], -1)
    ]
    rows = list(csv.reader(io.StringIO(charts.as_csv(Chart(title="", data=data)).decode("utf-8-sig"))))
    assert rows[1:5] == [["'=1+1", "-1"], ["' @SUM(A1)", "0"], ["'-x", "1"], ['a,"b"', "2"]]
    picture = ElementTree.fromstring(charts.as_svg(Chart(title="<&>", data=data)))
    assert {"<&>", "<svg onload=x>"} <= {each.text for each in picture}
    widths = [float(each.get("width")) for each in picture if each.get("x") and each.get("width")]
    assert [round(width / widths[0], 2) for width in widths] == [1, 0, 1, 2, 3]


@pytest.mark.parametrize(
    ("text", "kept"), [("The war is not the end", ["war", "end"]), ("Die Katze war in der Stadt", ["katze", "stadt"])]
)
def test_stop_words_are_those_of_the_files_language(tmp_path, text, kept):
    (tmp_path / "a.txt").write_text(text)
    (figure := Figure(file_name="a.txt", unit="words", stop_words=False)).count(Folder(tmp_path))
    assert [bar.label for bar in figure.bars] == kept


@pytest.mark.parametrize(
    ("typed", "start", "first"),
    [
        ("/ste", 0, "/step"),
        ("ask @senior d", 4, "@senior developer"),
        ("@dev", 0, "@senior developer"),
        ("/open no", 6, "notes/a b.md"),
        ("/team d", 6, "debate"),
        ("see notes/a", 4, "notes/a b.md"),
        ("me@sen", 6, None),
        ("no", 2, None),
    ],
)
def test_completion(typed, start, first):
    known = Vocabulary({"stop": "", "step": ""}, {"@senior developer": ""}, ["notes/a b.md"], {"team": {"debate": ""}})
    at, choices = complete(typed, known)
    assert (at, choices[0].text if choices else None) == (start, first)


@pytest.mark.parametrize(
    ("own", "error"),
    [
        ({"serch": "f9"}, "Did you mean search"),
        ({"search": "s"}, "Letters go to the composer"),
        ({"search": 5}, "cannot be '5'"),
        ({"search": "ctrl+shift+f"}, "no key that every terminal"),
        ({"search": "ctrl+i"}, "no key that every terminal"),
        ({"search": "ctrl+t", "graph": {"steer": "ctrl+t"}}, "both graph.steer and search"),
        ({"files": {"edit": "alt+y", "copy": "alt+y"}}, "both files.edit and files.copy"),
    ],
)
def test_a_key_that_cannot_work_is_refused(own, error):
    with pytest.raises(Problem, match=error):
        keys.Keymap(own)


def test_the_manual_has_every_action_and_command():
    manual = (Path(__file__).parents[3] / "docs/screen.md").read_text()
    assert [id for id, action in keys.ACTIONS.items() if f"`{id}` | {action.about} |" not in manual] == []
    assert [name for name in COMMANDS if f"`/{name}" not in manual] == []


def test_every_default_key_passes_the_same_checks_and_every_action_exists():
    keymap = keys.Keymap({id: action.keys for id, action in keys.ACTIONS.items()})
    assert all(keymap.find(each.scope, each.keys.split(",")[0]) == each for each in keys.ACTIONS.values())
    assert all(hasattr(Controls, action.name) for action in keys.of(""))


@pytest.mark.parametrize(
    ("text", "shown"),
    [("It is **34 m**\ntall [S1]", "It is 34 m tall [S1]"), ("2 * 3 [/b] <b> \x1b[2J", "2 * 3 [/b] <b>"), ("", "")],
)
def test_a_row_draws_emphasis_and_nothing_else(text, shown):
    assert markdown.row(text).plain.strip() == shown
