"""The limit on a reply, which providers reserve credit for, count against a rate, or set low by themselves."""

import json

import pytest

from teamroom.workspace.journal import events as ev
from tests.agents.models.test_providers import LIST, on
from tests.support.scripted import Raw, call, chunk, claims_in, in_turn, judge, refusal, sse


def limit_of(asked):
    return asked.body.get("max_tokens") or asked.body.get("max_completion_tokens")


def guarded(rig, guard):
    """A script whose every request, the contract's too, passes this guard first."""
    rig.server.fields["contract"] = lambda asked: guard(asked) or {"files": []}
    return lambda asked: guard(asked) or in_turn(LIST, "None.")(asked)


def affording(tokens):
    def guard(asked):
        if (wanted := limit_of(asked) or 128_000) > tokens:
            fix = "This request requires more credits, or fewer max_tokens."
            return refusal(402, f"{fix} You requested up to {wanted} tokens, but can only afford {tokens}.")
        return None

    return guard


@pytest.mark.parametrize(("tokens", "is_told"), [(40_000, False), (3919, True)])
def test_openrouter_is_asked_for_no_more_than_the_credit_covers(rig, tokens, is_told):
    assert rig.run("Go", guarded(rig, affording(tokens)), **on(rig, "openrouter")).answer == "None."
    assert any("running low" in each.text for each in rig.events(ev.Notice)) == is_told
    assert tokens / 2 < limit_of(rig.server.asked[-1]) <= tokens


def test_credit_that_covers_no_useful_reply_is_none(rig):
    end = rig.run("Go", guarded(rig, affording(200)), **on(rig, "openrouter"))
    assert end.status == "failed" and "no credit left" in end.answer


def test_credit_that_is_held_by_calls_in_flight_is_waited_for(rig):
    replies = iter([refusal(402, "The in-flight budget is used up", Retry_After=0.01), "Hello."])
    assert rig.run("Go", lambda _: next(replies), **on(rig, "openrouter")).answer == "Hello."


def test_groq_is_given_a_limit_that_fits_its_free_tier(rig):
    def guard(asked):
        wanted = len(json.dumps(asked.body)) // 4 + (limit_of(asked) or 0)
        said = f"Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested {wanted}"
        return refusal(413, said) if wanted > 8000 else None

    assert rig.run("Go", guarded(rig, guard), **on(rig, "groq")).answer == "None."
    assert limit_of(rig.server.asked[-1]) > 2048 and rig.events(ev.Profiled)[-1].window == 8000
    assert sum("8,000 tokens a minute" in each.text for each in rig.events(ev.Notice)) == 1


@pytest.mark.parametrize(
    "said",
    [
        "`max_completion_tokens` must be less than or equal to `8192`, the maximum value for `max_completion_tokens` "
        "is less than the `context_window` for this model",
        "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens for this model",
        "max_tokens is too large: 32000. This model supports at most 8192 completion tokens",
        "max_tokens (32000) exceeds model's maximum output tokens (8192)",
    ],
)
def test_a_model_that_cannot_write_so_much_is_asked_for_what_it_can(rig, said):
    script = guarded(rig, lambda asked: refusal(400, said) if limit_of(asked) > 8192 else None)
    assert rig.run("Go", script, **on(rig, "groq")).answer == "None." and limit_of(rig.server.asked[-1]) == 8192
    assert len({each.window for each in rig.events(ev.Profiled)}) == 1


def test_a_limit_that_overflows_the_window_by_itself_is_lowered(rig):
    script = guarded(rig, lambda asked: refusal(400, "maximum context length") if limit_of(asked) > 5000 else None)
    assert rig.run("Go", script, **on(rig, "openrouter", model="openrouter:unlisted")).answer == "None."


@pytest.mark.parametrize(("fits", "sizes", "supported"), [(2, [8, 4, 2, 2, 2, 2], 8), (0, [8, 4, 2, *[1] * 8], 0)])
def test_verdicts_that_are_cut_off_are_asked_for_in_halves(rig, fits, sizes, supported):
    cut_off = Raw(sse(chunk({"content": '{"verdicts": [{"claim": 1,'}, "length")))
    facts = "\n\n".join(f"Tower {number} was built in {1870 + number}." for number in range(1, 9))
    rig.put("towers.md", facts)
    rig.server.fields["claims"] = lambda asked: judge(asked) if len(list(claims_in(asked))) <= fits else cut_off
    script = in_turn(call("read_document", file_name="towers.md"), facts)
    end = rig.run("Go", script, team="assistant", sources=[str(rig.root / "towers.md")])
    assert [len(list(claims_in(each))) for each in rig.server.named("claims")] == sizes
    assert f"{supported} supported, 0 flagged, {8 - supported} unchecked" in end.made


def test_a_base_url_at_a_known_provider_gets_its_settings_and_not_its_key(rig):
    on(rig, "openrouter")
    rig.keys |= {"TEAMROOM_API_KEY": "for-the-base-url"}
    assert rig.run("Go", guarded(rig, affording(40_000)), team="assistant").answer == "None."
    assert {each.headers["authorization"] for each in rig.server.asked} == {"Bearer for-the-base-url"}
