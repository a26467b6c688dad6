"""Pacing, as the agent's own clock sees it. Load can only add time, so only floors are checked."""

import json

from tests.runner.inline_agents import play

TIMER = """
import json, sys, time
input()
waits = []
for line in ['{"tool":"press","args":{"key":"a"}}', '{"tool":"nonesuch"}', "{", '{"tool":"stop"}']:
    began = time.monotonic()
    print(line, flush=True)
    input()
    waits.append(time.monotonic() - began)
print(json.dumps(waits), file=sys.stderr)
"""


async def test_an_action_a_refusal_and_an_ending_all_wait_for_the_beat(host, tmp_path):
    run = await play(host, tmp_path, TIMER, time={"pace_ms": 200})
    waits = json.loads((run.folder / "agent.log").read_text())
    assert (run.status, run.result.games[0].refused_calls) == ("completed", 2)
    assert [wait >= 0.199 for wait in waits] == [True] * 4, waits
