"""Turns parsers, classes and JSON into lines, each of which stays true when more is added."""

import argparse
import dataclasses
import dis
import inspect
import re

from pydantic import BaseModel

# These hold the site's or the model's own data, whose shape is not ours to promise.
FOREIGN_VALUES = {
    *("actual", "after", "args", "arguments", "before", "believed", "inputSchema", "outputSchema"),
    *("received", "rendered", "request_body", "response_body", "result", "value"),
}
FOREIGN_OBJECTS = {"annotations", "sent", "state"}
KEYED_BY_THE_SITE = {"lanes", "new_ids", "not_exercised", "tokens", "tools_changed"}
JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def shape(value, path=""):
    key = path.rpartition(".")[2]
    # A difference's `recorded` is the site's value, while a step's is a list of step numbers.
    if key in FOREIGN_VALUES or (key == "recorded" and "differen" in path) or value is None:
        yield path
        return
    if path:
        yield from (path, f"{path} is {JSON_TYPES[type(value)]}")
    if isinstance(value, list):
        for item in value:
            yield from shape(item, f"{path}[]")
    elif isinstance(value, dict) and key not in FOREIGN_OBJECTS:
        for name, item in value.items():
            yield from shape(item, f"{path}.{'*' if key in KEYED_BY_THE_SITE else name}")


def arguments(parser):
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        for name in action.option_strings or [f"argument {positionals.index(action) + 1}"]:
            if action.option_strings:
                yield f"{name} takes {'no' if action.nargs == 0 else 'a'} value"
            else:
                yield from (f"{name} can be {kind}" for kind in (action.metavar or action.dest).split("|"))
                if action.nargs in ("?", "*"):
                    yield f"{name} is optional"
            if action.nargs in ("+", "*") or isinstance(action, argparse._AppendAction):
                yield f"{name} repeats"
            yield from (f"{name} can be {choice}" for choice in action.choices or ())


def parameters(name, function):
    listed = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(listed, 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}({'*' if each.kind is each.VAR_POSITIONAL else '**'})"
            continue
        if each.kind is not each.POSITIONAL_ONLY:
            yield f"{name}({each.name}=)"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{name}({each.name}) is argument {place}"
        if each.default is not each.empty:
            yield f"{name}({each.name}) is optional"


def api(name, thing):
    yield name
    if inspect.isclass(thing):
        yield from members(name, thing)
    elif inspect.isfunction(thing):
        yield f"{name} is {'awaited' if inspect.iscoroutinefunction(thing) else 'called'}"
        yield from parameters(name, thing)


def members(name, cls):
    ours = [base for base in cls.__mro__ if base.__module__.partition(".")[0] == "inspector"]
    if issubclass(cls, BaseException):
        yield from (f"{name} is caught as {base.__name__}" for base in cls.__mro__[1:-2])
    if issubclass(cls, BaseModel):
        yield from (f"{name}.{field}" for field in cls.model_fields)
    elif dataclasses.is_dataclass(cls):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(cls) if field.name[0] != "_")
    if inspect.isfunction(cls.__init__) and not issubclass(cls, BaseModel):
        yield from parameters(name, cls.__init__)
        # Attributes that the constructor sets are on no class, and an instance may need a browser.
        stored = (each.argval for each in dis.get_instructions(cls.__init__) if each.opname == "STORE_ATTR")
        yield from (f"{name}.{attribute}" for attribute in stored if attribute[0] != "_")
    for member in {member for base in ours for member in vars(base)}:
        if member in ("__enter__", "__aenter__") or not member.startswith(("_", "model_")):
            yield from api(f"{name}.{member}", getattr(cls, member, None))


def declared_exports(declarations):
    """Reads a .d.ts file as tsc writes it, since TypeScript 7 has no API for scripts."""
    for keyword, name in re.findall(r"^export (?:declare )?(\w+) (\w+)", declarations, re.MULTILINE):
        yield f"{'type' if keyword in ('type', 'interface') else 'value'} {name}"
    for only_types, names in re.findall(r"^export (type )?\{(.*?)\}", declarations, re.MULTILINE | re.DOTALL):
        for words in filter(None, map(str.split, names.split(","))):
            yield f"{'type' if only_types or words[0] == 'type' else 'value'} {words[-1]}"
