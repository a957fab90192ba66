"""Rules about the tools that are on offer together."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from inspector.audit import rules
from inspector.audit.findings import Finding
from inspector.audit.words import words
from inspector.model.tools import Tool

_CHARACTERS_PER_TOKEN = 4
_ALIKE = 0.85
# Each description is compared with at most this many others: those that share its rarest words.
_MOST_COMPARED = 50


def tokens_of(tool: Tool) -> int:
    told = {"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}
    return len(json.dumps(told, ensure_ascii=False, separators=(",", ":"))) // _CHARACTERS_PER_TOKEN


def check_offer(tools: Sequence[Tool]) -> Iterator[Finding]:
    if len(tools) > rules.MOST_TOOLS:
        yield Finding.of("too-many-tools", None, f"{len(tools):,} tools are on offer at once.")
    costs = sorted(((tokens_of(tool), tool.name) for tool in tools), reverse=True)
    if (total := sum(cost for cost, _ in costs)) > rules.MOST_TOKENS:
        largest = [f"{name}: {cost:,} tokens" for cost, name in costs[:5]]
        yield Finding.of("context-cost", None, f"The definitions take about {total:,} tokens.", largest)
    # A tab has an agent of its own.
    by_name: dict[str, list[Tool]] = defaultdict(list)
    for tool in tools:
        if not tool.frame_name.startswith("tab "):
            by_name[tool.name].append(tool)
    for first, *others in by_name.values():
        if others:
            frames = [tool.frame for tool in (first, *others)]
            yield Finding.of("duplicate-tool", first, f"{len(frames)} frames offer it.", frames)
    yield from _look_alikes([namesakes[0] for namesakes in by_name.values()])


def _look_alikes(tools: list[Tool]) -> Iterator[Finding]:
    said = {tool.name: set(words(tool.description)) for tool in tools}
    frequency = Counter(word for each in said.values() for word in each)
    by_letters: dict[str, Tool] = {}
    by_word: dict[str, list[Tool]] = defaultdict(list)
    twins: dict[str, list[str]] = defaultdict(list)
    for tool in tools:
        first = by_letters.setdefault("".join(filter(str.isalnum, tool.name.lower())), tool)
        rarest = sorted(said[tool.name], key=lambda word: (frequency[word], word))[:4]
        candidates = (other for word in rarest for other in by_word[word][:_MOST_COMPARED])
        if first is not tool:
            twins[first.name].append(f"{tool.name}: the same name but for case or punctuation")
        elif twin := next((other for other in candidates if _alike(tool, other, said)), None):
            twins[twin.name].append(f"{tool.name}: nearly the same description")
        else:
            for word in rarest:
                by_word[word].append(tool)
    for tool in tools:
        if lines := twins.get(tool.name):
            other = lines[0].partition(":")[0] if len(lines) == 1 else f"{len(lines):,} others"
            yield Finding.of("look-alike-tools", tool, f"An agent can hardly tell it from {other}.", lines)


def _alike(one: Tool, other: Tool, said: dict[str, set[str]]) -> bool:
    mine, theirs = said[one.name], said[other.name]
    if len(mine & theirs) < _ALIKE * len(mine | theirs):
        return False
    telling = (mine ^ theirs) & (set(words(one.name)) ^ set(words(other.name)))
    return all(word.isdecimal() for word in telling)
