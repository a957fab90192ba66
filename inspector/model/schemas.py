"""Checks values against a page's JSON Schemas, which are untrusted and often imperfect."""

from typing import NamedTuple, NoReturn

from inspector.model.paths import Segments, format_path
from inspector.model.values import Json


class Violation(NamedTuple):
    segments: Segments
    message: str

    def __str__(self) -> str:
        return f"{format_path(self.segments)}: {self.message}" if self.segments else self.message


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise ValueError(f"remote references are never fetched: {uri}")


class SchemaCheck:
    """A schema that is absent or unusable accepts everything; `problem` then says why it is unusable."""

    def __init__(self, schema: Json) -> None:
        import jsonschema_rs

        self.problem: str | None = None
        self._validator = None
        if isinstance(schema, dict):
            try:
                self._validator = jsonschema_rs.validator_for(
                    schema, retriever=_refuse_to_fetch, validate_formats=False
                )
            except (ValueError, jsonschema_rs.ReferencingError) as error:
                self.problem = str(error).partition("\n")[0]
        elif schema is not None:
            self.problem = "the schema is not a JSON object"

    def violations(self, value: Json) -> list[Violation]:
        if self._validator is None:
            return []
        errors = self._validator.iter_errors(value)
        return [Violation(tuple(error.instance_path), error.message) for error in errors]
