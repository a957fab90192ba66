"""Whether a schema takes the values that its own definition gives as examples."""

from collections.abc import Iterator
from random import Random

from inspector.analysis.random_ids import has_digit
from inspector.audit.findings import Finding
from inspector.audit.regex_examples import text_matching
from inspector.audit.schemas import Parameter, examples_in, outline
from inspector.model.schemas import SchemaCheck, listed
from inspector.model.text import show_value
from inspector.model.tools import Tool
from inspector.model.values import Json

_CONSTRAINTS = {"pattern", "enum", "minimum", "maximum", "maxLength", "minLength"}
_SAMPLES = 8


def check_examples(tool: Tool, found: list[Parameter]) -> Iterator[Finding]:
    # The browser writes a form's schema, with the field's first value as its default.
    for parameter in found if tool.kind == "imperative" else ():
        schema = parameter.schema
        if not (keywords := schema.keys() & _CONSTRAINTS):
            continue
        check = SchemaCheck({keyword: schema[keyword] for keyword in keywords})
        given = [*listed(schema, "examples"), *filter(None, [schema.get("default")]), *_described(parameter)]
        if refused := [value for value in given if check.violations(value)]:
            message = (
                f"Its schema refuses {show_value(refused[0], 60)}, its own example for {parameter.path}."
            )
            evidence = map(str, check.violations(refused[0]))
            yield Finding.of("schema-refuses-own-value", tool, message, evidence, about=parameter.path)


def _described(parameter: Parameter) -> list[Json]:
    """A quoted text is an example if it has the form that the pattern asks for, as YYYY-MM-DD has not."""
    pattern = parameter.schema.get("pattern")
    examples = [each for each in examples_in(parameter.schema.get("description")) if has_digit(each)]
    if not examples or not isinstance(pattern, str):
        return []
    samples = (text_matching(pattern, Random(seed), 1 + seed % 3) for seed in range(_SAMPLES))
    forms = {outline(text) for text in samples if text}
    check = SchemaCheck({"pattern": pattern})
    forms |= {outline(each) for each in examples if not check.violations(each)}
    # An example of what not to send usually follows one that fits.
    is_contrast = (
        any(not check.violations(each) for each in examples) and " not " in parameter.schema["description"]
    )
    return [] if is_contrast else [each for each in examples if outline(each) in forms]
