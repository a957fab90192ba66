"""Rules about form tools."""

import re
from collections.abc import Iterator

from inspector.audit.findings import Finding
from inspector.audit.words import words
from inspector.model.forms import Form, FormField
from inspector.model.schemas import flatten
from inspector.model.tools import Tool

_SENSITIVE_NAME = re.compile(
    r"(^| )(passw(or)?d|passphrase|passcode|pwd|(card|cc) ?(number|num)|credit ?card"
    r"|cvv|cvc|otp|one time code)$"
)
_SENSITIVE_AUTOCOMPLETE = re.compile(r"\b(cc-(number|csc|exp)|one-time-code|(current|new)-password)\b")


def names_sensitive(name: str) -> bool:
    return _SENSITIVE_NAME.search(" ".join(words(name))) is not None


def check_form(tool: Tool, form: Form | None) -> Iterator[Finding]:
    """A recording does not hold the form itself. Then there are only the schema's names to go by."""
    properties = flatten(tool.input_schema, tool.input_schema)["properties"]
    fields = form.fields if form else []
    sensitive = [
        name
        for name, schema in properties.items()
        if names_sensitive(name) and flatten(schema, None).get("type") != "boolean"
    ]
    sensitive += [
        _describe(field) for field in fields if _is_sensitive(field) and field.name not in sensitive
    ]
    if sensitive and tool.annotations.get("autosubmit"):
        yield Finding.of(
            "sensitive-autosubmit", tool, f"It submits {', '.join(sensitive)} without the person."
        )
    missing = [f for f in fields if f.name.strip() not in properties and (f.required or f.type != "file")]
    if missing:
        yield Finding.of(
            "form-field-missing",
            tool,
            f"An agent cannot fill in {', '.join(map(_describe, missing))}.",
            [
                f'<{field.type}> name="{field.name}"{" required" if field.required else ""}'
                for field in missing
            ],
            severity="error" if any(field.required for field in missing) else "warning",
        )


def _is_sensitive(field: FormField) -> bool:
    return field.type == "password" or _SENSITIVE_AUTOCOMPLETE.search(field.autocomplete.lower()) is not None


def _describe(field: FormField) -> str:
    return field.name or field.label or f"a {field.type} field"
