import json

import pytest

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import Gate, call, cast, in_turn, plan, refusal, step, write

PICKER = ""
PAIR = 'start = "desk"\n[agents.ann]\n[agents.bob]\n[teams.desk]\nkind = "channel"\nmembers = ["ann", "bob"]\n'
TRIO = PAIR.replace('"bob"]', '"bob", "old cy"]').replace("[agents.bob]", '[agents.bob]\n[agents."old cy"]')
SEATED = PAIR.replace("[agents.bob]", '[agents.bob]\ninterrupt = "always"')


@pytest.fixture(autouse=True)
def verdicts(server):
    server.fields["verdict"] = lambda asked: {"accepts": asked.last.endswith(("Confirmed.", "Accepted.", "Correct."))}


def said(rig):
    return [(message.sender, message.text) for message in rig.events(ev.Message)[1:]]


def speakers(rig):
    return [sender for sender, _ in said(rig)]


def picks(*names):
    left = list(names)
    return lambda _: left.pop(0)


def test_two_members_alternate_with_no_picker_and_the_answer_is_the_last_real_message(rig):
    script = cast(ann=in_turn("Four?", "Done."), bob=in_turn("bob: It is 4.\nann: Thanks!", "**TERMINATE**"))
    rig.server.fields["answer"] = {"message": 2}
    end = rig.run("2 + 2?", script, team=rig.team(PAIR))
    assert (end.status, end.answer) == ("done", "It is 4.")
    assert said(rig) == [("ann", "Four?"), ("bob", "It is 4."), ("ann", "Done.")] and len(rig.server.asked) == 4
    assert [(each.to, each.channel, each.path) for each in rig.events(ev.Message)[1:2]] == [
        ("bob", "desk", ("desk", "ann"))
    ]
    assert [message["role"] for message in rig.server.by("bob")[1].messages] == ["system", "user", "assistant", "user"]


def test_a_mention_picks_and_otherwise_a_model_does_without_the_last_speaker(rig):
    members = {"ann": in_turn("@Old_Cy, go on.", "Four.\nTERMINATE"), "old cy": lambda _: "Hm.", "bob": lambda _: "So."}
    end = rig.run(
        "Go", cast(**members, **{PICKER: picks("ann", '{"next": "bob"}', "I choose Ann.")}), team=rig.team(TRIO)
    )
    assert speakers(rig) == ["ann", "old cy", "bob", "ann"] and end.answer == "Four."
    offered = [asked.body["response_format"]["json_schema"]["schema"] for asked in rig.server.by(PICKER)]
    assert [each["properties"]["next"]["enum"] for each in offered[1:]] == [["ann", "bob"], ["old cy", "ann"]]


def test_a_picker_that_names_nobody_is_asked_twice_and_then_the_order_decides(rig):
    rig.run("Go", lambda asked: "Hello" if asked.who else "zed", team=rig.team(TRIO + "max_rounds = 4"))
    assert speakers(rig) == ["ann", "bob", "old cy", "ann"] and len(rig.server.by(PICKER)) == 8


def test_terminate_over_nothing_is_not_done(rig):
    end = rig.run("Go", lambda _: "TERMINATE", team=rig.team(PAIR))
    assert (end.status, end.answer) == ("incomplete", "There is no answer.")


@pytest.mark.parametrize(("writes", "status"), [(True, "done"), (False, "incomplete")])
def test_a_talk_that_owes_a_file_is_told_so(rig, writes, status):
    def script(asked):
        wanted = writes and "poem.md has not been written" in asked.last
        return write("poem.md", "Roses") if wanted else "A fine poem.\nTERMINATE"

    team = rig.team(PAIR.replace("[agents.bob]", '[agents.bob]\ntools = ["write_document"]'))
    rig.server.owes("poem.md")
    end = rig.run("Write poem.md", script, team=team)
    assert (end.status, end.files) == (status, ["poem.md"] * writes)


def test_max_rounds_ends_with_limit_and_each_resume_grants_as_many_again(rig):
    end = rig.run("Go", lambda _: "More.", team=rig.team(PAIR))
    assert end.status == "limit" and len(said(rig)) == 10 and "max_rounds" in end.answer
    assert rig.resume().status == "limit" and speakers(rig) == ["ann", "bob"] * 10


def test_another_limit_grants_no_rounds(rig):
    assert rig.run("Go", lambda _: "More.", team=rig.team(PAIR + "max_rounds = 3"), max_calls=2).status == "limit"
    assert rig.resume(max_calls=50).status == "limit" and len(said(rig)) == 3


def test_a_nested_channel_gives_its_last_message_to_its_parent(rig):
    team = PAIR.replace('"desk"', '"top"', 1) + 'max_rounds = 2\n[teams.top]\nmembers = ["desk", "writer"]'
    top = in_turn(plan(step("1", "desk", "reply", "Name it"), step("2", "writer", "file", "Save it", ["1"])), "Skarn.")
    script = cast(top=top, ann=lambda _: "Ideas?", bob=lambda _: "Skarn", writer=in_turn(write("a.md", "Skarn"), "Ok"))
    assert rig.run("Go", script, team=rig.team(team)).status == "done"
    assert "“Name it”:\nSkarn" in rig.server.by("writer")[0].text and "Name it" in rig.server.by("ann")[0].text


def test_a_team_can_be_a_speaker(rig, library):
    team = PAIR.replace('"bob"]', '"research"]')
    script = cast(
        ann=in_turn("Who built the lighthouse?", "TERMINATE"),
        research=in_turn(plan(step("1", "searcher", "finding", "Who built it?")), "Ada Brenn [S1]"),
        searcher=in_turn(call("search_sources", query="lighthouse"), "Ada Brenn built it [S1]"),
    )
    end = rig.run("Go", script, team=rig.team(team), sources=library)
    assert (
        end.answer.startswith("Ada Brenn [S1]")
        and "ann: Who built the lighthouse?" in rig.server.by("research")[0].text
    )
    assert [each.sender for each in rig.events(ev.Message, channel="desk")] == ["you", "ann", "research"]


def test_the_person_types_a_seats_turn_or_lets_the_model(rig):
    script = cast(ann=lambda asked: f"Try {asked.turn}", bob=lambda _: "The model's turn")
    assert rig.run("Go", script, team=rig.team(SEATED + "max_rounds = 4")).status == "waiting"
    for ask, text, status in [("a1", "Shorter", "waiting"), ("a2", "", "waiting"), ("a3", "TERMINATE", "done")]:
        rig.send(cmd.Answer(ask=ask, text=text))
        assert (end := rig.resume()).status == status
    assert [text for _, text in said(rig)] == ["Try 0", "Shorter", "Try 1", "The model's turn", "Try 2"]
    assert end.answer == "Try 2" and rig.server.by("ann")[1].last == "bob: Shorter"


def test_yes_lets_the_model_take_a_seat_also_on_a_resume(rig):
    rig.run("Go", cast(ann=lambda _: "Four", bob=lambda _: "TERMINATE"), team=rig.team(SEATED))
    assert rig.resume(yes=True).answer == "Four" and rig.events(ev.Ask)[-1].state == "withdrawn"


def test_a_seat_in_a_supervisors_team_is_the_persons_too(rig):
    script = cast(desk=in_turn(plan(step("1", "bob", "reply", "Choose a colour"))))
    assert rig.run("Go", script, team=rig.team(SEATED.replace("channel", "supervisor"))).status == "waiting"
    rig.send(cmd.Answer(ask="a1", text="Green"))
    assert rig.resume().answer == "Green"


def test_interrupt_hands_over_and_the_answer_goes_to_whoever_asked(rig):
    script = cast(ann=in_turn("Which city?\nINTERRUPT.", "Oslo it is.\nTERMINATE"))
    assert rig.run("Go", script, team=rig.team(PAIR), yes=True).status == "waiting"
    rig.send(cmd.Answer(ask="a1", text="Oslo"))
    assert rig.resume().answer == "Oslo it is." and rig.server.asked[-1].last == "The person: Oslo"
    assert speakers(rig) == ["ann", "you", "ann"]


def test_a_steer_is_heard_before_the_end_and_keeps_its_place_in_the_talk(rig):
    gate = Gate()

    def ann(asked):
        return gate.hold("Hello.\nTERMINATE") if len(rig.server.asked) == 1 else "Bonjour."

    rig.start("Go", cast(ann=ann, bob=in_turn("Oui.", "TERMINATE")), team=rig.team(PAIR))
    gate.wait()
    rig.send(cmd.Say(text="In French"))
    gate.open()
    assert rig.finish().answer == "Bonjour."
    assert rig.server.by("bob")[0].last.endswith("The person: In French\n\nann: Bonjour.")
    assert all(asked.text.count("In French") == 1 for asked in rig.server.asked[1:])
    assert [each.path[-1] for each in rig.events(ev.Steer, state="delivered")] == ["ann", "bob"]


def test_a_direct_message_is_answered_by_its_addressee_and_seen_by_nobody_else(rig):
    gate = Gate()
    members = {
        "ann": lambda _: gate.hold("@bob go"),
        "old cy": lambda _: "@bob I am well.",
        "bob": lambda _: "TERMINATE",
    }
    rig.start("@ann start", cast(**members), team=rig.team(TRIO))
    gate.wait()
    rig.send(cmd.Say(text="How are you?", to="Old Cy"))
    gate.open()
    assert rig.finish().status == "done" and speakers(rig) == ["ann", "old cy"]
    assert [asked.who for asked in rig.server.asked if "How are you?" in asked.text] == ["old cy"]


@pytest.mark.parametrize(("fault", "status"), [(refusal(401, "No"), "failed"), ("", "incomplete")])
def test_a_failed_turn_is_retried_by_resume(rig, fault, status):
    assert rig.run("Go", cast(ann=lambda _: "Four?", bob=lambda _: fault), team=rig.team(PAIR)).status == status
    rig.server.script = lambda _: "Four.\nTERMINATE"
    assert rig.resume().status == "done" and said(rig)[-1] == ("bob", "Four.") and len(rig.server.by("ann")) == 1


def test_a_turn_can_be_cancelled(rig):
    gate = Gate()
    rig.start("Go", cast(ann=lambda _: gate.hold("Late"), bob=lambda _: "Four.\nTERMINATE"), team=rig.team(PAIR))
    gate.wait()
    rig.send(cmd.CancelStep(step="1"))
    assert rig.finish().answer == "Four." and speakers(rig) == ["bob"]


def test_rewind_goes_back_to_a_turn(rig):
    rig.run("Go", cast(ann=lambda _: "Four?", bob=lambda _: "No.\nTERMINATE"), team=rig.team(PAIR))
    rig.server.script = lambda _: "Yes.\nTERMINATE"
    rig.send(cmd.Rewind(run="r1", seq=rig.events(ev.Plan, made_by="talk")[-1].seq, setup=rig.setup(), feedback="Again"))
    assert rig.finish().answer == "Yes." and "Four?" in rig.server.asked[-1].text
    assert "No." not in rig.server.asked[-1].text and "Again" in rig.server.asked[-1].last


def test_review_answers_with_the_accepted_solution(rig):
    script = cast(solver=in_turn("5", "2 + 2 = 4.\nTERMINATE"), reviewer=in_turn("That is not correct.", "Confirmed."))
    assert rig.run("2 + 2?", script, team="review").status == "waiting"
    rig.send(cmd.Answer(ask="a1", verdict="approve"))
    end = rig.resume()
    assert (end.status, end.answer) == ("done", "2 + 2 = 4.")


def test_the_clients_feedback_reaches_the_solver_whose_new_solution_is_reviewed(rig):
    script = cast(solver=in_turn("4", "2 + 2 = 4"), reviewer=lambda _: "Accepted.", client=lambda _: "TERMINATE")
    rig.run("2 + 2?", script, team="review")
    rig.send(cmd.Answer(ask="a1", text="Correct, and now show your work"))
    assert rig.resume(yes=True).answer == "2 + 2 = 4" and "show your work" in rig.server.by("solver")[1].last
    assert [asked.who for asked in rig.server.asked] == ["solver", "reviewer", "solver", "reviewer", "client"]


@pytest.mark.parametrize(
    ("solver", "reviewer", "status"),
    [(["5"], "Wrong.", "limit"), (["5"], "Wrong. TERMINATE", "incomplete"), (["5", "TERMINATE"], "No.", "incomplete")],
)
def test_a_solution_never_accepted_is_not_done(rig, solver, reviewer, status):
    end = rig.run("2 + 2?", cast(solver=in_turn(*solver), reviewer=lambda _: reviewer), team="review", yes=True)
    assert end.status == status and "No solution was accepted. The last one was: 5" in end.answer


def test_a_small_model_reviews_in_the_same_way(rig):
    rig.server.without_tools()
    script = cast(solver=in_turn("5", "4"), reviewer=in_turn("It is 4.", "Correct."), client=lambda _: "Correct.")
    assert rig.run("2 + 2?", script, team="review", yes=True).answer == "4"


def test_a_small_model_is_asked_whether_the_talk_is_over(rig):
    rig.server.without_tools()
    moves = [json.dumps({"tool": name, "arguments": {}}) for name in ("reply", "end_chat")]
    end = rig.run("Go", lambda asked: moves.pop(0) if asked.format else asked.who, team=rig.team(PAIR))
    assert end.status == "done" and speakers(rig) == ["ann", "bob", "ann"]


def test_a_talk_of_nothing_but_claims_has_no_answer(rig):
    rig.server.fields["answer"] = {"message": 0}
    end = rig.run("Go", cast(ann=lambda _: "Task completed.", bob=lambda _: "Done. TERMINATE"), team=rig.team(PAIR))
    assert (end.status, end.answer) == ("incomplete", "Done.\nThere is no answer.")


def test_a_talks_result_is_reviewed_and_sent_back_once(rig):
    rig.server.owes(instructions=["In French"])
    rig.server.fields["review"] = lambda asked: {"unmet": [] if "Salut" in asked.text else ["In French"]}
    end = rig.run("Go", cast(ann=lambda _: "Hi.\nTERMINATE", bob=lambda _: "Salut.\nTERMINATE"), team=rig.team(PAIR))
    assert (end.status, end.answer) == ("done", "Salut.")


def test_a_mention_in_a_steer_that_another_heard_first_still_picks(rig):
    gate = Gate()
    members = {"ann": in_turn(gate.hold("Hm."), "@bob go"), "old cy": lambda _: "Fine.\nTERMINATE"}
    rig.start("@ann start", cast(**members), team=rig.team(TRIO))
    gate.wait()
    rig.send(cmd.Say(text="What do you think, @old cy?"))
    gate.open()
    assert rig.finish().status == "done" and speakers(rig) == ["ann", "old cy"]


def test_thanks_or_an_unanswered_question_is_no_answer_and_a_list_is_kept_whole(rig):
    roles = "The plan:\nann: research\nbob: writing"
    script = cast(ann=in_turn(roles, "You're welcome! TERMINATE"), bob=lambda _: "Thanks, that is all I needed.")
    rig.server.fields["answer"] = {"message": 1}
    assert rig.run("Go", script, team=rig.team(PAIR)).answer == roles
    assert "3. ann: You're welcome!" in rig.server.named("answer")[0].last
    rig.run("Go", lambda _: "Which topic?\nINTERRUPT", team=rig.team(PAIR))
    rig.send(cmd.Answer(ask="a1", verdict="deny"))
    assert rig.resume().status == "incomplete"


def test_a_steer_in_place_of_an_answer_closes_the_ask(rig):
    rig.run("Go", in_turn("Which?\nINTERRUPT", "Rain it is.\nTERMINATE"), team=rig.team(PAIR))
    rig.send(cmd.Say(text="Rain", to="ann", run="r1"))
    assert rig.resume().status == "done" and rig.events(ev.Ask)[-1].state == "withdrawn"


def test_a_client_who_gives_up_has_not_accepted(rig):
    rig.run("2 + 2?", cast(solver=lambda _: "5", reviewer=lambda _: "Correct."), team="review")
    rig.send(cmd.Answer(ask="a1", text="That is five. I give up.\nTERMINATE"))
    assert rig.resume().status == "incomplete"


def test_names_and_talk_in_other_languages(rig):
    team = 'start = "토론 방"\n[agents."小明"]\n[agents."Jürgen Groß"]\n[agents."민수"]\n'
    team += '[teams."토론 방"]\nkind = "channel"\nmembers = ["小明", "Jürgen Groß", "민수"]'
    members = {"小明": lambda _: "请@jürgen groß回答", "Jürgen Groß": lambda _: "@민수님, bitte"}
    script = cast(**members, **{"민수": lambda _: "答案是四。TERMINATE"})
    assert rig.run("@小明二加二等于几？", script, team=rig.team(team)).answer == "答案是四。"


def test_a_turn_that_has_been_posted_cannot_be_retried(rig):
    gate = Gate()
    script = cast(**{PICKER: lambda _: gate.hold("bob")}, ann=lambda _: "One.", bob=lambda _: "Two.\nTERMINATE")
    rig.start("@ann, begin", script, team=rig.team(TRIO))
    gate.wait()
    with pytest.raises(Problem, match="That turn is over"):
        rig.send(cmd.RetryStep(step="1"))
    gate.open()
    assert (rig.finish().status, len(rig.server.by("ann"))) == ("done", 1)


def test_a_speaker_who_says_nothing_after_a_refusal_is_asked_again(rig):
    rig.put("mine.md", "Mine")
    team = rig.team(PAIR.replace("[agents.ann]", '[agents.ann]\ntools = ["delete_document"]'))
    ann = in_turn(call("delete_document", file_name="mine.md"), "", "I left it.\nTERMINATE")
    assert rig.run("Tidy up", cast(ann=ann), team=team).status == "waiting"
    rig.send(cmd.Answer(ask="a1", verdict="deny"))
    end = rig.resume()
    assert (end.status, end.answer) == ("done", "I left it.")
