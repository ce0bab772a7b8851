import asyncio
import random
from collections import Counter
from types import SimpleNamespace

import pytest

from teamroom.agents.models.gate import Gate

UNHEARD = SimpleNamespace(waiting=lambda _: None)


@pytest.mark.parametrize("seed", range(20))
async def test_no_call_is_in_flight_with_more_than_its_bound_and_a_cancelled_one_keeps_no_place(seed):
    chance, gate, in_flight, passed = random.Random(seed), Gate(), Counter(), []

    async def call(number, bound):
        async with gate.passed(bound, UNHEARD):
            passed.append(number)
            in_flight[bound] += 1
            try:
                assert in_flight.total() <= min(+in_flight)
                for _ in range(chance.randrange(5)):
                    await asyncio.sleep(0)
            finally:
                in_flight[bound] -= 1

    calls = [asyncio.create_task(call(number, chance.choice([1, 3, 8]))) for number in range(40)]
    for each in chance.sample(calls, 20):
        await asyncio.sleep(0)
        each.cancel()
    await asyncio.wait_for(asyncio.wait([*calls, asyncio.create_task(call(40, 1))]), 30)
    assert all(each.cancelled() or each.result() is None for each in calls)
    assert passed == sorted(passed) and passed[-1] == 40
