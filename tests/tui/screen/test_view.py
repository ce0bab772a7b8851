"""A busy team as the screen's view model has it, from events alone."""

import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.tui.screen import keys
from teamroom.tui.screen.state import activity, habits, routing, tiling, tree
from teamroom.tui.screen.state.digest import Digest
from teamroom.tui.screen.state.labels import Labels
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import entries, work
from teamroom.tui.screen.widgets import run_bar
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals

CITIES = ("Warsaw", "New York", "New Delhi")
TASK = "Summarise what the sources say about the population and climate of {}, with a citation for every claim"
LEAD, SEARCHER, WRITER = ("desk",), ("desk", "searcher"), ("desk", "writer")
MEMBERS = {"desk": {"members": ["searcher", "writer"]}, "searcher": {}, "writer": {"model": "lab:large"}}


class Desk(RunView):
    """Three searchers and a writer at work."""

    def __init__(self):
        super().__init__()
        steps = [
            ev.Step(id=f"r{n}", task=TASK.format(c), owner="searcher", deliverable="finding", state="running")
            for n, c in enumerate(CITIES, 1)
        ]
        steps.append(ev.Step(id="w", task="Write it up", owner="writer", deliverable="file", state="running"))
        self.tell(ev.RunStarted(goal="Compare", team="desk", model="scripted", members=MEMBERS))
        self.tell(ev.Node(path=LEAD, state="running"), ev.Plan(path=LEAD, steps=steps, made_by="model"))
        for step in steps:
            at = {"path": (*LEAD, step.owner), "step": step.id}
            self.tell(ev.Node(**at, state="running"))
            self.tell(ev.Message(**at, sender="desk", to=step.owner, channel="desk", text=step.task))

    def tell(self, *events):
        for event in events:
            event.seq, event.run, event.time = self.last_seq + 1, "r1", datetime.now(UTC).isoformat()
            self.apply(event)

    def finish(self, step, result="Found."):
        self.tell(ev.Node(path=SEARCHER, step=step, state="done", result=result))

    def reply(self, to, text, sender="you", path=SEARCHER):
        at = {"path": path, "step": f".{to}"}
        self.tell(ev.Node(**at, state="running", answers=to))
        self.stream(signals.Delta(**at, text=text[:3]))
        self.tell(ev.Replied(**at, text=text))
        self.tell(ev.Message(**at, id=f"{to}r", reply_to=to, sender=path[-1], to=sender, channel="desk", text=text))
        self.tell(ev.Node(**at, state="done", answers=to, result=text))

    @property
    def entries(self):
        return self.transcript.channels["desk"]

    def rows(self, width=110, later=0):
        rows = tree.team(self, lambda _: False).items()
        looks = {"names": 16, "is_closed": False, "is_roomy": True}
        lines = (work.member_row(self, each, time.time() + later, width, stems=stems, **looks) for each, stems in rows)
        return [" ".join(line.plain.split()) for row in lines for line in row]


def drawn(entry, **setting):
    return [line.plain.rstrip() for line in entries.lines(entry, 60, {}, entries.Setting(**setting))]


def question(id="m1", **more):
    fields = {"sender": "you", "to": "searcher", "to_step": "r2", "text": "Which year?", "wait": True} | more
    return ev.Message(id=id, channel="desk", **{"path": SEARCHER} | fields)


def typed(desk, text="Which year?"):
    desk.tell(ev.Steer(id="s1", text=text, to="all", state="queued", is_unread=True))
    return desk.entries[-1]


def withdrawal():
    return ev.Steer(id="s1", text="Which year?", to="all", state="withdrawn")


def on_the_model(step, text, heard_after=0):
    return signals.Waiting(path=SEARCHER, step=step, text=text, since=time.time(), heard=time.time() + heard_after)


@pytest.mark.parametrize("text", ["thinking", "deciding", "preparing write_document", "checking claims"])
def test_a_model_that_falls_silent_has_stalled_whatever_it_was_at_but_not_a_call_that_is_queued(text):
    (desk := Desk()).crew.wait(on_the_model("r1", text, heard_after=100))
    desk.crew.wait(signals.Waiting(path=SEARCHER, step="r2", text=text, since=time.time()))
    stalled = [[each.step for each in activity.stalled(desk, time.time() + later)] for later in (110, 140)]
    assert stalled == [[], ["r1"]]


@pytest.mark.parametrize(
    ("fields", "state", "text"),
    [
        ({"holdup": signals.Holdup.QUEUE}, "waiting", "whatever"),
        ({"holdup": signals.Holdup.RATE_LIMIT}, "stalled", "whatever"),
        ({"tool": "shout"}, "running", "about to use shout"),
    ],
)
def test_a_wait_is_told_by_its_fields_and_not_by_its_words(fields, state, text):
    (desk := Desk()).crew.wait(signals.Waiting(path=SEARCHER, step="r1", text="whatever", **fields))
    assert activity.of(desk, desk.in_hand["r1"], time.time())[:2] == (state, text)


def test_each_worker_has_a_row_that_says_what_it_does_and_a_stalled_one_looks_different():
    desk = Desk()
    desk.tell(ev.ToolCalled(path=SEARCHER, step="r1", call="c", name="web_search", arguments={"query": "census"}))
    desk.crew.wait(on_the_model("r2", "waiting for the model"))
    desk.crew.wait(on_the_model("r3", "thinking", heard_after=38))
    desk.tell(ev.Usage(path=WRITER, step="w", input_tokens=5, output_tokens=5, cost=0.25))
    desk.tell(question(sender="writer", path=WRITER, step="w"))
    assert desk.rows(130, later=40) == [
        "◐ desk waiting for 4 workers scripted $0.25 40s",
        "├ ● searcher-1 Summarise … and climate of Warsaw searching the web for “census” 40s scripted 40s",
        "├ ▲ searcher-2 Summarise … and climate of New York no word from the model 40s scripted 40s",
        "├ ● searcher-3 Summarise … and climate of New Delhi thinking 40s scripted 40s",
        "└ ◐ writer Write it up waiting for searcher-2 to reply 40s lab:large $0.25 40s",
    ]
    desk.stream(signals.Delta(path=SEARCHER, step="r2", text="It"))
    desk.crew.wait(signals.Waiting(path=SEARCHER, step="r2"))
    assert activity.of(desk, desk.workers.get("r2"), time.time()) == ("running", "typing", None)


def test_a_narrow_row_keeps_why_a_worker_is_held_up_and_a_finished_one_keeps_its_task():
    (desk := Desk()).finish("r1")
    desk.crew.wait(on_the_model("r2", "waiting for the model"))
    desk.tell(ev.Usage(path=WRITER, step="w", input_tokens=5, output_tokens=5, cost=0.25))
    desk.tell(question(sender="writer", path=WRITER, step="w"))
    rows = desk.rows(76, later=170)
    assert "climate of Warsaw" in rows[1] and "New York no word from the model 2m50s" in rows[2]
    assert desk.rows(44, later=9)[-1] == "waiting for searcher-2 to reply 9s"


def test_the_list_of_runs_tells_of_a_stall_unless_the_run_asks_something():
    (desk := Desk()).crew.wait(on_the_model("r2", "waiting for the model"))
    assert [run_bar.need(desk, time.time() + later).plain for later in (0, 40)] == ["● 0/4", "▲ 1 stalled"]
    desk.tell(ev.Ask(path=LEAD, id="a1", text="Which?", call="c", kind="question", state="open"))
    assert run_bar.need(desk, time.time() + 40).plain == "◐ needs your answer"


def test_the_digest_tells_once_of_another_run_that_ended():
    left = (desk := Desk()).last_seq
    assert Digest.of_others([desk], left) is None
    desk.tell(ev.FileChanged(path=WRITER, file_name="report.md", version=1, author="writer", hash="b"))
    desk.tell(ev.RunFinished(status="done", answer="", files=[]))
    assert Digest.of_others([desk], left).lines == [("done", "Run r1", "“Compare”: done · report.md (writer)")]
    assert Digest.of_others([desk], desk.last_seq) is None


@given(st.integers(20, 200))
def test_a_row_fits_any_width(width):
    assert all(len(row) <= width for row in Desk().rows(width, later=4000))


@pytest.mark.parametrize(
    ("tasks", "width", "labels"),
    [
        ([TASK.format(each) for each in CITIES], 12, list(CITIES)),
        (
            [TASK.format("Oslo"), TASK.format("Rome"), "Write it"],
            30,
            ["Summarise … climate of Oslo", "Summarise … climate of Rome", "Write it"],
        ),
        (["Read a.md", "Read b.md"], 12, ["Read a.md", "Read b.md"]),
        (["Look up the size of Oslo", "Look up the age of Oslo"], 12, ["the size", "the age"]),
    ],
)
def test_a_label_keeps_what_tells_its_task_from_the_others(tasks, width, labels):
    found = Labels()
    for task in tasks:
        found.add(task)
    assert [found.of(task, width) for task in tasks] == labels


@given(
    st.lists(st.lists(st.sampled_from(["a", "find", "population", "城市"]), max_size=12).map(" ".join)),
    st.integers(1, 60),
)
def test_any_label_fits_and_is_not_empty(tasks, width):
    found = Labels()
    for task in tasks:
        found.add(task)
    assert all(bool(task) <= len(found.of(task, width)) <= width for task in tasks)


def test_a_hand_off_opens_with_its_result():
    (desk := Desk()).finish("r1", "1.8 million.")
    opened = drawn(desk.entries[0], inside=[])
    assert "desk → searcher-1" in opened[0] and opened[0].endswith("✓") and opened[-1] == "│   1.8 million."


def test_a_job_that_only_replies_is_a_thread_and_no_worker():
    (desk := Desk()).finish("r2")
    before = [row.rpartition(" ")[0] for row in desk.rows()[1:4]], list(desk.plans.rewind_points)
    desk.tell(question(sender="writer", path=WRITER, step="w"))
    asked = desk.entries[-1]
    assert (asked.speaker, asked.addressee, asked.note) == ("writer", "searcher-2", "waits for a reply")
    desk.reply("m1", "2012.", sender="writer")
    reply = desk.entries[-1]
    assert asked.replies == [reply] and asked.note == "✓ answered" and desk.entries[-2] is asked
    assert (
        drawn(reply)[0] == "│ writer: Which year?" and "searcher-2 → writer" in drawn(reply, follows_question=True)[0]
    )
    assert ([row.rpartition(" ")[0] for row in desk.rows()[1:4]], desk.plans.rewind_points) == before
    assert desk.workers.get("r2").result == "Found." and desk.transcript.of(desk.workers.get("r2"))[1:] == [
        asked,
        reply,
    ]


def test_the_verdicts_on_a_reply_after_the_end_are_not_those_of_the_answer():
    desk, claims = Desk(), [ev.Claim("It is 2012.", "S1", "unsupported", "the source has 2010")]
    desk.tell(ev.Message(path=LEAD, sender="desk", to="you", channel="desk", text="The answer."))
    answer = desk.entries[-1]
    desk.tell(ev.RunFinished(status="done", answer="The answer.", files=[]), question())
    desk.tell(ev.Citations(path=SEARCHER, step=".m1", file_name=None, claims=claims, question="m1"))
    desk.reply("m1", "It is 2012 [S1].")
    assert (desk.status, desk.claims, answer.report) == ("done", {}, None)
    assert drawn(desk.entries[-1])[-1:] == ["│   ✗ unsupported: the source has 2010"]


@pytest.mark.parametrize("message_first", [True, False])
def test_what_is_taken_as_a_question_is_shown_once_and_not_as_withdrawn(message_first):
    entry = typed(desk := Desk())
    assert entry.note == "being read…"
    events = [
        question(to="desk", to_step=None, path=LEAD),
        withdrawal(),
        ev.Understood(steer="s1", intent="question", became="m1"),
    ]
    desk.tell(*events[:: 1 if message_first else -1])
    desk.reply("m1", "2012.", path=LEAD)
    assert [each.text for each in desk.entries[4:]] == ["Which year?", "2012."]
    assert (entry.note, entry.addressee, entry.replies) == ("a question", "desk", desk.entries[-1:])


def test_a_new_job_that_is_corrected_to_a_steer_stays_one_message():
    entry = typed(desk := Desk())
    desk.tell(withdrawal(), ev.Understood(steer="s1", intent="new_job", became="r2"))
    assert entry.note == "a new job, r2"
    desk.tell(ev.Steer(id="s2", text=entry.text, to="all", state="queued"))
    desk.tell(ev.Understood(steer="s1", intent="steer", became="s2", by_person=True))
    desk.tell(ev.Steer(id="s2", text=entry.text, to="all", state="delivered", path=SEARCHER, step="r3"))
    assert desk.entries[4:] == [entry] and entry.note == "a steer · ✓ read by searcher-3"


def test_a_new_teammate_joins_the_tree_and_can_be_addressed():
    (desk := Desk()).tell(ev.TeammateAdded(path=LEAD, name="fact checker", role="You check figures."))
    assert desk.rows()[-1] == "└ ○ fact checker" and "adds fact checker to the team" in drawn(desk.entries[-1])[0]
    assert routing.route("@Fact checker look", desk, None) == ("steer", "fact checker", "look")


@pytest.mark.parametrize(
    ("text", "kind", "to"),
    [
        ("@Searcher-2, be brief", "steer", "searcher-2"),
        ("@searcher be brief", "steer", "searcher"),
        ("@writer-1 be brief", "steer", "writer-1"),
        ("@all be brief", "steer", "all"),
        ("be brief, @nobody", "steer", "all"),
        ("@searcher-9 be brief", "unknown", "searcher-9"),
        ("@searcher.2 be brief", "unknown", "searcher.2"),
        ("@desk/searcher be brief", "unknown", "desk/searcher"),
        ("@@searcher be brief", "unknown", "@searcher"),
        ("#r1 be brief", "unknown", "r1"),
    ],
)
def test_an_unknown_name_never_reaches_everyone(text, kind, to):
    assert routing.route(text, Desk(), None)[:2] == (kind, to)


def test_nor_is_it_taken_for_an_answer_or_a_follow_up_and_only_a_real_file_is_attached(tmp_path):
    (desk := Desk()).tell(ev.Ask(path=LEAD, id="a1", text="Which?", call="c", kind="question", state="open"))
    assert routing.route("@nobody stop", desk, None).kind == "unknown"
    desk.tell(ev.RunFinished(status="done", answer="", files=[]))
    assert routing.route("@nobody stop", desk, None).kind == "unknown"
    (tmp_path / "style guide.md").write_text("Ahoy.")
    texts = ["@style guide.md is how", "@other.md is how", "@nobody see @style guide.md"]
    assert [routing.attaches(each, Folder(tmp_path), desk) for each in texts] == [True, False, False]


def test_a_question_that_a_stop_cuts_off_says_so_until_it_is_taken_up_again():
    (desk := Desk()).tell(question(), ev.RunFinished(status="stopped", answer="", files=[]))
    asked = desk.transcript.threads.sent["m1"]
    assert (asked.note, asked.tone) == ("not answered: the run ended first", "warning")
    desk.reply("m1", "1871.")
    assert (asked.note, asked.tone, len(asked.replies)) == ("a question", "plain", 1)


def test_the_digest_has_only_what_came_after_the_person_left():
    (desk := Desk()).finish("r1")
    left = desk.last_seq
    assert Digest.of(desk, left) is None
    desk.finish("r2")
    desk.tell(ev.Node(path=SEARCHER, step="r3", state="failed"))
    desk.tell(ev.FileChanged(path=WRITER, file_name="mine.md", version=1, author="you", hash="a", modified=1.0))
    desk.tell(ev.FileChanged(path=WRITER, file_name="report.md", version=1, author="writer", hash="b"))
    desk.tell(ev.Ask(path=WRITER, step="w", id="a1", text="May I?", call="c", kind="approval", state="open"))
    assert [line[1:] for line in Digest.of(desk, left).lines] == [
        ("Waits for you", "writer: May I?"),
        ("Failed", "New Delhi"),
        ("Finished", "New York"),
        ("Changed", "report.md (writer)"),
    ]
    assert desk.need == "needs your approval" and not any("mine.md" in each.text for each in desk.entries)


@pytest.mark.parametrize(
    ("size", "busy", "held", "rows", "shares"),
    [
        ((110, 38), "a", "", ["t", "a", "b"], (1, 4, 1)),
        ((110, 38), "ab", "", ["t", "a", "b"], (1, 4, 4)),
        ((110, 38), "", "", ["t", "a", "b"], (4, 1, 1)),
        ((80, 14), "b", "", ["b"], (4,)),
        ((80, 14), "b", "a", ["a", "b"], (4, 4)),
        ((110, 14), "abc", "", ["ab", "c"], (4, 4)),
        ((0, 0), "b", "a", ["a"], (4,)),
    ],
)
def test_room_goes_to_busy_channels_and_never_to_an_empty_one(size, busy, held, rows, shares):
    tiles = tiling.arrange("tabc", *size, held=set(held), busy=set(busy), shown=[], heard={"t": 1, "a": 2, "b": 3})
    assert tiles == (tuple(map(tuple, rows)), shares)


def test_busy_tiles_do_not_trade_places():
    heard = {"a": 1, "b": 2}
    assert tiling.arrange("tab", 80, 8, held=[], busy={"a", "b"}, shown=["a"], heard=heard).names == ["a"]


@pytest.mark.parametrize(
    ("seat", "offered"),
    [("judges", ["approve"]), ("speaks", ["always", "deny"]), ("interrupted", ["deny"]), (None, [])],
)
def test_a_seat_has_a_key_for_each_of_its_commands(seat, offered):
    assert list(keys.verdicts(ev.Ask(id="a1", text="", call="", kind="question", state="open", seat=seat))) == offered


def test_remembered_choices_rank_under_flags_and_variables_and_what_has_gone_is_dropped(tmp_path, monkeypatch):
    chosen = cmd.Setup(flags={"team": "debate", "sources": [str(tmp_path), str(tmp_path / "gone")], "model": "m"})
    kept = habits.to_remember(chosen, {})
    recalled = habits.recalled(cmd.Setup(standing={"team": "assistant"}), kept)
    assert (recalled.flags, recalled.standing) == ({}, {"team": "debate", "sources": [str(tmp_path)]})
    assert habits.to_remember(habits.without_sources(recalled), kept) == {"team": "debate"}
    assert "team" not in habits.with_known_team(recalled, dict(kept), ["assistant"]).standing
    monkeypatch.setenv("TEAMROOM_TEAM", "assistant")
    assert habits.recalled(cmd.Setup(standing={"team": "assistant"}), kept).standing["team"] == "assistant"
