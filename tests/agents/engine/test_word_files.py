"""Whole runs on a Word file, and the review of what they did to it."""

import asyncio
import re
from contextlib import suppress

import pytest

from teamroom.tui.screen.state import file_history, sheet
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import editable
from teamroom.workspace.word import editing
from tests.support import tracked
from tests.support.scripted import call, cast, in_turn, plan, step, write
from tests.support.word_files import MEMO, commented, paragraph, table, word_file

NAME, AGENTS = "memo.docx", ["assistant"]
TRUE, FALSE = "Ada Brenn built the lighthouse in 1871", "The ferry stops for 9 weeks."
READ, SEARCH = call("read_document", file_name=NAME), call("search_sources", query="Who built the lighthouse?")


def edit(old=None, new=None, **more):
    return call("edit_document", file_name=NAME, old=old, new=new, **more)


def replies(**texts):
    return [{"comment": int(key[1:]), "text": text} for key, text in texts.items()]


@pytest.fixture
def memo(rig):
    rig.root.mkdir(exist_ok=True)
    (rig.root / NAME).write_bytes(MEMO)
    rig.server.owes((NAME, "edit"))
    return (rig.root / NAME).read_bytes


def revise(rig, *turns, **flags):
    return rig.run("Revise the memo", in_turn(*turns, "Done."), **{"team": "assistant", "yes": True} | flags)


def new_comments(content):
    return [each for id, each in tracked.comments(content).items() if id not in tracked.comments(MEMO)]


def review(rig, *changes, keep=False):
    rig.send(cmd.Review(file_name=NAME, changes=[each.key for each in changes], keep=keep))
    return sheet.of_file(rig.folder, NAME)


def test_new_statements_are_judged_and_their_evidence_and_flags_are_comments(rig, library, memo):
    rig.server.owes((NAME, "edit"), needs="search")
    added = edit("the margins", f"the margins\n\n{TRUE} [S1]. {FALSE}")
    finished = revise(rig, SEARCH, READ, added, sources=library)
    assert finished.status == "incomplete" and FALSE in finished.answer
    assert tracked.paragraphs(memo(), AGENTS).count(f"{TRUE}. {FALSE}") == 1 and tracked.rejects_to(
        memo(), MEMO, AGENTS
    )
    evidence, flag = (text for _, text, _ in new_comments(memo()))
    assert evidence.startswith("Source: ") and "lighthouse.md:1: “" in evidence and "1871" in evidence
    assert [author for author, _, _ in new_comments(memo())] == ["assistant", "teamroom"]
    assert flag == "Unsupported: the source does not have 9"
    now = sheet.of_file(rig.folder, NAME)
    assert [(now.text[slice(*each.span)], each.worst.verdict) for each in now.checked] == [
        (f"{TRUE} [S1].", "supported"),
        (FALSE, "unsupported"),
    ]
    rig.send(cmd.Dismiss(run="r1", claim=FALSE))
    assert [text for _, text, _ in new_comments(memo())] == [evidence]
    assert not review(rig, *now.changes).changes and memo() == MEMO


def test_evidence_is_found_for_a_statement_that_cites_none(rig, library, memo):
    rig.server.owes((NAME, "edit"), needs="search", citations=False)
    assert revise(rig, SEARCH, edit("the margins", f"the margins\n- {TRUE}."), sources=library).status == "done"
    ((author, text, _),) = new_comments(memo())
    assert author == "teamroom" and "lighthouse.md" in text and "[S" not in "".join(tracked.paragraphs(memo(), AGENTS))


def test_each_comment_gets_a_reply_and_what_it_says_can_bear_a_change_out(rig, memo):
    original = word_file_with("Bob", "It was 14%, not 12%.")
    (rig.root / NAME).write_bytes(original)
    first = edit("by 12%", "by 14% [S1]", replies=replies(c1="Corrected."))
    finished = revise(rig, READ, first, "Done.", edit(replies=replies(c2="No source says so.")))
    shown = rig.events(ev.ToolFinished)[0].result
    assert "Comment 1 by Bob, on “It fell by 12%.” in line 1: It was 14%, not 12%." in shown
    assert "comment 2 has no reply" in rig.events(ev.RetryPrompt)[0].text
    assert (finished.status, finished.answer) == ("done", "Done.")
    assert list(tracked.comments(memo()).values())[2:] == [
        ("assistant", "Corrected.", "0"),
        ("assistant", "No source says so.", "1"),
    ]
    now = review(rig, *sheet.of_file(rig.folder, NAME).changes)
    assert [len(each.remarks) for each in now.threads] == [1, 2] and tracked.rejects_to(memo(), original, ())


def word_file_with(author, comment):
    blocks = paragraph(commented(0, "It fell by 12%.")), paragraph(commented(1, "Prices will follow."))
    return word_file(*blocks, comments=[(author, comment), ("Ann", "Do we know that?")])


def test_a_reply_is_judged_and_gives_its_evidence_in_words(rig, library, memo):
    both = edit(replies=replies(c1=f"{TRUE} [S1].", c2=FALSE))
    finished = revise(
        rig, SEARCH, READ, both, "Done.", edit(replies=replies(c2="I found nothing on it.")), sources=library
    )
    assert FALSE in rig.events(ev.RetryPrompt)[0].text and finished.status == "done"
    first, second = (text for _, text, _ in new_comments(memo()))
    assert not any("Comment by assistant" in each.last for each in rig.server.named("claims"))
    assert first.startswith(f"{TRUE}.\nSource: ") and second == "I found nothing on it."


def test_in_a_team_it_is_the_writer_who_is_sent_back_for_replies(rig, memo):
    lead = in_turn(plan(step("1", "writer", "file", "Deal with the comments", file_name=NAME)), "Done.")
    writer = in_turn(edit(replies=replies(c1="It holds.")), "Done.", edit(replies=replies(c2="We do not.")), "Done.")
    finished = rig.run("Deal with the comments", cast(writing=lead, writer=writer), team="writing")
    assert (finished.status, finished.answer) == ("done", "Done.")
    assert [(author, parent) for author, _, parent in new_comments(memo())] == [("writer", "0"), ("writer", "1")]


def test_a_comment_left_without_a_reply_is_named_unless_the_work_was_elsewhere(rig, memo):
    assert revise(rig, edit("Watch the", "Mind the")).answer == "Done."
    assert "comments 1, 2 have no reply" in revise(rig, edit("Demand should", "Demand may")).answer


def test_changes_are_kept_put_back_and_commented_on_one_at_a_time(rig, memo):
    rows, item = edit("| Intel | 54.2 |\n", ""), edit("1. Scope", "1. Aim: to compare.\n2. Scope")
    revise(rig, READ, item, rows, edit("Watch the", "Mind the"))
    added, row, words = sheet.of_file(rig.folder, NAME).changes
    assert "Aim" in added.new and "Intel" in row.old and "Mind" in words.new
    revised = memo()
    assert len(review(rig, added, keep=True).changes) == 2 and memo() == revised
    (words,) = review(rig, row).changes
    assert "54.2" in tracked.paragraphs(memo(), AGENTS) and "Aim: to compare." in tracked.paragraphs(memo(), AGENTS)
    assert tracked.rejects_to(memo(), MEMO, AGENTS)
    rig.send(cmd.UndoReview(file_name=NAME))
    assert memo() == revised

    id = rig.send(cmd.Comment(file_name=NAME, text="Stronger", quote="- Mind the margins")).text
    rig.server.script = lambda asked: "Done." if asked.results else edit("Mind the", "Guard the")
    rig.send(cmd.Start(goal="", setup=rig.setup(yes=True), follows="r1", comments=(id,)))
    assert rig.finish().status == "done"
    now = sheet.of_file(rig.folder, NAME)
    assert [each.state for each in now.comments] == ["resolved"] and len(now.changes) == 1
    assert [each.state for each in review(rig, *now.changes).comments] == ["put back"] and memo() == revised


def test_a_paragraph_that_was_split_is_one_change(rig, memo):
    revise(rig, edit("12%. See", "12%.\n\nSee"), edit("Watch the", "Mind the"), edit(replies=replies(c1="Done.")))
    split, _ = sheet.of_file(rig.folder, NAME).changes
    assert len(review(rig, split).changes) == 1
    assert tracked.paragraphs(memo(), AGENTS) == [each.replace("Watch", "Mind") for each in tracked.paragraphs(MEMO)]
    assert tracked.parts(memo())["word/document.xml"].count(b'w:author="assistant"') == 2


def test_a_change_to_the_persons_words_is_approved_first_and_has_a_version_to_go_back_to(rig, memo):
    assert (
        revise(rig, edit("Watch the", "Mind the", replies=replies(c1="Yes.", c2="No.")), yes=False).status == "waiting"
    )
    (ask,) = rig.events(ev.Ask)
    assert ask.detail.endswith("\n+Reply to comment 1: Yes.\n+Reply to comment 2: No.")
    assert "-- Watch the margins\n+- Mind the margins" in ask.detail and memo() == MEMO
    rig.send(cmd.Answer(ask=ask.id, verdict="approve"))
    assert rig.resume().status == "done" and "+- Mind the margins" in file_history.read(rig.folder, NAME)[0][2]
    rig.send(cmd.Restore(file_name=NAME, version=1))
    assert memo() == MEMO


def test_a_rewind_takes_the_edit_back(rig, memo):
    revise(rig, READ, edit("Watch the", "Mind the"))
    rig.server.script = lambda asked: "It needs no change."
    rig.send(cmd.Rewind(run="r1", seq=rig.events(ev.ToolFinished)[0].seq, setup=rig.setup()))
    rig.finish()
    assert memo() == MEMO


def test_no_tool_puts_plain_text_in_a_word_file(rig, memo):
    outline = call("create_outline", file_name="new.docx", points=["One"])
    results = rig.use(write(NAME, "The end.", append=True), write("new.docx", "Hello"), outline, yes=True)
    assert "Watch the margins\nThe end." in "\n".join(tracked.paragraphs(memo(), AGENTS))
    assert all("can only be edited" in each for each in results[1:]) and not (rig.root / "new.docx").exists()
    assert "with edit_document" in rig.use(write(NAME, "All is well."), yes=True)[0]
    assert tracked.rejects_to(memo(), MEMO, AGENTS) and "All is well." not in tracked.paragraphs(memo(), AGENTS)


def test_a_miss_gives_away_nothing_hidden_and_formatting_alone_is_no_edit(rig, memo):
    hidden, gone, bold = rig.use(edit("billion SECRET in", "x"), edit("in 2022the", "x"), edit("Demand", "**Demand**"))
    assert hidden.count("SECRET") == 1 and "The nearest text is" in hidden and "not in the file" in gone
    assert "changes no words" in bold and memo() == MEMO


def test_inserts_go_by_the_lines_that_the_agent_was_shown(rig):
    rig.root.mkdir(exist_ok=True)
    (rig.root / NAME).write_bytes(word_file(table(["a", "b"], ["1", "2"]), paragraph("Last."), header="Draft"))
    shown, _ = rig.use(READ, edit(inserts=[{"line": 6, "text": "Before it."}]))
    assert shown.split("\n")[6] == "Last."
    assert tracked.paragraphs((rig.root / NAME).read_bytes(), AGENTS)[4:6] == ["Before it.", "Last."]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("From the 10-K.", f"{FALSE[:-1]} [S1]."),
        ("Draft for the board", FALSE),
        ("Outlook", f"Outlook\n\n~~~~\n\n{FALSE}"),
    ],
    ids=["cited in a footnote", "in a header", "after a line of tildes"],
)
def test_a_statement_is_judged_and_flagged_wherever_it_stands(rig, library, memo, old, new):
    rig.server.owes((NAME, "edit"), needs="search")
    assert revise(rig, SEARCH, edit(old, new), sources=library).status == "incomplete"
    assert new_comments(memo())[-1][1].startswith("Unsupported: the source does not have 9")
    assert not review(rig, *sheet.of_file(rig.folder, NAME).changes).changes and memo() == MEMO


def test_only_what_is_new_is_judged_when_numbers_move(rig, library, memo):
    rows = table(["No.", "Term"], [paragraph(style="ListNumber"), "The rent is 40 crowns."])
    denial = paragraph("Nobody says: the ferry stops for 9 weeks.")
    (rig.root / NAME).write_bytes(word_file(denial, rows, paragraph("Rent is due.", style="ListNumber")))
    rig.server.owes((NAME, "edit"), needs="search")
    row = edit("| 1. | The rent", "| 1. | The tide is 9 m. |\n| 2. | The rent")
    item = edit("3. Rent", "3. the ferry stops for 9 weeks.\n4. Rent")
    revise(rig, SEARCH, READ, row, item, sources=library)
    assert {each.text for each in rig.events(ev.Citations, file_name=NAME)[-1].claims} == {
        "| 1. | The tide is 9 m. |",
        "the ferry stops for 9 weeks.",
    }
    assert len(sheet.of_file(rig.folder, NAME).changes) == 2


def test_a_citation_that_would_stay_in_the_text_is_refused(rig, library, memo):
    forms = ("[Source: S1]", "`[S1]`", "[s1]")
    results = rig.use(
        SEARCH, *(edit("the margins", f"the margins {each}") for each in forms), sources=library, yes=True
    )
    assert all("Cite it as [S1]" in each for each in results[1:]) and memo() == MEMO


@pytest.mark.parametrize("lock", ["~$memo.docx", ".~lock.memo.docx#"])
def test_a_file_that_is_open_in_word_is_not_changed(rig, memo, lock):
    revise(rig, edit("Watch the", "Mind the"))
    revised, changes = memo(), sheet.of_file(rig.folder, NAME).changes
    (rig.root / lock).write_text("Ann")
    with pytest.raises(Problem, match="is open in Word"):
        review(rig, *changes)
    (result,) = rig.use(edit("Mind the", "Guard the"), yes=True)
    assert "is open in Word" in result and lock in result and memo() == revised


def test_nothing_else_writes_to_a_file_that_is_open_in_word(rig, library, memo):
    rig.server.owes((NAME, "edit"), needs="search")
    revise(rig, SEARCH, edit("the margins", f"the margins\n\n{FALSE}"), sources=library)
    revised, first_result = memo(), rig.events(ev.ToolFinished)[0].seq
    (rig.root / "~$memo.docx").write_text("Ann")
    for command in (
        cmd.Dismiss(run="r1", claim=FALSE),
        cmd.Restore(file_name=NAME, version=1),
        cmd.Rewind(run="r1", seq=first_result, setup=rig.setup()),
    ):
        with pytest.raises(Problem, match="is open in Word"):
            rig.send(command)
    assert not rig.events(ev.Dismissed) and len(rig.events(ev.RunStarted)) == 1
    rig.server.owes()
    moves = call("move_document", file_name=NAME, to="b.docx"), call("delete_document", file_name=NAME)
    assert all("is open in Word" in each for each in rig.use(*moves, yes=True))
    assert memo() == revised and not (rig.root / "b.docx").exists()


def test_tracked_changes_from_before_the_run_are_not_the_agents_own_whatever_their_name(rig, memo):
    revise(rig, edit("Watch the", "Mind the"), edit("Mind the", "Heed the"))
    earlier = memo()
    assert b"Mind" not in tracked.parts(earlier)["word/document.xml"]
    revise(rig, edit("Heed the", "Guard the"), edit("Draft", "Final"))
    deleted = rb'<w:ins [^>]*"assistant"[^>]*><w:del [^>]*"assistant \(later\)"[^>]*><w:r>.{0,60}>Heed</w:delText>'
    assert re.search(deleted, tracked.parts(memo())["word/document.xml"])
    review(rig, *[each for each in sheet.of_file(rig.folder, NAME).changes if "Guard" in each.new])
    stamps = [re.findall(rb'w:date="([^"]+)"', tracked.parts(each)["word/document.xml"]) for each in (earlier, memo())]
    assert sorted(stamps[0]) == sorted(stamps[1]) and "Heed the margins" in tracked.paragraphs(memo(), AGENTS)


def test_a_reply_that_fails_its_check_is_marked_until_that_is_dismissed(rig, library, memo):
    both = edit(replies=replies(c1=f"{TRUE} [S1].", c2=FALSE))
    assert revise(rig, SEARCH, READ, both, sources=library).status == "incomplete"
    sound, failed = (text for _, text, _ in new_comments(memo()))
    assert failed == f"{FALSE}\nUnsupported: “{FALSE}”: the source does not have 9" and "Unsupported" not in sound
    rig.send(cmd.Dismiss(run="r1", claim=FALSE))
    assert [text for _, text, _ in new_comments(memo())] == [sound, FALSE]
    rig.send(cmd.Dismiss(run="r1", claim=FALSE, undone=True))
    assert [text for _, text, _ in new_comments(memo())] == [sound, failed]


def test_other_kinds_of_word_file_are_refused_with_the_way_out(rig):
    results = rig.use(*(write(f"memo.{each}", "Hello") for each in ("doc", "docm", "dotx")))
    assert all("saved as a .docx can be edited" in each for each in results)


def test_code_cannot_rewrite_the_persons_word_file_but_may_save_a_copy(rig, memo):
    code = "import docx; d = docx.Document('memo.docx'); d.add_paragraph({!r}); d.save({!r})"
    runs = [("A.", NAME), ("B.", "copy.docx"), ("C.", "copy.docx")]
    over, *copies = rig.use(
        *(call("run_python", code=code.format(*each)) for each in runs), yes=True, allow_tool=["run_python"]
    )
    assert "Only edit_document may change it" in over and memo() == MEMO
    assert all("Saved copy.docx" in each for each in copies)


def test_code_saves_none_of_its_files_if_one_is_open_in_word(rig):
    rig.put("~$memo.docx", "Ann")
    code = "import docx; docx.Document().save('memo.docx'); [open(f'{n}.txt', 'w').write(n) for n in 'az']"
    (result,) = rig.use(call("run_python", code=code), yes=True, allow_tool=["run_python"])
    assert "Nothing was written, as memo.docx is open in Word" in result and not rig.events(ev.FileChanged)


def test_a_run_ends_with_its_edits_and_verdicts_if_the_file_is_opened_before_it_is_marked(rig, library, memo):
    def script(asked):
        if asked.turn == 2:
            rig.put("~$memo.docx", "Ann")
        return in_turn(SEARCH, edit("the margins", f"the margins\n\n{FALSE}"), "Done.")(asked)

    rig.server.owes((NAME, "edit"), needs="search")
    finished = rig.run("Revise the memo", script, team="assistant", yes=True, sources=library)
    assert finished.status == "incomplete" and FALSE in finished.answer and FALSE in editable.decode(memo(), NAME)
    assert any("is open in Word" in each.text for each in rig.events(ev.Notice))


def test_the_engine_opens_no_word_file_on_its_loop(rig, library, memo, monkeypatch):
    on_the_loop, open_file = [], editing.WordFile

    def watched(*arguments):
        with suppress(RuntimeError):
            on_the_loop.append(asyncio.get_running_loop())
        return open_file(*arguments)

    monkeypatch.setattr(editing, "WordFile", watched)
    editable.word_contents.cache_clear()
    rig.server.owes((NAME, "edit"), needs="search")
    revise(rig, SEARCH, READ, edit("the margins", f"the margins\n\n{TRUE}."), edit("Draft", "Final"), sources=library)
    first, _ = sheet.of_file(rig.folder, NAME).changes
    editable.word_contents.cache_clear()
    assert len(review(rig, first).changes) == 1 and not on_the_loop


def test_an_edit_made_while_a_change_is_being_put_back_is_not_lost(rig, memo, monkeypatch):
    revise(rig, edit("Watch the", "Mind the"))
    theirs, put_back = word_file(paragraph("My own.")), editing.put_back

    def overtaken(*arguments):
        (rig.root / NAME).write_bytes(theirs)
        return put_back(*arguments)

    monkeypatch.setattr(editing, "put_back", overtaken)
    with pytest.raises(Problem, match="has changed since"):
        review(rig, *sheet.of_file(rig.folder, NAME).changes)
    assert memo() == theirs
