"""Whether the calls that were made are the ones expected, in an order that is allowed."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from inspector.agents.evals.format import CallOrGroup, ExpectedCall, Group
from inspector.agents.evals.matchers import mismatch
from inspector.analysis.tool_results import unwrap
from inspector.model.paths import format_path
from inspector.model.text import shorten, show_value
from inspector.model.values import MISSING, Json
from inspector.scenarios.references import shown_at


class ActualCall(NamedTuple):
    name: str
    arguments: Json
    result: Json = MISSING
    # Why it never reached a tool.
    problem: str | None = None


class Miss(NamedTuple):
    node: CallOrGroup
    position: int


def difference(expected: ExpectedCall, made: ActualCall) -> str | None:
    if made.name != expected.name:
        return "name"
    if made.problem:
        return "problem"
    if expected.arguments is not None and mismatch(expected.arguments, made.arguments) is not None:
        return "arguments"
    forms = (made.result, unwrap(made.result))
    if expected.result is not MISSING and all(mismatch(expected.result, each) is not None for each in forms):
        return "result"
    return None


class _CallMatcher:
    def __init__(self, made: Sequence[ActualCall]) -> None:
        self._made = made
        self.fits = cache(self._fits)
        self.consume = cache(self._consume)

    def _fits(self, expected: ExpectedCall, position: int) -> bool:
        return position < len(self._made) and difference(expected, self._made[position]) is None

    def _consume(self, node: CallOrGroup, position: int) -> int | Miss:
        """Returns the position after the calls that the node takes. It takes as many as it can."""
        if isinstance(node, ExpectedCall):
            if self.fits(node, position):
                return position + 1
            return position if node.optional else Miss(node, position)
        if not node.ordered:
            return self._any_order(node, position) if node.is_flat else self._backtrack(node, position)
        for member in node.members:
            if isinstance(after := self.consume(member, position), Miss):
                return after
            position = after
        return position

    def _any_order(self, group: Group, start: int) -> int | Miss:
        members = list(group.calls())
        # If one pairing serves every call and another every required member, a single one does both.
        taken = _paired(
            len(members), len(members), lambda call, member: self.fits(members[member], start + call)
        )
        required = [member for member in members if not member.optional]
        met = _paired(len(required), taken, lambda member, call: self.fits(required[member], start + call))
        return start + taken if met == len(required) else Miss(required[met], start + taken)

    def _backtrack(self, group: Group, start: int) -> int | Miss:
        @cache
        def furthest(left: frozenset[CallOrGroup], position: int) -> int:
            afters = {member: self.consume(member, position) for member in left}
            ends = [
                furthest(left - {member}, after)
                for member, after in afters.items()
                if not isinstance(after, Miss) and after > position
            ]
            may_stop = all(map(_is_optional, left))
            return max(ends, default=position if may_stop else -1)

        end = furthest(frozenset(group.members), start)
        return Miss(group, start) if end < 0 else end


def _is_optional(node: CallOrGroup) -> bool:
    return node.optional if isinstance(node, ExpectedCall) else all(call.optional for call in node.calls())


def _paired(lefts: int, rights: int, fit: Callable[[int, int], bool]) -> int:
    """Returns how many of the first lefts can each have a right of their own, by augmenting paths."""
    partners: dict[int, int] = {}

    def place(left: int, tried: set[int]) -> bool:
        for right in sorted(range(rights), key=partners.__contains__):
            if right not in tried and fit(left, right):
                tried.add(right)
                if right not in partners or place(partners[right], tried):
                    partners[right] = left
                    return True
        return False

    return next((left for left in range(lefts) if not place(left, set())), lefts)


def judge(
    expected: Group, made: Sequence[ActualCall], hide: Callable[[Json], Json] = lambda x: x
) -> tuple[int, str] | None:
    """Returns the line of the unmet expectation, and why. `hide` takes secrets out of what is quoted."""
    end = _CallMatcher(made).consume(expected, 0)
    if end == len(made):
        return None
    node, position = end if isinstance(end, Miss) else (None, end)
    got = made[position] if position < len(made) else None
    told = no_call = "no further call" if position else "no call"
    if got is not None:
        got = got._replace(arguments=hide(got.arguments), result=hide(got.result))
        told = f"{got.name} {show_value(got.arguments)}".strip() + (f"\n{got.problem}" if got.problem else "")
    if node is None:
        return expected.line, f"call {position + 1}: expected {no_call}, got {told}"
    if isinstance(node, Group):
        wanted = shorten(", ".join(call.name for call in node.calls()), 400)
        rest = shorten(", ".join(each.name for each in made[position:]), 400) or told
        return node.line, f"from call {position + 1}: no order of the group ({wanted}) fits {rest}"
    if got is not None and (part := difference(node, made[position])) in ("arguments", "result"):
        wanted, real, shown = (getattr(each, part) for each in (node, made[position], got))
        place = mismatch(wanted, unwrap(real)) or ()
        sides = [show_value(shown_at(side, place)) for side in (hide(wanted), unwrap(shown))]
        contrast = f"expected {sides[0]}, got {sides[1]}"
        return node.line, f"call {position + 1}: {node.name}: {format_path((part, *place))}: {contrast}"
    arguments = "" if node.arguments is None else f" {show_value(hide(node.arguments))}"
    return node.line, f"call {position + 1}: expected {node.name}{arguments}, got {told}"
