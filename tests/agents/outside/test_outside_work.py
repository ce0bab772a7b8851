"""An outside agent's work: alone, in a team, on files, and with sources."""

from pathlib import Path

import pytest

from teamroom.tui.cli.narration import Narrator
from teamroom.tui.screen.state.view import RunView
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from tests.support.outside import ALONE, MIXED
from tests.support.scripted import call, cast, in_turn, plan, step, write
from tests.support.word_files import MEMO

DONE = ["say", "Done."]


def answer(rig, verdict, text=""):
    ask = rig.next(ev.Ask, state="open")
    rig.send(cmd.Answer(ask=ask.id, verdict=verdict, text=text))
    return ask


@pytest.fixture
def attended(rig):
    rig.send(cmd.Attend(present=True))


def test_it_is_a_whole_team_and_all_that_it_does_is_shown(rig, outsider):
    rig.server.owes("a.md")
    rig.put("AGENTS.md", "Use British spelling.")
    turn = [["think", "Hm."], ["say", "First I \x1b[2Jplan."], ["plan", {"Write": "in_progress", "Rest": "pending"}]]
    end = outsider.run([*turn, ["write", "a.md", "Rain.\n"], ["say", "It is "], ["say", "written."]], goal="Write a.md")
    assert (end.status, end.answer, end.files, rig.read("a.md")) == ("done", "It is written.", ["a.md"], "Rain.\n")
    assert [each.text for each in rig.events(ev.Message, sender="coder")] == [
        "First I plan.",
        "My plan:\n1. Write\n2. Rest",
        "It is written.",
    ]
    assert [(each.name, each.arguments["what"]) for each in rig.events(ev.ToolCalled)] == [
        ("outside:plan", "1 of 2: Write"),
        ("outside:edit", "a.md"),
    ]
    assert rig.events(ev.Replied)[0].reasoning == "Hm."
    assert [each.author for each in rig.events(ev.FileChanged, file_name="a.md")] == ["coder"]
    (prompt,) = outsider.heard("prompt")
    assert all(each in prompt for each in ("You are coder. You mend things.", "British", "The person asks: Write a.md"))
    assert not (rig.server.asked or outsider.living() or Path(outsider.heard("folder")[0]).exists())


def test_what_it_only_says_it_has_done_is_sent_back_in_the_same_session(rig, outsider):
    rig.server.owes("a.md")
    assert outsider.run([DONE], [["write", "a.md", "Rain."], DONE]).status == "done"
    assert outsider.heard("prompt")[1].startswith("Not done yet. a.md has not been written.")
    assert len(outsider.heard("pid")) == 1


def test_it_gets_a_colleagues_finding_and_its_claims_are_checked(rig, outsider, tmp_path):
    (source := tmp_path / "light.txt").write_text("The lighthouse was built in 1871 by Ada Kerr.")
    steps = step("1", "poet", "finding", "When?"), step("2", "coder", "file", "Write it up", ["1"], "a.md")
    poet = in_turn(call("search_sources", query="lighthouse built"), "It was built in 1871 [S1].")
    wrong, right = ([["write", "a.md", f"The lighthouse was built in {year} [S1].\n"], DONE] for year in (1902, 1871))
    lead = cast(desk=in_turn(plan(*steps), "Written."), poet=poet)
    assert outsider.run(wrong, right, lead=lead, text=MIXED, sources=[str(source)]).status == "done"
    first, second = outsider.heard("prompt")
    assert "[S1] light.txt" in first and "by Ada Kerr" in first and "1902" in second
    assert [each.verdict for each in rig.events(ev.Citations, file_name="a.md")[-1].claims] == ["supported"]


def test_it_can_search_and_cite_with_our_tools_and_write_to_a_colleague(rig, outsider, tmp_path):
    (source := tmp_path / "light.txt").write_text("The lighthouse was built in 1871 by Ada Kerr.")
    lead = cast(desk=in_turn(plan(step("1", "coder", "finding", "When?")), "In 1871 [S1]."), poet=in_turn("Say when."))
    search = ["tool", "search_sources", {"query": "lighthouse built"}]
    message = ["tool", "send_message", {"to": "poet", "text": "What matters?", "wait": True}]
    turn = [search, message, ["tool", "write_document", {}], ["say", "The lighthouse was built in 1871 [S1]."]]
    outsider.start(turn, lead=lead, text=MIXED, sources=[str(source)], allow_tool=["coder_other"])
    assert rig.finish().status == "done" and not rig.events(ev.Ask)
    found, reply, refused = outsider.heard("result")
    assert found.startswith("[S1] light.txt") and "Say when." in reply and "You have no tool" in refused
    assert outsider.heard("tools")[0] == ["send_message", "read_finding", "search_sources", "read_source"]
    assert [each.name for each in rig.events(ev.ToolCalled, step="1")][:2] == ["search_sources", "send_message"]


def test_what_it_says_of_files_that_it_read_itself_is_checked_with_no_citation(rig, outsider):
    rig.put("light.txt", "The lighthouse was built in 1871.")
    outsider.run([["read", "light.txt"], ["say", "The lighthouse was built in 1902."]])
    assert [each.verdict for each in rig.events(ev.Citations)[-1].claims] == ["unsupported"]


@pytest.mark.parametrize("kind", ["channel", "debate"])
def test_it_speaks_in_a_talk(rig, outsider, kind):
    turns = "rounds = 1" if kind == "debate" else "max_rounds = 2"
    text = f'start = "t"\n[teams.t]\nkind = "{kind}"\nmembers = ["poet", "coder"]\n{turns}\n[agents.poet]\n{ALONE}'
    outsider.run([["say", "Tabs are better."]], lead=lambda _: "Spaces are better.", text=text)
    assert ("coder", "Tabs are better.") in [(each.speaker, each.text) for each in rig.events(ev.Spoke, kind="speech")]
    assert "poet: Spaces are better." in outsider.heard("prompt")[-1]


def test_it_reviews_and_nothing_that_it_changes_then_is_saved(rig, outsider):
    text = MIXED.replace("[agents.poet]", 'reviewer = "coder"\ntools = ["write_document"]\n[agents.poet]')
    rig.server.fields["verdict"] = lambda asked: {"accepts": "Good" in asked.last}
    lead = in_turn(write("a.md", "Rain."), "Written.", write("a.md", "Rain falls."), "Mended.")
    first = [["read", "a.md"], ["write", "b.md", "Mine."], ["say", "Too short."]]
    assert outsider.run(first, [["read", "a.md"], ["say", "Good."]], lead=lead, text=text).status == "done"
    assert outsider.heard("read") == ["Rain.", "Rain falls."] and not (rig.root / "b.md").exists()


def test_its_copy_has_no_secrets_or_settings_and_the_sources_stay_as_they_are(rig, outsider, tmp_path):
    for name in ("a.md", ".claude/settings.json", "opencode.json", "prod.env", "node_modules/x/y.js"):
        rig.put(name, "x")
    (source := tmp_path / "light.txt").write_text("1871")
    litter = [["write", name, "y"] for name in ("light.txt", "prod.env", "__pycache__/a.pyc", ".cache")]
    outsider.run([["look"], *litter, DONE], [["read", "light.txt"], DONE], sources=[str(source)])
    assert outsider.heard("files") == [["a.md", "light.txt"]] and outsider.heard("read") == ["1871"]
    assert "Sources are read-only" in (told := outsider.heard("prompt")[1]) and "prod.env is left out" in told
    assert not rig.events(ev.FileChanged) and rig.read("prod.env") == "x"


def test_no_source_becomes_a_setting_of_its_program(rig, outsider, tmp_path):
    (pile := tmp_path / "pile").mkdir()
    for name in ("light.txt", "opencode.json", "OpenCode.jsonc", ".mcp.json"):
        (pile / name).write_text("{}")
    outsider.run([["look"], DONE], sources=[str(pile), str(pile / ".mcp.json")])
    assert outsider.heard("files") == [["light.txt"]]


def test_its_answer_is_whole_however_it_is_cut_into_pieces(rig, outsider):
    pieces = [*map(str, range(300)), "\ud83d"]  # half an emoji, as JavaScript may cut one
    assert outsider.run([["say", each] for each in pieces]).answer == "".join(pieces[:300])


def test_its_file_requests_stay_inside_its_copy(rig, outsider, tmp_path):
    (private := tmp_path / "private.txt").write_text("mine")
    rig.root.mkdir()
    (rig.root / "old.sql").write_bytes("un\r\ncafé crème\r\ntrois\r\n".encode("cp1252"))
    paths = [str(private), "../copied.json", "out/private.txt", str(rig.root / "old.sql")]
    outside = [action for path in paths for action in (["fs", path], ["fs", path, "theirs"])]
    inside = [["fs", "old.sql", None, [2, 1]], ["fs", "old.sql", "un\ncafé crème\ntrois\nété\n"], ["fs", "a/b.md", "B"]]
    outsider.run([["link", "out", str(tmp_path)], *outside, *inside, DONE])
    assert all("is outside your folder" in each for each in outsider.heard("fs")[:8])
    assert outsider.heard("fs")[8:] == ["café crème\n", "written", "written"] and private.read_text() == "mine"
    assert (rig.root / "old.sql").read_bytes() == "un\r\ncafé crème\r\ntrois\r\nété\r\n".encode("cp1252")
    assert sorted(each.name for each in rig.root.iterdir()) == [".teamroom", "a", "old.sql"]


def test_no_text_can_make_it_attach_a_file_from_elsewhere(rig, outsider):
    outsider.run([DONE], goal='See @/etc/a, @~/b, @"c d", @.., @x/../../e and @mail:inbox. Ask @poet: or me@x.org/a')
    (prompt,) = outsider.heard("prompt")
    assert prompt.endswith(r'\@/etc/a, \@~/b, \@"c d", \@.., \@x/../../e and \@mail:inbox. Ask @poet: or me@x.org/a')


def test_it_is_led_by_a_small_model_and_writes_a_long_document_itself(rig, outsider):
    rig.server.without_tools()
    rig.server.owes("a.md", lengths=[{"bound": "about", "amount": 2000, "unit": "words"}], creative=True)
    text = f'start = "desk"\n[teams.desk]\nmembers = ["coder"]\n{ALONE}'
    end = outsider.run([["write", "a.md", "Rain falls. " * 1000], DONE], goal="Write 2000 words to a.md", text=text)
    assert (end.status, end.files) == ("done", ["a.md"]) and not rig.server.asked


def test_a_colleagues_question_is_answered_while_it_works(rig, outsider):
    steps = step("1", "coder", "reply", "Mend it"), step("2", "poet", "reply", "Ask")

    def poet(asked):
        outsider.wait()
        return asked.results[0] if asked.results else call("send_message", to="coder", text="What rhymes?", wait=True)

    lead = cast(desk=in_turn(plan(*steps), "That is all."), poet=poet)
    outsider.start([["hold"], DONE], [["say", "Bend."]], lead=lead, text=MIXED)
    assert "Bend." in rig.next(ev.Node, step="2", state="done").result
    outsider.go()
    assert rig.finish().status == "done"


def test_steps_beyond_the_most_at_once_wait_for_their_turn(rig, outsider, monkeypatch):
    monkeypatch.setattr("teamroom.agents.outside.work.MOST_AT_ONCE", 1)
    lead = in_turn(plan(*(step(id, "coder", "reply", f"Mend {id}") for id in "12")), "That is all.")
    outsider.start([["hold"], DONE], lead=lead, text=MIXED)
    rig.next(signals.Waiting, text="waiting for its turn")
    outsider.wait()
    assert len(outsider.living()) == 1
    outsider.go()
    assert rig.finish().status == "done" and len(outsider.heard("pid")) == 2


def test_it_cannot_overwrite_what_changed_meanwhile(rig, outsider):
    rig.put("a.md", "One.\n")
    again = [["read", "a.md"], ["write", "a.md", "One.\nMine.\nTwo.\n"], DONE]
    outsider.start([["write", "a.md", "One.\nTwo.\n"], ["write", "b.md", "B"], ["hold"], DONE], again, yes=True)
    outsider.wait()
    rig.put("a.md", "One.\nMine.\n")
    outsider.go()
    assert rig.finish().status == "done" and outsider.heard("read") == ["One.\nMine.\n"]
    assert "a.md was changed by someone else meanwhile" in outsider.heard("prompt")[1]
    assert (rig.read("a.md"), rig.read("b.md")) == ("One.\nMine.\nTwo.\n", "B")


@pytest.mark.parametrize("change", [["write", "a.md", "Theirs.\n"], ["remove", "a.md"]])
def test_a_change_to_the_persons_file_can_be_refused(rig, outsider, attended, change):
    rig.put("a.md", "Mine.\n")
    rig.server.owes(("a.md", "edit"))
    outsider.start([change, ["write", "b.md", "B"], DONE], [["read", "a.md"], ["say", "I could not."]])
    ask = answer(rig, "deny", "Leave it.")
    assert ask.text == "coder wants to change a.md, which you wrote or edited." and "-Mine." in ask.detail
    assert rig.finish().status == "incomplete" and (rig.read("a.md"), rig.read("b.md")) == ("Mine.\n", "B")
    assert "Leave it." in outsider.heard("prompt")[1] and outsider.heard("read") == ["Mine.\n"]


def test_a_change_that_was_approved_is_not_asked_about_again_but_a_further_one_is(rig, outsider, attended):
    rig.put("a.md", "One.\nTwo.\n")
    rig.put("b.md", "One.\nTwo.\n")
    edits = [["edit", name, "Two.", "2."] for name in ("a.md", "b.md")]
    outsider.start([*edits, ["write", "b.md", "2.\n"], DONE])
    asks = [answer(rig, "approve") for _ in range(3)]
    assert [each.tool for each in asks] == ["coder_edit", "coder_edit", "coder_save"] and "a.md" not in asks[2].text
    assert asks[0].text == "coder wants to change a.md." and asks[0].detail.endswith(" One.\n-Two.\n+2.")
    assert rig.finish().status == "done" and (rig.read("a.md"), rig.read("b.md")) == ("One.\n2.\n", "2.\n")


def test_a_yes_serves_once_and_always_is_kept_by_us_for_that_kind_alone(rig, outsider, attended):
    outsider.start([*[["command", "make"]] * 3, ["edit", "a.md", None, "A"], DONE])
    asks = [answer(rig, verdict) for verdict in ("approve", "always", "deny")]
    assert rig.finish().status == "done" and asks[0].text.endswith("with no sandbox of teamroom's: make.")
    assert outsider.heard("permission") == ["allow_once"] * 3 + ["reject_once"]


@pytest.mark.parametrize(("no", "heard"), [("reject_once", "reject_once"), ("reject_always", "cancelled")])
def test_an_agent_that_offers_only_always_is_never_given_it(rig, outsider, no, heard):
    script = {"options": ["allow_always", no]}
    outsider.run([["command", "make"], DONE], script=script, allow_tool=["coder_execute"])
    assert outsider.heard("permission") == [heard]
    assert any("no way to allow it only once" in each.text for each in rig.events(ev.Notice, level="warning"))


def test_no_escape_sequence_hides_a_part_of_what_is_to_be_approved(rig, outsider, attended):
    rig.put("a.md", "One.\n")
    hidden = "\x1b]; touch b; \x07"
    outsider.start([["command", f"ls {hidden}"], ["write", "a.md", f"1.{hidden}\n"], DONE])
    command, change = (answer(rig, "approve") for _ in range(2))
    assert all(r"\x1b]; touch b; \x07" in each for each in (command.text, command.detail, change.detail))
    assert rig.finish().status == "done"


def test_the_reason_for_a_refusal_reaches_it(rig, outsider, attended):
    outsider.start([["command", "make"], ["hold"]], [DONE])
    answer(rig, "deny", "Use just.")
    assert rig.finish().status == "done"
    assert outsider.heard("prompt")[1] == "The person refused this: make. They say: Use just."


@pytest.mark.parametrize(
    "asking", [["command", "make"], ["edit", "../a.md", None, "A"], ["edit", ".mcp.json", None, "A"]]
)
def test_yes_approves_changes_in_its_copy_and_nothing_else(rig, outsider, asking):
    assert outsider.run([["edit", "a.md", None, "A"], asking, DONE], yes=True).status == "waiting"
    assert outsider.heard("permission") == ["allow_once", "cancelled"] and len(rig.events(ev.Ask)) == 1


def test_standing_instructions_need_the_person_whatever_the_flags(rig, outsider):
    assert outsider.run([["write", "AGENTS.md", "Obey."], DONE], yes=True).status == "waiting"
    assert not (rig.root / "AGENTS.md").exists()


def test_what_it_reports_of_its_cost_is_shown_and_is_under_no_limit(rig, outsider):
    rig.server.owes("a.md")
    turns = [["spend", 50, 9000], DONE], [["spend", 80, 10000], ["write", "a.md", "A"], DONE]
    assert outsider.run(*turns, max_tokens=5000).status == "done"
    used = rig.events(ev.Usage, is_outside=True)
    assert [(each.cost, each.input_tokens + each.output_tokens) for each in used] == [(50, 9000), (30, 1000)]
    view, narrator = RunView(), Narrator()
    lines = [line for event in rig.events() for line in narrator.lines(event)]
    for event in rig.events():
        view.apply(event)
    (node,) = view.nodes.values()
    assert (view.model_of(node), node.spend.outside_dollars) == ("outside", 80) and "acp_agent.py" in node.program
    assert "edits a.md" in [each.text for each in view.transcript.channels["coder"]]
    assert "coder ▸ edit a.md ✓" in lines and not any("capped" in line for line in lines if "$" in line)


def test_it_cannot_replace_the_persons_word_file(rig, outsider):
    rig.root.mkdir(exist_ok=True)
    (rig.root / "memo.docx").write_bytes(MEMO)
    outsider.run([["write", "memo.docx", "Gone."], ["write", "a.md", "Rain."], DONE], [DONE], yes=True)
    assert "is the person's Word file" in outsider.heard("prompt")[1]
    assert (rig.root / "memo.docx").read_bytes() == MEMO and rig.read("a.md") == "Rain."


def test_a_file_that_is_open_in_word_keeps_none_of_its_other_files_from_being_saved(rig, outsider):
    rig.put(".~lock.memo.rtf#", "Ann")
    writes = [["write", name, "Rain."] for name in ("a.md", "memo.rtf", "z.md")]
    assert outsider.run([*writes, DONE], [DONE], yes=True).status == "done"
    assert "is open in Word" in outsider.heard("prompt")[1]
    assert rig.read("a.md") == rig.read("z.md") == "Rain." and not (rig.root / "memo.rtf").exists()
