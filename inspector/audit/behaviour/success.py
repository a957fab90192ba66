"""Tells a success that did nothing from one that had nothing to do."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from inspector.analysis.results import unwrap
from inspector.audit.behaviour import evidence
from inspector.audit.behaviour.evidence import STORES, Observed
from inspector.audit.findings import Finding
from inspector.audit.schemas import choices, flatten
from inspector.audit.words import intent_of, nouns_of, words
from inspector.model.paths import leaves
from inspector.model.text import show_value
from inspector.model.values import REDACTED, Json
from inspector.scenarios.replay.places import origin_of

_SAYS_NOTHING_HAPPENED = re.compile(
    r"\b(already|nothing|unchanged|no[ -]?op|no (changes?|such|match\w*)|not|cannot|can't|couldn't|unable"
    r"|unknown|invalid|fail(ed|ure)|skipped|ignored|duplicate|exists|dry.?run|preview|queued|scheduled"
    r"|pending|confirm|please|must|required|sorry|unavailable|out of stock|denied|declined|cancell?ed"
    r'|full|empty|limit|maximum)\b(?!": (false|null|0|\[\]))'
    r'|"(changed|added|created|updated|removed|deleted|saved|applied|found)": (false|0|\[\]|null)|^false$',
    re.IGNORECASE,
)
_REPORTS_A_STATUS = re.compile(r"\b[45]\d\d\b|offline|retry", re.IGNORECASE)


def watches_a_store(state: dict[str, Json]) -> bool:
    return any(root in state for root in STORES)


class Successes:
    def __init__(self) -> None:
        # By tool: the arguments with which it has been seen to have an effect on this page.
        self._effective: dict[str, set[str]] = defaultdict(set)
        self._ever_effective: set[str] = set()
        # Tools that had an effect even when a call was repeated.
        self._cumulative: set[str] = set()
        self._idle_settings: dict[str, set[str]] = defaultdict(set)

    def new_page(self) -> None:
        self._effective.clear()

    def judge(self, seen: Observed, state: dict[str, Json]) -> Iterator[Finding]:
        call, name = seen.call, seen.tool.name
        if call.outcome != "completed" or seen.tool.read_only or seen.violations:
            return
        said = json.dumps(unwrap(call.result), ensure_ascii=False)
        sent = json.dumps(call.args, sort_keys=True)
        repeated = sent in self._effective[name]
        if seen.had_effect:
            self._effective[name].add(sent)
            self._ever_effective.add(name)
            if repeated and evidence.lasting_writes(call.changes):
                self._cumulative.add(name)
        if not (seen.certain and call.settled) or _SAYS_NOTHING_HAPPENED.search(" ".join(said.split("_"))):
            return
        returned = f"returned {show_value(unwrap(call.result))}"
        if seen.had_effect:
            yield from _refused_by_the_server(seen, said, returned)
            return
        state = state.get("frames", {}).get(seen.tool.frame_name, {}) if seen.tool.frame_name else state
        if watches_a_store(state) and self._owed_a_change(seen, state, sent, repeated):
            roots = [root for root in STORES if root in state]
            yield seen.finding(
                "false-success",
                "It reported success, but changed nothing and sent nothing.",
                [returned, f"watched: {', '.join(state)}"],
                expect={"changes": ["frames" if seen.tool.frame_name else roots[0]]},
            )

    def stands(self, finding: Finding) -> bool:
        """A setter that works for other values may keep this one in a form that we do not recognise."""
        name = finding.tool or ""
        return not (
            finding.expect.get("changes") and intent_of(name) == "set" and name in self._ever_effective
        )

    def _owed_a_change(self, seen: Observed, state: dict[str, Json], sent: str, repeated: bool) -> bool:
        name, intent = seen.tool.name, intent_of(seen.tool.name)
        values = [value for _, value in leaves(seen.call.args)]
        if intent is None or any(
            value in ("", 0, None, REDACTED) or not str(value).strip() for value in values
        ):
            return False
        if intent == "add" and name in self._cumulative:
            # Without arguments to tell, it may be a counter that has reached its end.
            return any(isinstance(value, str) for value in values)
        if repeated or seen.tool.annotations.get("idempotentHint"):
            return False
        if intent == "set":
            return self._setting_is_absent(seen, state, sent)
        texts = {_plain(value) for value in values if isinstance(value, str)} or set(map(_plain, values))
        nouns = nouns_of(name)
        if intent == "remove":
            return bool(texts) and texts <= _held(state, nouns)
        if not texts:
            return name not in self._ever_effective and "decrement" not in words(name)
        # Adding to a set what is already in it rightly does nothing.
        return not texts & _held(state, nouns) and not (
            texts & _held(state, None) and not _has_place_for(state, nouns)
        )

    def _setting_is_absent(self, seen: Observed, state: dict[str, Json], sent: str) -> bool:
        schema, held = seen.tool.input_schema, _held(state, None)
        absent = [
            at
            for at, value in leaves(seen.call.args)
            if not isinstance(value, bool) and _plain(value) not in held
        ]
        if not absent:
            return False
        self._idle_settings[seen.tool.name].add(sent)
        properties = flatten(schema, schema)["properties"]
        # "light" may be kept as `dark: false`. Two different settings cannot both be so already.
        is_free = any(choices(flatten(properties.get(at[0]), schema)) is None for at in absent if at)
        return is_free or len(self._idle_settings[seen.tool.name]) > 1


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


def _plain(value: Json) -> str:
    return str(value).strip().casefold().removesuffix(".0")


def _held(state: dict[str, Json], nouns: set[str] | None) -> set[str]:
    """The values and keys in the stores: all, or those in places that are named after one of the nouns."""
    held: set[str] = set()
    for segments, value in leaves({root: state[root] for root in STORES if root in state}):
        if nouns is None or nouns.intersection(evidence.path_words(segments).split()):
            held.update(map(_plain, (value, *(key for key in segments[1:] if isinstance(key, str)))))
    return held


def _has_place_for(state: dict[str, Json], nouns: set[str]) -> bool:
    members = [state[root] for root in STORES if root in state]
    for member in members:
        if isinstance(member, dict):
            if any(nouns.intersection(words(key)) for key in member):
                return True
            members += member.values()
    return False
