"""Whether a tool's words and the state in sight say that a call had something to change."""

from functools import cached_property
from typing import Literal, TypeAlias

from inspector.audit.behaviour.evidence import STORES, path_words
from inspector.audit.words import Intent, intent_of, is_reading, nouns_of, words
from inspector.model.paths import Segments, leaves
from inspector.model.roots import kind_of, roots_of
from inspector.model.tools import Tool
from inspector.model.values import Json

Promise: TypeAlias = Intent | Literal["act"]

# What these do may be so already, or go by a way that is not watched.
_ACTS = set(
    words(
        "submit send publish mark complete finish archive approve reject apply pay subscribe "
        "unsubscribe register move write increase decrease enable disable"
    )
)
_STEM = 4


def promise_of(tool: Tool) -> Promise | None:
    name, opening = words(tool.name), words(tool.description)[:1]
    if intent := intent_of(tool.name):
        return intent
    if any(map(is_reading, name)):
        return None
    return "act" if _ACTS.intersection((*name[:1], *opening)) or intent_of("".join(opening)) else None


def plain(value: Json) -> str:
    return str(value).strip().casefold().removesuffix(".0")


class VisibleState:
    """Holds the page's stores or, where it has none, whatever else shows its data."""

    def __init__(self, state: dict[str, Json]) -> None:
        stores = [root for root in STORES if root in state]
        self.has_store = bool(stores)
        self.roots = stores or [root for root in roots_of("storage", "component", "screen") if root in state]
        self._state = {root: state[root] for root in self.roots}

    @cached_property
    def _leaves(self) -> list[tuple[Segments, Json, set[str]]]:
        return [(at, value, set(path_words(at).split())) for at, value in leaves(self._state)]

    def held(self, nouns: set[str] | None = None) -> set[str]:
        """Returns the values and keys: all, or those in places that are named after one of the nouns."""
        held: set[str] = set()
        for at, value, named in self._leaves:
            if nouns is None or nouns & named:
                held.update(map(plain, (value, *(key for key in at[1:] if isinstance(key, str)))))
                if kind_of(at) == "screen":
                    # The screen puts a value after a label, or into a sentence.
                    held.update(map(plain, (str(value).rpartition(": ")[2], *str(value).split())))
        return held

    def place_for(self, nouns: set[str]) -> str | None:
        """Returns the first root with a key that is named after one of the nouns."""
        for root in self.roots:
            members = [self._state[root]]
            for member in members:
                if isinstance(member, dict):
                    if any(nouns.intersection(words(key)) for key in member):
                        return root
                    members += member.values()
        return None

    def lists_any(self, nouns: set[str]) -> bool:
        return bool(nouns) and any(
            nouns <= set(path_words(at[:end]).split())
            for at, _, _ in self._leaves
            for end, key in enumerate(at)
            if isinstance(key, int)
        )

    def shows_done(self, name: str) -> bool:
        """Looks for what a tool that archives or approves leaves: `archived: true`, `status: "approved"`."""
        parts = words(name)
        stems = {word[:_STEM] for word in (parts[-1:] if "mark" in parts else parts[:1])}
        stems |= {"done"} if {"complete", "finish"}.intersection(parts) else set()
        said = (at[-1] if value is True else value for at, value, _ in self._leaves)
        return any(
            word[:_STEM] in stems for each in said if isinstance(each, str) for word in words(each)[-1:]
        )


def has_something_to_remove(visible: VisibleState, name: str, texts: set[str]) -> bool:
    nouns = nouns_of(name)
    if not texts:
        return visible.lists_any(nouns)
    # To delete a thing is to take it out of every place. To remove it may be to take it out of one.
    anywhere = "delete" in words(name) and "from" not in words(name) and not visible.place_for(nouns)
    return texts <= visible.held(None if anywhere else nouns)


def is_there_already(visible: VisibleState, name: str, texts: set[str]) -> bool:
    nouns = nouns_of(name)
    return bool(texts & visible.held(nouns if visible.place_for(nouns) else None))
