"""Three independent lanes of four steps: 34,650 schedules in at most 200 page runs.

On a page that takes a minute, so it is played there only with `WEBMCP_FULL_SIZE=1`. Otherwise the runs are
counted at full size without a page, and a smaller race shows that a page takes just those counted.
"""

import os

from inspector.races.report import Move
from inspector.races.search import fill
from inspector.races.search_space import Budget, Position
from inspector.races.state_graph import StateGraph

LANES = "abc"
FULL_SIZE = dict.fromkeys(LANES, 4)
# Each lane goes first twice.
REHEARSALS = 2 * len(LANES)


class Tally:
    """As a page, it has to start again for any schedule that does not go on from its last."""

    def __init__(self, steps):
        self.steps, self.runs, self.played = steps, 1, ()

    async def play(self, schedule):
        self.runs += schedule[: len(self.played)] != self.played
        self.played, done = schedule, tuple(map(schedule.count, LANES))
        left = tuple(lane for lane in LANES if schedule.count(lane) < self.steps[lane])
        return Position(done, left, tuple(Move(lane=lane, index=0, part=0, label=lane) for lane in schedule))


async def counted(steps):
    await fill(graph := StateGraph(), [tally := Tally(steps)], Budget())
    return graph.count_schedules().schedules, graph.states, tally.runs + REHEARSALS


async def test_the_runs_that_the_search_needs():
    schedules, states, runs = await counted(FULL_SIZE)
    assert (schedules, states) == (34_650, 125) and runs <= 200


async def test_a_page_takes_no_more_runs_than_that(search):
    steps = FULL_SIZE if os.environ.get("WEBMCP_FULL_SIZE") else {"a": 2, "b": 2, "c": 1}
    lanes = {lane: [{"call": "bump", "args": {"id": lane}}] * steps[lane] for lane in LANES}
    report = await search(
        "<p id=a>0<p id=b>0<p id=c>0", "tool('bump', ({id}) => ++$('#' + id).textContent)", lanes
    )
    assert report.passed, report.verdict
    assert (report.schedules, report.states, report.runs) == await counted(steps)
