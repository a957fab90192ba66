"""What the pages of one probe share."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from inspector.audit.behaviour.observation import Observation
from inspector.model.forms import Form
from inspector.model.values import Json
from inspector.probe.moves import Move
from inspector.probe.policy import Policy

_MOST_UNCHANGED = 60


class BudgetSpent(Exception):
    pass


@dataclass
class Site:
    policy: Policy
    # Where the target's own redirects end.
    home: str = ""
    first_tools: Counter[str] = field(default_factory=Counter)
    # Quick read tools without arguments. They are asked after every step, since they may see what we cannot.
    watchers: list[Move] = field(default_factory=list)
    forms: dict[tuple[str, str], Form] = field(default_factory=dict)
    # By tool, the controls that turned out not to approve it.
    declining: dict[str, set[str]] = field(default_factory=dict)
    # By tool and outcome, whether what a call leaves pending does more than take a toast away.
    works_late: dict[tuple[str, str], bool] = field(default_factory=dict)
    # A tab that is cleared and loaded again costs a third of a new context. A replay could not repeat that.
    reuses_tabs: bool = False
    calls: int = 0
    budget: float = float("inf")
    on_call: Callable[[str], None] = lambda tool: None
    unwatched: set[str] = field(default_factory=set)
    _answers: dict[str, Json] = field(default_factory=dict)
    _unchanged: Counter[str] = field(default_factory=Counter)

    def note_answer(self, watcher: Move, seen: Observation) -> None:
        """A log, a catalogue that never changes, or a tool that moves the page is asked no more."""
        last = seen.last_action
        if last is not None and last.kind == "call" and last.changes:
            is_same = self._answers.setdefault(watcher.tool, seen.result) == seen.result
            self._unchanged[watcher.tool] += 1 if is_same else -_MOST_UNCHANGED * 1000
        if seen.is_a_log or seen.moved_the_page or self._unchanged[watcher.tool] > _MOST_UNCHANGED:
            self.watchers[:] = [each for each in self.watchers if each is not watcher]
            self.unwatched.add(watcher.tool)

    def spend_call(self, tool: str) -> None:
        if self.calls >= self.budget:
            raise BudgetSpent
        self.on_call(tool)
        self.calls += 1
