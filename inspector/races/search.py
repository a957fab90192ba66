"""Tries each move from each state once, and turns what it finds into a report."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from inspector.races.report import Report
from inspector.races.search_space import Budget, Schedule, SchedulePlayer, SearchSpace, Stopped
from inspector.races.shrinking import examine
from inspector.races.state_graph import StateGraph, StateLink, StateNode

LONGEST_SCHEDULE = 400
# Replaying and shrinking may go this far past the bound, so that a search that ran out can still report.
_RUNS_TO_SHRINK = 300


async def fill(graph: StateGraph, players: Sequence[SchedulePlayer], budget: Budget) -> None:
    """Each player goes on from where it stands for as long as anything below is untried."""
    root = graph.node_at((), await players[0].play(()))
    progressed, busy = asyncio.Event(), 0

    async def work(player: SchedulePlayer) -> None:
        nonlocal busy
        here, played = root, Schedule()
        while True:
            found = _untried_below(here, played) or _untried_below(root, ())
            if found is None:
                if not busy:
                    return
                progressed.clear()
                await progressed.wait()
                continue
            node, route = found
            _check_bounds(graph, route, budget)
            lane = node.untried.pop(0)
            played, busy = (*route, lane), busy + 1
            position = await player.play(played)
            here, busy = graph.node_at(played, position), busy - 1
            node.links[lane] = StateLink(here, position.moves[-1].title, position.failures)
            progressed.set()

    try:
        async with asyncio.TaskGroup() as workers:
            for player in players:
                workers.create_task(work(player))
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _untried_below(start: StateNode, route: Schedule) -> tuple[StateNode, Schedule] | None:
    seen: set[StateNode] = set()

    def look(node: StateNode, route: Schedule) -> tuple[StateNode, Schedule] | None:
        if node.untried:
            return node, route
        seen.add(node)
        for lane, (target, _, _) in node.links.items():
            if not target.finished and target not in seen and (found := look(target, (*route, lane))):
                return found
        all_known = len(node.links) == len(node.lanes)
        node.finished = all_known and all(link.target.finished for link in node.links.values())
        return None

    return look(start, route)


def _check_bounds(graph: StateGraph, route: Schedule, budget: Budget) -> None:
    budget.check()
    budget.states = max(budget.states, len(graph.nodes))
    if len(graph.nodes) > budget.most_states:
        raise Stopped("max-states", f"It passed the bound of {budget.most_states:,} states (--max-states).")
    if len(route) >= LONGEST_SCHEDULE:
        raise Stopped("max-length", f"A schedule passed the bound of {LONGEST_SCHEDULE} scheduling points.")


async def search(space: SearchSpace, budget: Budget, *, merge: bool = True) -> Report:
    graph, stop = StateGraph(merge=merge), None
    budget.activity = "Searching"
    try:
        await fill(graph, space.players(), budget)
    except Stopped as stopped:
        stop = stopped
    return await conclude(space, graph, budget, stop)


async def conclude(space: SearchSpace, graph: StateGraph, budget: Budget, stop: Stopped | None) -> Report:
    counts = graph.count_schedules()
    budget.activity, budget.most_runs = "Replaying and shrinking", budget.runs + _RUNS_TO_SHRINK
    findings = []
    for failure, schedule in counts.shortest.values():
        try:
            findings.append(await examine(space, failure, schedule))
        except Stopped as stopped:
            unreplayed = f"{stopped} A possible {failure.kind} was not replayed, and is left out."
            stop = Stopped(stopped.reason, unreplayed)
    return Report(
        complete=stop is None,
        stopped=stop.reason if stop else None,
        message=str(stop or ""),
        schedules=counts.schedules,
        counterexamples=counts.failing,
        runs=budget.runs,
        states=graph.states,
        merged=counts.merged,
        lanes=Counter(lane for lane, _ in space.operations),
        findings=sorted(findings, key=lambda finding: (finding.flaky, len(finding.steps))),
        edges=counts.edges,
    )
