"""What a manifest app posts to the hub."""

import asyncio
import json
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from inspector import Inspector
from tests.fuzz.mutation import examples, mutated, mutated_bytes
from tests.fuzz.recordings import use
from tests.manifest.conftest import hub_key  # noqa: F401
from tests.manifest.support import SAMPLE, hub_client
from tests.manifest.test_hub import stream

STATE = {"count": 1, "grid": [[0, 0]], "password": "open-sesame"}
REPORT = {"state": STATE, "actor": "human", "action": "add", "params": {"amount": 1}}
REPORT |= {"result": {"ok": False, "error": "No."}, "error": None}


def bodies():
    """Each is the end of an object, so that the test can begin it with the right session."""
    made = []

    @examples(80)
    @given(
        mutated(REPORT).map(lambda report: json.dumps(report).encode())
        | mutated_bytes(json.dumps(REPORT).encode()),
        st.booleans(),
    )
    def collect(body, answers_a_call):
        made.append((body[1:], answers_a_call))

    collect()
    return made


async def test_a_report_is_taken_or_refused_and_the_recording_stays_sound(tmp_path):
    sequence, statuses = count(1), set()
    async with (
        Inspector(SAMPLE, timeout=0.01, record=tmp_path / "r.wmcp") as inspector,
        hub_client() as http,
        stream(http, "one") as (session, event),
    ):
        inspector.settings.timeout = 60

        async def post(end, ack=None):
            start = json.dumps({"session": session, "sequence": next(sequence), "ack": ack})[:-1]
            return await http.post("reports", content=f"{start},".encode() + end)

        sound = json.dumps({"state": STATE}).encode()[1:]
        await post(sound)
        for end, answers_a_call in await asyncio.to_thread(bodies):
            step = answers_a_call and await inspector.start_call("add")
            answer = await post(end, (await event())["id"] if step else None)
            assert answer.status_code in (204, 400), end
            statuses.add(answer.status_code)
            if step:
                await inspector.cancel(step)
        assert (await post(sound)).status_code == 204 and inspector.read("app") == STATE
    assert statuses == {204, 400}
    for name in ("show", "show --json", "export html", "export jsonl", "audit"):
        use(tmp_path / "r.wmcp", name)
