"""Values that the page has shown. No generator would guess a product's id."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from inspector.analysis.random_ids import REFERENCE_WORDS
from inspector.audit.words import words
from inspector.model.paths import leaves
from inspector.model.values import REDACTED, Json, is_number

_MOST_PER_SOURCE = 2000
_LONGEST_TEXT = 200


class SeenValues:
    def __init__(self) -> None:
        # By source, the latest last, and then by the keys that they stood under.
        self._sources: dict[str, dict[tuple[str, ...], list[Json]]] = {}

    def learn(self, source: str, value: Json) -> None:
        found: dict[tuple[str, ...], list[Json]] = {}
        for segments, leaf in islice(leaves(value), _MOST_PER_SOURCE):
            # An address could send a tool, or its server, to another host.
            usable = isinstance(leaf, str) and 0 < len(leaf) <= _LONGEST_TEXT and "//" not in leaf
            if is_number(leaf) or (usable and REDACTED not in leaf):
                found.setdefault(tuple(key for key in segments if isinstance(key, str)), []).append(leaf)
        if found:
            self._sources.pop(source, None)
            self._sources[source] = found

    def named_like(self, parameter: str, about: str) -> Iterator[Json]:
        """Yields values whose key is like the parameter's name. `about` describes it and its tool."""
        wanted, topics = words(parameter), {word for word in words(about) if len(word) > 3} - REFERENCE_WORDS
        kinds = []
        for source, found in reversed(self._sources.items()):
            for keys, values in found.items():
                key, context = words(" ".join(keys[-1:])), set(words(" ".join((source, *keys))))
                if key and wanted and (key[-1] == wanted[-1] or (key == ("id",) and wanted[-1] in context)):
                    kinds.append((len(topics & context) + (key == wanted), values))
        kinds.sort(key=lambda kind: -kind[0])
        # One of each kind in turn, since the likeliest kind may be the wrong one.
        in_turn = chain.from_iterable(zip_longest(*(values for _, values in kinds)))
        yield from dict.fromkeys(value for value in in_turn if value is not None)

    def short_texts(self) -> Iterator[str]:
        values = (v for found in reversed(self._sources.values()) for kind in found.values() for v in kind)
        yield from dict.fromkeys(value for value in values if isinstance(value, str) and " " not in value)
