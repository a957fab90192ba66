"""The steps of an experiment, in a form that can be played on any fresh page and written as a scenario."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

from inspector.analysis.random_ids import has_digit, names_an_id
from inspector.audit.behaviour.effect import place_of, without_ids
from inspector.audit.behaviour.observation import Observation
from inspector.model.network import NetworkRule
from inspector.model.paths import Segments, format_path, last_key, leaves, map_leaves, value_at
from inspector.model.text import show_value
from inspector.model.values import Json
from inspector.scenarios.references import escape

Arguments: TypeAlias = dict[str, Json]
_MOST_LEAVES = 3000


class Link(NamedTuple):
    """Says where an argument came from, since another page may have drawn another id there."""

    tool: str
    at: Segments
    # Picks the value out of a sentence.
    pattern: str = ""

    def read(self, result: Json) -> Json:
        found = value_at(result, self.at)
        if not self.pattern:
            return found if isinstance(found, str | int) else None
        return match[1] if isinstance(found, str) and (match := re.search(self.pattern, found)) else None

    def is_still_offered(self, value: Json, result: Json) -> bool:
        alike = (leaf for at, leaf in leaves(result) if place_of(at) == place_of(self.at))
        return any(str(value) in str(leaf) if self.pattern else str(leaf) == str(value) for leaf in alike)


@dataclass(frozen=True, eq=False)
class Move:
    action: Literal["call", "click", "reload", "network", "restart"]
    # The tool's name, or the control's selector.
    operand: str = ""
    args: Arguments = field(default_factory=dict)
    links: dict[Segments, Link] = field(default_factory=dict)
    frame_name: str = ""
    rules: tuple[NetworkRule, ...] = ()
    # The control's name.
    name: str = ""
    is_link: bool = False

    @property
    def tool(self) -> str:
        return f"{self.operand} in {self.frame_name}" if self.frame_name else self.operand

    @property
    def key(self) -> str:
        return f"{self.action} {self.tool} {without_ids(json.dumps(self.args, sort_keys=True))}"

    def given(self, args: Arguments) -> "Move":
        """Returns the same call with other arguments. Those that are as they were keep their links."""
        links = {at: link for at, link in self.links.items() if value_at(args, at) == value_at(self.args, at)}
        return replace(self, args=args, links=links)

    def __str__(self) -> str:
        if self.action == "network":
            rule = next((each for each in self.rules[-1:] if each.status != 503), None)
            what = "writes" if rule and rule.writes else f"requests to {rule and rule.url}"
            return f"answer {what} with {rule.status}" if rule else "stop answering requests so"
        words = {"call": self.tool, "click": f"click {show_value(self.name) if self.name else self.operand}"}
        said = words.get(self.action, "open a fresh page" if self.action == "restart" else self.action)
        return f"{said} {show_value(self.args, 160)}" if self.args else said


@dataclass(eq=False)
class Played:
    # With the arguments that were really sent.
    move: Move
    seen: Observation | None = None
    # What the move was known by before its ids were renamed.
    key: str = ""
    # Its work was pending when the next move came.
    was_left_unfinished: bool = False
    # It may have changed the page, if only in a way that cannot be seen.
    matters: bool = False
    # The URL of the tool's frame, unless that is the page itself.
    frame: str = ""
    submitted: bool = False
    # The control that approved it.
    approval: str = ""
    # What it left pending was waited for.
    awaited: bool = False
    # The arguments that differ from page to page, each with the step whose answer gave it.
    sources: dict[Segments, "Played"] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.key = self.key or self.move.key

    @property
    def result(self) -> Json:
        return self.seen.result if self.seen and self.seen.ok else None


Route: TypeAlias = tuple[Played, ...]


def linked(move: Move, route: Sequence[Played]) -> Move:
    """Notes, for each argument, the latest answer that holds it."""
    links = {}
    for at, value in islice(leaves(move.args), 20):
        if isinstance(value, str | int) and not isinstance(value, bool) and str(value):
            found = (
                _link_to(value, last_key(at), each) for each in reversed(route) if each.result is not None
            )
            if link := next(filter(None, found), None):
                links[at] = link
    return replace(move, links=links)


def _link_to(value: str | int, name: str, source: Played) -> Link | None:
    assert source.seen is not None
    if str(value).casefold() in source.seen.answer.echoes or (source.move.action != "call"):
        return None
    is_plain = len(str(value)) > 2 and isinstance(value, str)
    for at, leaf in islice(leaves(source.result), _MOST_LEAVES):
        key = last_key(at).casefold()
        if str(leaf) == str(value) and (
            is_plain or (key and (names_an_id(key) or key.startswith(name.casefold())))
        ):
            return Link(source.move.tool, at)
        in_prose = is_plain and isinstance(leaf, str) and has_digit(str(value)) and " " in leaf
        if found := in_prose and re.search(rf"(?<![\w-]){re.escape(str(value))}(?![\w-])", leaf):
            lead = re.search(r"[^\W\d]*\W*$", leaf[: found.start()])
            return Link(source.move.tool, at, rf"{re.escape(lead[0] if lead else '')}([\w-]*\d[\w-]*)")
    return None


def needed_for(route: Sequence[Played], *moves: Move) -> Route:
    """Keeps what changed the page, and the answers that arguments were taken from."""
    wanted, kept = {link.tool for move in moves for link in move.links.values()}, []
    for each in reversed(route):
        is_source = each.move.tool in wanted and each.result is not None
        if each.matters or is_source:
            wanted -= {each.move.tool} if is_source and not each.matters else set()
            wanted |= {link.tool for link in each.move.links.values()}
            kept.append(each)
    return tuple(reversed(kept))


def scenario_steps(played: Iterable[Played], in_doubt: Collection[Played] = ()) -> list[dict[str, Json]]:
    """Expects nothing of a call that did not simply work or is `in_doubt`, since a repair may change that."""
    played = list(played)
    steps: dict[Played, dict[str, Json]] = {}
    # The step that gets each call's answer, which for one that is approved is its `await`.
    answering: dict[Played, dict[str, Json]] = {}
    written: list[dict[str, Json]] = []

    def name_of(each: Played) -> str:
        return f"step{played.index(each) + 1}"

    for each in played:
        move = each.move
        if move.action != "call":
            rules = [rule.model_dump(exclude_defaults=True) for rule in move.rules]
            written.append({move.action: rules if move.action == "network" else escape(move.operand) or True})
            continue
        args = map_leaves(move.args, lambda _, leaf: escape(leaf) if isinstance(leaf, str) else leaf)
        for at, source in each.sources.items():
            if source in steps:
                link, name = move.links[at], name_of(source)
                if link.pattern:
                    captures = answering[source].setdefault("capture", {})
                    captures[name := f"{name}_{len(captures) + 1}"] = link.pattern
                else:
                    steps[source]["save"], name = name, format_path((name, *link.at))
                value_at(args, at[:-1])[at[-1]] = f"${{{name}}}"
        step: dict[str, Json] = {"call": escape(move.operand)}
        step |= {"args": args} if args else {}
        step |= {"frame": escape(each.frame)} if each.frame else {}
        step |= {"force": True} if (each in in_doubt and args) or (each.seen and each.seen.violations) else {}
        step |= {"submit": True} if each.submitted else {}
        written.append(steps.setdefault(each, step))
        if each.approval:
            step |= {"background": True, "save": name_of(each)}
            written += [{"click": escape(each.approval)}, step := {"await": name_of(each)}]
        answering[each] = step
        if (
            each in in_doubt
            or each.seen is None
            or not each.seen.ok
            or each.seen.violations
            or each.seen.is_interfered_with
        ):
            step["expect"] = {"outcome": "any"}
    return written
