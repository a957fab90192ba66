"""One load, call or gesture, with the page as it was before and after. Every behaviour rule reads these."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal, TypeAlias

from inspector.analysis.agreement import Moment
from inspector.analysis.diff import diff
from inspector.analysis.step_effects import Effects, effects_of
from inspector.analysis.tool_results import unwrap
from inspector.audit.behaviour.answers import Answer
from inspector.audit.behaviour.effect import ANSWERS, Effect, without_ids
from inspector.audit.behaviour.remarks import remarks_of
from inspector.audit.findings import Finding, Side
from inspector.model import events
from inspector.model.calls import Outcome, PageError, Request
from inspector.model.changes import Change
from inspector.model.paths import PathPatterns, Segments, leaves
from inspector.model.roots import roots_of
from inspector.model.schemas import Violation
from inspector.model.text import show_value
from inspector.model.tools import Tool
from inspector.model.urls import origin_of
from inspector.model.values import Json, is_number

State: TypeAlias = dict[str, Json]
_NOT_LOADED = re.compile(r"(https?://\S+) could not be loaded")
# These come of the browser and of where the page is run, and no edit to the page prevents them.
_SURROUNDINGS = re.compile(
    r"ResizeObserver loop|^(Uncaught )?(\(in promise\) )?Script error|NotAllowedError|AbortError|WebGL"
    r"|Transition was (skipped|aborted)|Failed to fetch|NetworkError|no supported sources?"
)
_ASKING = {"button", "dialog", "alertdialog"}
_MOST_RECALLED = 60
_MOST_NAMES = 20_000
_DERIVED = ("effects", "changes", "effect", "work", "answer", "is_reading", "read_after")


@dataclass(eq=False)
class Observation:
    # Which of the recordings that are judged together, and which of its steps.
    source: int
    step: int
    kind: Literal["load", "call", "gesture", "reload"]
    # The tool's name, or the gesture with its selector.
    name: str
    # States share what did not change, and are never edited.
    before: State
    after: State
    # What came before it on this page. A page that is opened anew begins with None.
    previous: "Observation | None"
    muted: PathPatterns
    queries: list[str]
    tool: Tool | None = None
    args: Json = None
    # How the arguments break the tool's schema.
    violations: list[Violation] = field(default_factory=list)
    following: "Observation | None" = None
    happened: list[events.Event] = field(default_factory=list)
    ended: events.CallEnded | None = None
    # Places that the page was also changing by itself.
    noise: set[Segments] = field(default_factory=set)
    tools_after: int = 0
    # Another call ran, or a person acted, while it did.
    overlapped: bool = False
    # It waited for a person, whose gestures count as part of it.
    waited: bool = False
    unfinished: bool = False
    # The page changed just afterwards, perhaps by a way that cannot be traced.
    has_aftermath: bool = False
    # What was last measured of the state that it left.
    moment: Moment | None = None

    def outdate(self) -> None:
        for name in _DERIVED:
            self.__dict__.pop(name, None)

    @property
    def outcome(self) -> Outcome:
        return self.ended.outcome if self.ended else "running" if self.kind == "call" else "completed"

    @property
    def ok(self) -> bool:
        return self.outcome in ("completed", "navigated")

    @property
    def error(self) -> str:
        return (self.ended and self.ended.error) or ""

    @property
    def result(self) -> Json:
        return self.answer.value

    @property
    def read_only(self) -> bool:
        return self.tool is not None and self.tool.read_only

    @property
    def certain(self) -> bool:
        return not (self.overlapped or self.effects.uncertain)

    @property
    def seen_whole(self) -> bool:
        """Only then can it be accused of something that it failed to do."""
        return self.certain and not (self.unfinished or self.has_aftermath)

    @property
    def requests(self) -> list[Request]:
        return self.effects.requests

    @property
    def is_interfered_with(self) -> bool:
        """A request of it, or of an earlier step, was answered in the server's place."""
        return self._stubs_before or any(request.stubbed for request in self.requests)

    @cached_property
    def _stubs_before(self) -> bool:
        last = self.previous
        return last is not None and last.kind != "load" and last.is_interfered_with

    @property
    def errors(self) -> list[PageError]:
        """Returns its uncaught errors, less those that the site also throws when it is only loaded."""
        errors = [each for each in self.effects.page_errors if not _SURROUNDINGS.search(each.message)]
        if errors and self.previous is not None:
            first = self.previous
            while first.previous is not None:
                first = first.previous
            usual = {each.message for each in first.effects.page_errors} if first.kind == "load" else set()
            errors = [each for each in errors if each.message not in usual]
        if errors and self._lacks_a_library():
            errors = [
                each for each in errors if not re.search("is not defined|imported module", each.message)
            ]
        return errors

    def _lacks_a_library(self) -> bool:
        """Tells whether a script from another origin failed to load in this document."""
        home = origin_of(str(self.after.get("url", "")))
        earlier: Observation | None = self
        while earlier is not None:
            for event in earlier.happened:
                missing = isinstance(event, events.Diagnosed) and _NOT_LOADED.search(event.diagnostic.message)
                if missing and origin_of(missing[1]) != home:
                    return True
            if any(
                each.error and each.failed and not each.stubbed and origin_of(each.url) != home
                for each in earlier.requests
            ):
                return True
            earlier = None if earlier.navigated else earlier.previous
        return False

    @property
    def asks_on_screen(self) -> bool:
        """Tells whether it has put up a button or a dialog, as a page's own confirmation does."""
        shown = (place for place, _ in Effect.of(self, self.changes).gained if place[0] == "ui")
        return any(_ASKING.intersection(place) for place in shown) or (
            len(self.changes) > 0
            and any(
                change.segments[0] == "ui" and change.added and isinstance(change.after, dict)
                for change in self.changes
            )
        )

    @property
    def navigated(self) -> bool:
        return any(isinstance(each, events.Navigated) and each.api for each in self.happened)

    @cached_property
    def effects(self) -> Effects:
        return effects_of(self.happened, self.muted)

    @cached_property
    def answer(self) -> Answer:
        return Answer(unwrap(self.ended.result) if self.ended else None, self.args)

    @cached_property
    def given(self) -> dict[Segments, Json]:
        return dict(leaves(self.args)) if self.args else {}

    @cached_property
    def key(self) -> str:
        """Is the same for the same call on another page, whatever ids that page drew."""
        return f"{self.name} {without_ids(json.dumps(self.args, sort_keys=True))}"

    @cached_property
    def route(self) -> tuple[str, ...]:
        """Names the steps that changed this page before it. Two with one route had the same start."""
        last = self.previous
        if last is None:
            return ()
        return (*last.route, last.key) if last.moved_the_page else last.route

    @property
    def moved_the_page(self) -> bool:
        return self.kind != "load" and bool(self.work)

    @cached_property
    def changes(self) -> list[Change]:
        return [change for change in self.effects.changes if change.segments not in self.noise]

    @cached_property
    def is_reading(self) -> bool:
        """Tells whether its answer can stand for the state that the step before it left."""
        if self.kind != "call" or not self.ok or self.violations or self.waited or self.navigated:
            return False
        untouched = not self.changes and not Effect.of(self, []).others
        return untouched and (self.read_only or (not self.args and self.answer.carries_data))

    @cached_property
    def read_after(self) -> State:
        """Returns what read tools answered after it, and before anything else was done."""
        answers, later = {}, self.following
        while later is not None and later.is_reading:
            if (
                not any(request.stubbed or request.failed for request in later.requests)
                and not later.is_a_log
            ):
                answers[later.label] = later.result
            later = later.following
        return answers

    @cached_property
    def is_a_log(self) -> bool:
        """Tells whether its answer lists the calls that were made, and so changes with every one."""
        called: set[str] = set()
        earlier = self.last_action
        while earlier is not None and len(called) < _MOST_RECALLED:
            called.add(earlier.name)
            earlier = earlier.last_action
        listed = (leaf for at, leaf in leaves(self.result) if any(isinstance(key, int) for key in at))
        return any(leaf in called for leaf in islice(listed, _MOST_NAMES))

    @property
    def last_action(self) -> "Observation | None":
        earlier = self.previous
        while earlier is not None and earlier.is_reading:
            earlier = earlier.previous
        return earlier

    @cached_property
    def effect(self) -> Effect:
        last = self.last_action
        was, now = ({}, {}) if last is None or self.is_reading else (last.read_after, self.read_after)
        told = [
            each
            for label in sorted(was.keys() & now.keys())
            for each in diff(was[label], now[label], (ANSWERS, label))
        ]
        # A number that goes up by one, with nothing else, counts calls or revisions.
        in_sight = any(root in self.before for root in roots_of("store")) and not self.changes
        if (self.read_only or not self.ok or in_sight) and all(map(_counts_one, told)):
            told = []
        return Effect.of(self, [*self.changes, *told])

    def readings_before(self) -> Iterator["Observation"]:
        """Yields the earlier calls on its page that told something of their own, the latest first."""
        earlier = self.previous
        for _ in range(_MOST_RECALLED):
            if earlier is None:
                return
            if (
                earlier.kind == "call"
                and earlier.ok
                and (earlier.answer.carries_data or earlier.answer.own_values)
            ):
                yield earlier
            earlier = earlier.previous

    @cached_property
    def names_before(self) -> set[str]:
        """Returns the short texts that the page and its answers held by then, in lower case."""
        sources = [*(each.result for each in self.readings_before()), *self.before.values()]
        known = (leaf for _, leaf in islice(leaves(sources), _MOST_NAMES) if isinstance(leaf, str))
        return {text.casefold() for text in known if 2 < len(text) < 80}

    @cached_property
    def work(self) -> Effect:
        """Returns its effect, less the places in which it only tells of itself."""
        return self.effect.without(remarks_of(self))

    @property
    def label(self) -> str:
        return f"{self.name} {show_value(self.args, 120)}" if self.args else self.name

    def side(self, *lines: str) -> Side:
        """Describes it as one side of a comparison."""
        said = f"answered {show_value(self.result, 160)}" if self.ok or not self.error else self.error
        return Side(label=self.label, lines=[*([said] if self.kind == "call" else []), *lines])

    def finding(
        self,
        rule: str,
        message: str,
        evidence: Iterable[str] = (),
        *,
        rests_on: Iterable["Observation"] = (),
        **more: Json,
    ) -> Finding:
        """`rests_on` are the other observations that the rule needs to reach this verdict again."""
        cited = [(each.source, each.step) for each in (self, *rests_on)]
        args = self.args if self.kind == "call" else None
        return Finding.of(
            rule,
            self.tool,
            message,
            evidence,
            step=self.step,
            args=args,
            cites=cited,
            depth=len(self.route),
            **more,
        )


def _counts_one(change: Change) -> bool:
    return is_number(change.before) and is_number(change.after) and change.after - change.before == 1
