"""Writes a text that fits a regular expression. It never runs one, so no pattern can make it backtrack."""

import re
import string
import warnings
from importlib import import_module
from random import Random
from typing import Any

# The standard library's own parser, which has no public name.
_parser: Any = import_module("re._parser")
_LONGEST = 2000
_ALPHABET = string.ascii_lowercase + string.digits + string.ascii_uppercase + " " + string.punctuation
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}


def text_matching(pattern: str, random: Random, stretch: int = 1) -> str | None:
    """Returns a text with `stretch` turns of each repeat. Lookarounds are ignored, so check it."""
    pattern = re.sub(
        r"\\p\{(\w+)\}", lambda found: {"N": "1", "Nd": "1", "Lu": "A"}.get(found[1], "a"), pattern
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = _parser.parse(re.sub(r"\(\?<\w+>", "(", pattern))
        return _write(parsed, random, stretch)
    except (re.error, OverflowError, RecursionError, IndexError):
        return None


def _write(nodes: Any, random: Random, stretch: int) -> str:
    text = ""
    for operation, operand in nodes:
        match str(operation):
            case "LITERAL":
                text += chr(operand)
            case "ANY" | "NOT_LITERAL":
                text += "b" if operand == ord("a") else "a"
            case "IN":
                text += _member(operand, random)
            case "BRANCH":
                text += _write(random.choice(operand[1]), random, stretch)
            case "SUBPATTERN":
                text += _write(operand[3], random, stretch)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, repeated = operand
                once, times = _write(repeated, random, stretch), min(max(least, stretch), most)
                text += once * min(times, _LONGEST + 1)
        if len(text) > _LONGEST:
            raise OverflowError
    return text


def _member(items: list[tuple[Any, Any]], random: Random) -> str:
    def listed(character: str) -> bool:
        return any(_covers(str(kind), value, character) for kind, value in items)

    negated = str(items[0][0]) == "NEGATE"
    fitting = [character for character in _ALPHABET if listed(character) != negated]
    if fitting:
        return random.choice(fitting[:9])
    kind, value = items[-1]
    return chr(value[0] if str(kind) == "RANGE" else value) if str(kind) in ("RANGE", "LITERAL") else "é"


def _covers(kind: str, value: Any, character: str) -> bool:
    if kind == "CATEGORY":
        inside = re.match(_CATEGORIES[str(value).rpartition("_")[2]], character) is not None
        return inside != ("_NOT_" in str(value))
    return bool(value[0] <= ord(character) <= value[1] if kind == "RANGE" else value == ord(character))
