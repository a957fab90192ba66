"""Rules about one tool's definition."""

from collections.abc import Iterator

from inspector.audit import rules
from inspector.audit.findings import Finding
from inspector.audit.schemas import Parameter, branches, choices, parameters, types_of
from inspector.audit.static.examples import check_examples
from inspector.audit.static.forms import names_sensitive
from inspector.audit.static.unsafe_text import check_text
from inspector.audit.words import intent_of, words
from inspector.model.schemas import SchemaCheck, flatten
from inspector.model.text import counted, show_value
from inspector.model.tools import Tool
from inspector.model.urls import origin_of


def check_definition(tool: Tool) -> Iterator[Finding]:
    yield from check_text(tool)
    yield from _claims(tool)
    # The browser writes a form's schema, and does not write it anew when a list gets its options.
    if tool.kind == "imperative" and (problems := list(_schema_problems(tool))):
        yield Finding.of("invalid-schema", tool, problems[0], problems[1:])
    found = list(parameters(tool.input_schema))
    yield from _parameters(tool, found)
    yield from check_examples(tool, found)
    if excesses := list(_excesses(tool, found)):
        yield Finding.of("size-budget", tool, "Its text is over the recommended length.", excesses)


def _claims(tool: Tool) -> Iterator[Finding]:
    said = words(tool.description)
    # Some scripts put no spaces between words.
    if set(said) <= set(words(tool.name)) or (len(said) == 1 and tool.description.isascii()):
        yield Finding.of(
            "short-description", tool, f"Its description is only {show_value(tool.description)}."
        )
    if tool.read_only and intent_of(tool.name):
        yield Finding.of("misleading-hint", tool, "Its name promises a change, but it has readOnlyHint.")
    others = [origin for origin in tool.exposed_to if origin_of(origin) != origin_of(tool.frame)]
    if others and not tool.read_only:
        yield Finding.of("risky-exposure", tool, "It can write, and other origins may call it.", others)


def _schema_problems(tool: Tool) -> Iterator[str]:
    for name, schema in (("inputSchema", tool.input_schema), ("outputSchema", tool.output_schema)):
        if problem := SchemaCheck(schema).problem:
            yield f"Its {name} cannot be used: {problem}"
    schema = flatten(tool.input_schema, tool.input_schema)
    if (types := types_of(schema)) and "object" not in types:
        yield f"Its inputSchema has the type {types[0]}, but arguments are always an object."
    declares_elsewhere = (
        branches(schema) or schema.get("patternProperties") or schema.get("additionalProperties")
    )
    for name in [] if declares_elsewhere else schema["required"]:
        if name not in schema["properties"]:
            yield f"Its inputSchema requires {show_value(name)}, which is not among its properties."


def _parameters(tool: Tool, found: list[Parameter]) -> Iterator[Finding]:
    top = [each for each in found if len(each.segments) == 1]
    if paths := list(dict.fromkeys(each.path for each in top if not _is_described(each))):
        yield Finding.of("undescribed-parameter", tool, f"No description for {', '.join(paths)}.")
    if tool.kind == "declarative":
        return
    secret = [
        each
        for each in found
        if "string" in types_of(each.schema) and names_sensitive(str(each.segments[-1]))
    ]
    if secret:
        yield Finding.of(
            "sensitive-parameter", tool, f"It asks for {', '.join(each.path for each in secret)}."
        )
    if not tool.read_only and (paths := [each.path for each in top if _is_unbounded(each)]):
        yield Finding.of("unbounded-parameter", tool, f"No limit on the length of {', '.join(paths)}.")
    if reason := _complexity(tool, found):
        yield Finding.of("complex-schema", tool, reason)


def _is_described(parameter: Parameter) -> bool:
    schema = parameter.schema
    # Generators such as pydantic make a title out of the name.
    titled = words(str(schema.get("title", ""))) not in ((), words(str(parameter.segments[-1])))
    return bool(
        str(schema.get("description", "")).strip() or titled or choices(schema) or schema["properties"]
    )


def _is_unbounded(parameter: Parameter) -> bool:
    schema = parameter.schema
    if "string" in types_of(schema):
        return not (schema.keys() & {"maxLength", "pattern", "format"} or choices(schema))
    return "array" in types_of(schema) and "maxItems" not in schema


def _complexity(tool: Tool, found: list[Parameter]) -> str:
    if any(
        flatten(branch, tool.input_schema)["properties"]
        for branch in branches(flatten(tool.input_schema, tool.input_schema))
    ):
        return "Its whole input is a union."
    for each in found:
        if each.recursive:
            return f"Its schema is recursive at {each.path}."
        if (depth := sum(isinstance(key, str) for key in each.segments)) > rules.DEEPEST_PARAMETER:
            return f"{each.path} is nested {depth} deep."
    return ""


def _excesses(tool: Tool, found: list[Parameter]) -> Iterator[str]:
    texts = [
        ("name", tool.name, rules.LONGEST_NAME),
        ("description", tool.description, rules.LONGEST_DESCRIPTION),
    ]
    for each in found:
        texts += [
            (f"name of {each.path}", str(each.segments[-1]), rules.LONGEST_NAME),
            (
                f"description of {each.path}",
                str(each.schema.get("description", "")),
                rules.LONGEST_PARAMETER_DESCRIPTION,
            ),
        ]
    for what, text, limit in texts:
        if len(text) > limit:
            yield f"{what}: {counted(len(text), 'character')}, over {limit}"
