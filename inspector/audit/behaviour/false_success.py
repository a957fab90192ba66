"""Tells a success that did nothing from one that had nothing to do."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from inspector.analysis.tool_results import unwrap
from inspector.audit.behaviour import evidence
from inspector.audit.behaviour.evidence import STORES, Observed
from inspector.audit.behaviour.expected_change import (
    VisibleState,
    has_something_to_remove,
    is_there_already,
    plain,
    promise_of,
)
from inspector.audit.findings import Finding
from inspector.audit.rules import Severity
from inspector.audit.schemas import choices
from inspector.audit.words import intent_of, nouns_of, words
from inspector.model.paths import Segments, leaves
from inspector.model.roots import kind_of
from inspector.model.schemas import flatten
from inspector.model.text import show_value
from inspector.model.urls import origin_of
from inspector.model.values import REDACTED, Json

_SAYS_NOTHING_HAPPENED = re.compile(
    r"\b(already|nothing|unchanged|no[ -]?op|no (changes?|such|match\w*)|not|cannot|can't|couldn't|unable"
    r"|unknown|invalid|fail(ed|ure)|skipped|ignored|duplicate|exists|dry.?run|preview|queued|scheduled"
    r"|pending|confirm|please|must|required|sorry|unavailable|out of stock|denied|declined|cancell?ed"
    r'|full|empty|limit|maximum)\b(?!": (false|null|0|\[\]))'
    r'|"(changed|added|created|updated|removed|deleted|saved|applied|found)": (false|0|\[\]|null)|^false$',
    re.IGNORECASE,
)
_REPORTS_A_STATUS = re.compile(r"\b[45]\d\d\b|offline|retry", re.IGNORECASE)
_NEVER_SO_ALREADY = {"toggle", "increment"}
_TAKES_WHAT_IS_LISTED = {"buy", "purchase", "book", "reserve", "transfer"}


def watches_a_store(state: dict[str, Json]) -> bool:
    return any(root in state for root in STORES)


class Successes:
    def __init__(self) -> None:
        # By tool: the arguments with which it has been seen to have an effect on this page, and when first.
        self._effective: dict[str, dict[str, int]] = defaultdict(dict)
        self._ever_effective: set[str] = set()
        # Tools that had an effect even when a call was repeated.
        self._cumulative: set[str] = set()
        # By tool and parameter: the choices that changed nothing.
        self._idle_settings: dict[tuple[str, Segments], set[str]] = defaultdict(set)
        # Steps whose data may be anywhere. They count only if another call shows that effects can be seen.
        self._not_visible: set[int] = set()
        self._effects_show = False

    def new_page(self) -> None:
        self._effective.clear()

    def judge(self, seen: Observed, state: dict[str, Json]) -> Iterator[Finding]:
        call, name = seen.call, seen.tool.name
        if call.outcome != "completed" or seen.tool.read_only or seen.violations:
            return
        said = json.dumps(unwrap(call.result), ensure_ascii=False)
        sent = json.dumps(call.args, sort_keys=True)
        repeated = self._effective[name].get(sent, call.step) != call.step
        if seen.had_effect:
            self._effective[name].setdefault(sent, call.step)
            self._ever_effective.add(name)
            shows = any(kind_of(change.segments) != "style" for change in call.changes)
            self._effects_show |= bool(shows and intent_of(name))
            if repeated and evidence.lasting_writes(call.changes):
                self._cumulative.add(name)
        if not (seen.certain and call.settled) or _SAYS_NOTHING_HAPPENED.search(" ".join(said.split("_"))):
            return
        returned = f"returned {show_value(unwrap(call.result))}"
        if seen.had_effect:
            yield from _refused_by_the_server(seen, said, returned)
            return
        state = state.get("frames", {}).get(seen.tool.frame_name, {}) if seen.tool.frame_name else state
        visible = VisibleState(state)
        if not visible.roots or (severity := self._owed_a_change(seen, visible, repeated)) is None:
            return
        place = visible.place_for(nouns_of(name))
        if not visible.has_store and place is None:
            # A setting often shows only as a colour or a layout.
            if intent_of(name) != "add":
                return
            self._not_visible.add(call.step)
        is_sure = severity == "error" and (visible.has_store or place == "storage")
        root = visible.roots[0] if visible.has_store else place or visible.roots[-1]
        yield seen.finding(
            "false-success",
            f"It reported success, but changed nothing{'' if is_sure else ' in visible'} and sent nothing.",
            [returned, f"watched: {', '.join(state)}"],
            severity="error" if is_sure else "warning",
            expect={"changes": ["frames" if seen.tool.frame_name else root]},
        )

    def stands(self, finding: Finding) -> bool:
        name = finding.tool or ""
        if finding.rule != "false-success" or not finding.expect.get("changes"):
            return True
        if finding.step in self._not_visible and not self._effects_show:
            return False
        # A setter that works for other values may keep this one in a form that we do not recognise.
        return name not in self._ever_effective or (finding.severity == "error" and intent_of(name) != "set")

    def _owed_a_change(self, seen: Observed, visible: VisibleState, repeated: bool) -> Severity | None:
        name, promise = seen.tool.name, promise_of(seen.tool)
        values = [value for _, value in leaves(seen.call.args) if not isinstance(value, bool)]
        if promise is None or any(value in (0, None, REDACTED) or not str(value).strip() for value in values):
            return None
        named = {plain(value) for value in values if isinstance(value, str)}
        if promise == "add" and name in self._cumulative:
            # Without arguments to tell, it may be a counter that has reached its end.
            return "error" if named else None
        if repeated or seen.tool.annotations.get("idempotentHint"):
            return None
        texts, verbs = named or set(map(plain, values)), set(words(name)[:2])
        if promise == "act" or (promise == "set" and "save" in verbs and not seen.call.args):
            return None if visible.shows_done(name) else "warning"
        if promise == "set":
            is_owed = self._setting_is_absent(seen, visible)
        elif promise == "remove":
            is_owed = has_something_to_remove(visible, name, texts)
        elif not texts or verbs & _NEVER_SO_ALREADY:
            is_owed = name not in self._ever_effective and "decrement" not in verbs
        elif is_there_already(visible, name, texts):
            # Adding to a set what is already in it rightly does nothing. What is bought is listed beforehand.
            return "warning" if verbs & _TAKES_WHAT_IS_LISTED and not visible.shows_done(name) else None
        else:
            is_owed = True
        return "error" if is_owed else None

    def _setting_is_absent(self, seen: Observed, visible: VisibleState) -> bool:
        schema, held = seen.tool.input_schema, visible.held()
        properties = flatten(schema, schema)["properties"]
        for at, value in leaves(seen.call.args):
            if at and (isinstance(value, bool) or plain(value) not in held):
                tried = self._idle_settings[seen.tool.name, at]
                tried.add(plain(value))
                is_choice = isinstance(value, bool) or choices(flatten(properties.get(at[0]), schema))
                # "light" may be kept as `dark: false`. Two different settings cannot both be so already.
                if not is_choice or len(tried) > 1:
                    return True
        return False


def _refused_by_the_server(seen: Observed, said: str, returned: str) -> Iterator[Finding]:
    call = seen.call
    requests = [
        r for r in call.requests if evidence.is_writing(r) and origin_of(r.url) == origin_of(call.frame)
    ]
    # Deleting what is gone, or creating what is there, leaves things as they were wanted.
    refused = [
        r
        for r in requests
        if (r.status or 0) >= 400 and r.status != 409 and (r.method, r.status) != ("DELETE", 404)
    ]
    passes_it_on = any(str(r.response_body).replace(" ", "") == said.replace(" ", "") for r in refused)
    if refused and refused == requests and not _REPORTS_A_STATUS.search(said) and not passes_it_on:
        yield seen.finding(
            "false-success",
            f"It reported success, but the server answered {refused[0].status}.",
            [returned, *evidence.request_lines(refused)],
            expect={"outcome": "rejected"},
        )
