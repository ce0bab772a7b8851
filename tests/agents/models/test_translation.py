"""A message is translated once. No later request may differ for that."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.agents.models.messages import Request, Turn
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.models.wire import claude, responses, tool_modes
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import exchanges

words = st.text('a é"\n\ud83d', max_size=4)
calls = st.lists(st.builds(lambda text: ev.Call("c", "look", json.dumps({"at": text})), words), max_size=2)
turns = st.one_of(
    st.builds(Turn, st.sampled_from(["user", "tool"]), words),
    st.builds(Turn, st.just("assistant"), words, calls.map(tuple)),
)


@pytest.mark.parametrize("translate", [dict, responses.body, claude.body])
@given(system=words, conversation=st.lists(turns, min_size=1, max_size=8))
def test_each_request_is_sent_and_stored_as_if_it_were_made_anew(translate, system, conversation):
    stored = []
    for length in range(1, len(conversation) + 1):
        chat = tool_modes.body(Request(system, conversation[:length]), "native", Endpoint("m", "m", ""))
        anew = json.loads(ev.encode(translate(json.loads(json.dumps(chat)))))
        body = translate(chat)
        assert json.loads(ev.encode(body)) == anew == json.loads(exchanges.encoded(body))

        known = {hash(part): number for number, part in enumerate(stored)}
        new, parts = exchanges.packed(body, known, len(stored))
        stored += new
        assert exchanges.Exchange(ev.Exchanged(model="m", new=new, parts=parts, received={}), stored).sent == anew
        assert len(stored) == len(set(stored))
