"""The replay of recorded traffic passes what is right, and fails what is not."""

from dataclasses import replace

import pytest
import yaml

from benchmarks.traffic import __main__ as traffic
from benchmarks.traffic import expected, replay, streams
from benchmarks.traffic.cassettes import Exchange

URL, MODEL = "https://api.anthropic.com/v1/messages", "claude-sonnet-4-6"
BLOCKS = [
    {"type": "thinking", "thinking": "Hm. " * 30, "signature": "s"},
    {"type": "text", "text": "Looking."},
    {"type": "tool_use", "id": "t", "name": "look", "input": {"at": "a " * 40}},
]
USAGE = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 10}
REPLY = {"model": MODEL, "role": "assistant", "content": BLOCKS, "stop_reason": "tool_use", "usage": USAGE}
STREAMED = Exchange("", URL, "messages", {"model": MODEL}, 200, streams.of("messages", REPLY))


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("REPLAY_API_KEY", "")  # so that the one which a replay sets is removed again


def test_the_sdk_reads_a_reply_back_from_the_stream_that_is_made_of_it():
    found = expected.of(STREAMED)
    assert (found.texts, found.calls, found.sent_back) == (["Looking."], [("look", {"at": "a " * 40})], ["s", "look"])
    assert found.tokens == (1000, 10, 900) and found.cost == pytest.approx((100 * 3 + 900 * 0.3 + 10 * 15) / 1e6)


@pytest.mark.parametrize(
    ("wrong", "kind"),
    [
        ({"texts": ["Look."]}, "text"),
        ({"calls": [("look", {"at": "b"})]}, "calls"),
        ({"tokens": (1000, 10, 0)}, "tokens"),
        ({"cost": 1.0}, "cost"),
        ({"sent_back": ["look", "s"]}, "reasoning"),
    ],
)
async def test_each_kind_of_difference_is_found(wrong, kind):
    faults = await replay.faults([(STREAMED, replace(expected.of(STREAMED), **wrong))])
    assert [each.partition(":")[0] for each in faults] == [kind]


async def test_a_folder_gives_a_row_for_each_provider_and_counts_what_it_leaves_out(tmp_path, capsys):
    def recorded(url, reply):
        request = {"method": "POST", "uri": url, "parsed_body": {"model": MODEL}}
        return {"request": request, "response": {"status": {"code": 200}, "parsed_body": reply}}

    searching = REPLY | {"content": [{"type": "server_tool_use"}]}
    interactions = [recorded(URL, REPLY), recorded(URL, searching), recorded("https://a.example/m:generateContent", {})]
    (tmp_path / "a.yaml").write_text(yaml.safe_dump({"interactions": interactions}))
    assert await traffic.main(tmp_path) == 0
    printed = capsys.readouterr().out
    assert "| anthropic, messages | 1 | 0 | 1 | 1 | 1 |" in printed and printed.count("Left out: 1 ") == 2
