"""Checks a step's expectations. Verdicts rest on real values, and messages on redacted ones."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import NamedTuple

from inspector.analysis.diff import diff
from inspector.analysis.step_effects import effects_of, muted_paths
from inspector.core.inspector import Inspector
from inspector.core.wait_until import next_commit
from inspector.model.errors import did_you_mean
from inspector.model.events import Event, Transition
from inspector.model.parity import ParityRow
from inspector.model.paths import Segments, format_path, leaves, plain_segments, select
from inspector.model.roots import ROOTS, kind_of, roots_of, without_style
from inspector.model.steps import StepFilter
from inspector.model.text import counted, shorten, show_change, show_value
from inspector.model.values import MISSING, REDACTED, Json, copy_value, same_value
from inspector.recording.redaction import Redactor
from inspector.recording.snapshot import Snapshot
from inspector.scenarios import failure_messages
from inspector.scenarios.format import Expect, ExpectedChange, ExpectedTools
from inspector.scenarios.matchers import first_mismatch
from inspector.scenarios.passing_values import stood_and_went_back
from inspector.scenarios.references import Scope, as_text, shown_at, shown_by_path

# Some changes announce themselves to nobody, such as a server's.
_READ_AGAIN_SECONDS = 0.25
_MOST_LISTED = 5
_CUT_MARKS = ("[cut: nested too deep]", "[cut: too large]", "[cut: too long]")
_NAMES_STYLE = re.compile(r"\bstyle\b")
_ACTED = StepFilter(kinds=["call", "gesture"])


class FailedExpectation(NamedTuple):
    # Its place within `expect`.
    at: Segments
    # Put off until the last try, because it searches the recording.
    explain: Callable[[], str]
    # Nothing is wrong so far, but the step has work left.
    is_undecided: bool = False

    @property
    def is_final(self) -> bool:
        """What has changed stays changed, and what was stays so, however long one waits."""
        return not self.is_undecided and (
            self.at[0] == "unchanged" or self.at == ("changes",) or self.at[::2][:2] == ("changes", "before")
        )


@dataclass
class StateBefore:
    real: dict[str, Json] = field(default_factory=dict)
    shown: dict[str, Json] = field(default_factory=dict)
    # None if the state was not kept, since no expectation asks for it.
    first_step: int | None = None
    # The calls that were waiting for a person. What follows from the answer belongs to them.
    waiting: list[int] = field(default_factory=list)


class ExpectationChecker:
    def __init__(self, inspector: Inspector, scope: Scope) -> None:
        self._inspector = inspector
        self._scope = scope
        # Where in the scenario each step of the recording came from.
        self.origins: dict[int, str] = {}
        self._judged_step: int | None = None

    def remember(self) -> StateBefore:
        inspector, recording = self._inspector, self._inspector.recording
        waiting = recording.find_steps(StepFilter(statuses=["waiting"]))
        return StateBefore(inspector.read("$"), inspector.state, recording.step_count + 1, waiting)

    async def check(
        self, expect: Expect, timeout: float, before: StateBefore | None = None, step: int | None = None
    ) -> FailedExpectation | None:
        """Retries what is expected of the page until the timeout. With a timeout of 0, looks once.

        `step` is the recorded step that is judged. It is the latest call or gesture by default.
        """
        inspector, before = self._inspector, before or StateBefore()
        self._judged_step = step
        must_look = _rests_on_live_page(expect)
        if not must_look and next(self._failures(expect, before), None) is None:
            return None
        deadline, next_read = time.monotonic() + timeout, 0.0
        while True:
            last_try = time.monotonic() >= deadline
            if reads := last_try or time.monotonic() >= next_read:
                await (inspector.refresh() if expect.parity is None else inspector.parity())
                next_read = time.monotonic() + _READ_AGAIN_SECONDS
            failure = next(self._failures(expect, before), None)
            if failure is None and must_look and not reads:
                next_read = 0
            elif failure is None or last_try or failure.is_final:
                return failure
            else:
                await next_commit(inspector.recording, min(next_read, deadline))

    def compare(
        self,
        at: Segments,
        label: str,
        expected: Json,
        real: Json,
        shown: Callable[[], Json],
        path: str = "",
    ) -> Iterator[FailedExpectation]:
        """With `path`, the message also says what last touched the value."""
        if expected is MISSING:
            return
        place = first_mismatch(self._scope.resolve_expected(expected), real)
        if place is None:
            return

        def explain() -> str:
            redactor = self._inspector.recording.redactor
            hidden = _hidden_as_if_at(
                plain_segments(path or "result") or (), self._scope.show(expected), redactor
            )
            wanted = shown_at(hidden, place)
            found = shown_at(redactor.scrub(shown()), place)
            contrast = failure_messages.contrast(failure_messages.joined(label, place), wanted, found)
            return f"{contrast}\n{self._history(path, place)}".strip() if path else contrast

        yield FailedExpectation((*at, *place), explain)

    def _failures(self, expect: Expect, before: StateBefore) -> Iterator[FailedExpectation]:
        for index, path in enumerate(expect.unchanged):
            yield from self._unchanged(("unchanged", index), path, before)
        if expect.changes == []:
            yield from self._nothing_changed(before)
        for index, change in enumerate(expect.changes or []):
            wanted = ExpectedChange(path=change) if isinstance(change, str) else change
            yield from self._changed(("changes", index), wanted, before)
        for path, expected in expect.state.items():
            yield from self._state(("state", path), path, expected, before)
        if expect.tools:
            yield from self._tools(expect.tools)
        if expect.parity is not None:
            yield from self._parity(agrees=expect.parity)
        if expect.unchanged or expect.changes == []:
            yield from self._unsettled(("unchanged", 0) if expect.unchanged else ("changes",), before)

    def _unsettled(self, at: Segments, before: StateBefore) -> Iterator[FailedExpectation]:
        inspector = self._inspector
        steps = {*self._steps_since(before), *before.waiting, *filter(None, [self._judged_step])}
        pending = [work for step in sorted(steps) for work in inspector.pending_work(step)]
        resumed = map(inspector.recording.step, before.waiting)
        pending += [f"the call to {step.label}" for step in resumed if step.status == "running"]
        if pending:
            listed = ", ".join(list(dict.fromkeys(pending))[:_MOST_LISTED])
            message = (
                f"{at[0]}: there is no verdict, because the step has not settled. Still pending: {listed}.\n"
                "A longer `timeout:` waits for it."
            )
            yield FailedExpectation(at, message.strip, is_undecided=True)

    def _steps_since(self, before: StateBefore) -> list[int]:
        steps = self._inspector.recording.steps(before.first_step or 1)
        return [step.number for step in steps if step.actor != "page"]

    def _events_since(self, before: StateBefore) -> list[Event]:
        recording = self._inspector.recording
        return [event for number in self._steps_since(before) for event in recording.events_of(number)]

    def _read(self, path: str) -> Json:
        if _NAMES_STYLE.search(path) or not _may_cover_style(path):
            return self._inspector.read(path)
        return select(without_style(self._inspector.read("$")), path)

    def _earlier(self, state: dict[str, Json], path: str, before: StateBefore) -> Json:
        """Returns the real or the shown state from before the step, as this path should find it."""
        if not _NAMES_STYLE.search(path):
            return without_style(state)
        # An element enters `style` with its first change, and only that change says how it looked.
        state = copy_value(state)
        for event in reversed(self._events_since(before)):
            for change in reversed(event.changes) if isinstance(event, Transition) else ():
                if kind_of(change.segments) == "style" and not change.resizes:
                    change.reversed().apply_to(state)
        return state

    def _stood(self, path: str, mismatch: Callable[[Json], Segments | None], since: int | None) -> bool:
        recording = self._inspector.recording
        since = self._judged_step or since or max(recording.find_steps(_ACTED), default=0)
        return 0 < since <= recording.step_count and stood_and_went_back(recording, since, path, mismatch)

    def _state(
        self, at: Segments, written: str, expected: Json, before: StateBefore
    ) -> Iterator[FailedExpectation]:
        path, name = self._path(written)
        for failure in self.compare(at, name, expected, self._read(path), lambda: self._shown(path), path):
            if not self._stood(path, partial(self._mismatch_in_shown, expected), before.first_step):
                yield failure

    def _mismatch_in_shown(self, expected: Json, shown: Json) -> Segments | None:
        """Only the recording knows earlier values. A text there may lack a secret, or be one as a whole."""
        if any(leaf == REDACTED for _, leaf in leaves(shown)):
            return ()
        scrub = self._inspector.recording.redactor.scrub
        return first_mismatch(scrub(self._scope.resolve_expected(expected)), shown)

    def _unchanged(self, at: Segments, written: str, before: StateBefore) -> Iterator[FailedExpectation]:
        path, name = self._path(written)
        was, now = select(self._earlier(before.real, path, before), path), self._read(path)
        # An element that was never restyled is not in `style`.
        if was is MISSING and now is MISSING and kind_of(plain_segments(path) or ()) != "style":
            yield FailedExpectation(
                at, lambda: f"{name}: there is no such value to stay unchanged\n{self._history(path)}"
            )
        elif not same_value(was, now):
            yield FailedExpectation(at, lambda: self._explain_change(path, name, before))
        elif _cut_places(now):
            yield FailedExpectation(at, lambda: _no_verdict(name, name))

    def _explain_change(self, path: str, name: str, before: StateBefore) -> str:
        was = self._inspector.recording.redactor.scrub(self._shown_before(path, before))
        changes = diff({"x": was}, {"x": self._shown(path)})
        listed = [
            f"  {failure_messages.joined(name, c.segments[1:])}  {show_change(c)}"
            for c in changes[:_MOST_LISTED]
        ]
        return "\n".join([f"{name}: expected no change, but it changed", *listed])

    def _changed(
        self, at: Segments, wanted: ExpectedChange, before: StateBefore
    ) -> Iterator[FailedExpectation]:
        path, name = self._path(wanted.path)
        was = select(self._earlier(before.real, path, before), path)
        if same_value(was, self._read(path)) and not self._changed_for_a_while(path, before):
            yield FailedExpectation(
                at,
                lambda: (
                    f"{name}: expected a change, but it is still {show_value(self._shown(path))}\n"
                    + self._history(path)
                ),
            )
        yield from self.compare(
            (*at, "before"),
            f"before the step, {name}",
            wanted.before,
            was,
            lambda: self._shown_before(path, before),
            path,
        )
        yield from self._state((*at, "after"), wanted.path, wanted.after, before)

    def _changed_for_a_while(self, path: str, before: StateBefore) -> bool:
        now = shown_by_path(self._inspector.recording.latest.state, path)
        return self._stood(path, lambda value: () if same_value(value, now) else None, before.first_step)

    def _nothing_changed(self, before: StateBefore) -> Iterator[FailedExpectation]:
        recording, muted = self._inspector.recording, muted_paths(self._inspector.recording)
        events = [_less_the_pages(event, recording.latest) for event in self._events_since(before)]
        if changes := [c for c in effects_of(events, muted).changes if kind_of(c.segments) != "style"]:
            listed = "".join(f"\n  {change.path}  {show_change(change)}" for change in changes[:_MOST_LISTED])
            yield FailedExpectation(
                ("changes",), lambda: f"expected no changes, got {len(changes):,}{listed}"
            )
        watched = {root: value for root, value in before.real.items() if ROOTS.get(root) != "component"}
        if places := [place for place in _cut_places(watched) if not muted.covers(place)]:
            message = f"{_no_verdict('changes', format_path(places[0][:2]))}. `mute` can leave it out"
            yield FailedExpectation(("changes",), message.strip)

    def _tools(self, wanted: ExpectedTools) -> Iterator[FailedExpectation]:
        offered = sorted({tool.name for tool in self._inspector.tools})
        for side, names in (("present", wanted.present), ("absent", wanted.absent)):
            for index, name in enumerate(map(self._scope.resolve_text, names)):
                if (name in offered) != (side == "present"):
                    problem = "is not on offer" if side == "present" else "is still on offer"
                    hint = did_you_mean(name, offered) if side == "present" else ""
                    listed = shorten(", ".join(offered), 600) or "none"
                    message = f"tools: {name} {problem}.{hint}\nThe page offers: {listed}"
                    explain = partial(self._with_cause, message, name) if side == "present" else message.strip
                    yield FailedExpectation(("tools", side, index), explain)

    def _with_cause(self, message: str, tool: str) -> str:
        return f"{message}\n{self._inspector.why_missing(tool)}"

    def _parity(self, *, agrees: bool) -> Iterator[FailedExpectation]:
        rows = self._inspector.recording.latest.parity
        on_screen = [row for row in rows if row.verdict != "absent"]
        wrong = [row for row in on_screen if row.verdict == "mismatch"]
        unknown = [row for row in on_screen if row.verdict == "unknown"]
        if not on_screen:
            absent = ", ".join(row.binding.selector for row in rows[:_MOST_LISTED])
            cause = f"no bound element is on screen ({absent})" if rows else _NO_BINDING
            yield FailedExpectation(("parity",), lambda: f"parity: there is no verdict, because {cause}")
        elif agrees and (wrong or unknown):
            yield FailedExpectation(("parity",), lambda: self._explain_parity(wrong or unknown))
        elif not agrees and not wrong:
            compared = counted(len(on_screen), "bound element")
            yield FailedExpectation(
                ("parity",), lambda: f"parity: expected a mismatch, but found none in {compared}"
            )

    def _explain_parity(self, rows: list[ParityRow]) -> str:
        recording = self._inspector.recording
        lines = [
            f"parity: {row.binding.selector} shows {show_value(row.rendered)}, "
            f"but {row.binding.path} is {show_value(row.value)}"
            if row.verdict == "mismatch"
            else f"parity: {row.binding.selector} cannot be compared with {row.binding.path}: {row.reason}"
            for row in rows[:_MOST_LISTED]
        ]
        lines.append(self._history(rows[0].binding.path))
        if rows[0].verdict == "mismatch" and (
            began := recording.find_steps(StepFilter(only_mismatches=True))
        ):
            lines.append(
                f"The screen fell behind at {failure_messages.culprit(recording, began[-1], self.origins)}."
            )
        return "\n".join(filter(None, lines))

    def _path(self, written: str) -> tuple[str, str]:
        """Returns the path to read, and the one to show."""
        return self._scope.resolve_text(written), as_text(self._scope.show(written))

    def _shown(self, path: str) -> Json:
        state = self._inspector.recording.latest.state
        return shown_by_path(state if _NAMES_STYLE.search(path) else without_style(state), path)

    def _shown_before(self, path: str, before: StateBefore) -> Json:
        return shown_by_path(self._earlier(before.shown, path, before), path)

    def _history(self, path: str, below: Segments = ()) -> str:
        return failure_messages.last_touch(self._inspector.recording, path, below, self.origins)


_NO_BINDING = "nothing is bound. Add a `parity:` map of selectors to paths, or data-state attributes"


def _may_cover_style(path: str) -> bool:
    segments = plain_segments(path)
    return not segments or segments[0] == "frames"


def _less_the_pages(event: Event, page: Snapshot) -> Event:
    """Where the cause is in doubt, a value that the page changes by itself is taken to be the page's."""
    if not (isinstance(event, Transition) and event.uncertain):
        return event
    by_itself = partial(page.changes_by_itself, suspected=True)
    return Transition(changes=[c for c in event.changes if not by_itself(c.segments, resized=c.resizes)])


def _cut_places(value: Json) -> list[Segments]:
    """What lies past a cut may have changed unseen."""
    return [place for place, leaf in leaves(value) if isinstance(leaf, str) and leaf.endswith(_CUT_MARKS)]


def _no_verdict(label: str, path: str) -> str:
    return f"{label}: there is no verdict, because a part of {path} is cut at a limit"


def _hidden_as_if_at(segments: Segments, expected: Json, redactor: Redactor) -> Json:
    """What is expected at a secret path is secret. A spare redactor judges: ours would learn matchers."""
    state: Json = reduce(lambda inner, key: {key: inner}, reversed(segments), expected)
    return redactor.scrub(shown_at(Redactor(redactor.paths).redact_state(state), segments))


def _rests_on_live_page(expect: Expect) -> bool:
    """An observer can miss a change to the screen, and cannot vouch that nothing happened."""
    if expect.parity is not None or expect.unchanged or expect.changes is not None:
        return True
    on_screen = (*roots_of("screen", "frames"), "*")
    return any("${" in path or path.lstrip("$.[\"' ").startswith(on_screen) for path in expect.state)
