"""Compares what read tools offer with what other tools' schemas accept."""

import re
from collections import defaultdict
from collections.abc import Iterator

from inspector.analysis.random_ids import words_of
from inspector.audit.behaviour.effect import Place, place_of
from inspector.audit.behaviour.evidence import Evidence, varied
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding, Side
from inspector.audit.schemas import Parameter, outline, parameters
from inspector.model.paths import last_key, leaves
from inspector.model.schemas import SchemaCheck
from inspector.model.text import show_value
from inspector.model.values import REDACTED

_MOST_VALUES = 40
# EMP-11 and EXT-14 are ids of two kinds.
_PREFIX = re.compile(r"^\D*")


def check_offers(evidence: Evidence) -> Iterator[Finding]:
    columns: dict[tuple[str, Place], tuple[Observation, dict[str, None]]] = {}
    for calls in evidence.calls.values():
        for reader in varied(each for each in calls if each.ok and each.answer.carries_data)[:5]:
            found: dict[Place, dict[str, None]] = defaultdict(dict)
            for at, leaf in leaves(reader.result):
                is_listed = isinstance(leaf, str) and leaf and any(isinstance(key, int) for key in at)
                is_own = is_listed and REDACTED not in leaf and leaf.casefold() not in reader.answer.echoes
                if is_own and len(found[place_of(at)]) < _MOST_VALUES:
                    found[place_of(at)][leaf] = None
            for place, values in found.items():
                columns.setdefault((reader.name, place), (reader, values))
    for calls in evidence.calls.values():
        seen = calls[-1]
        for parameter in parameters(seen.tool and seen.tool.input_schema) if columns else ():
            if parameter.schema.keys() & {"pattern", "enum", "maxLength"}:
                for (name, place), (reader, values) in columns.items():
                    if name != seen.name and place and _is_named_alike(place[-1], parameter):
                        yield from _refused(seen, parameter, reader, list(values))


def _is_named_alike(key: str, parameter: Parameter) -> bool:
    ours, theirs = words_of(key)[-1:], words_of(last_key(parameter.segments))[-1:]
    return bool(ours and theirs) and ours[0].startswith(theirs[0]) and len(ours[0]) - len(theirs[0]) <= 2


def _refused(
    seen: Observation, parameter: Parameter, reader: Observation, values: list[str]
) -> Iterator[Finding]:
    check = SchemaCheck(
        {key: parameter.schema[key] for key in parameter.schema.keys() & {"pattern", "enum", "maxLength"}}
    )
    fitting = [value for value in values if not check.violations(value)]
    refused = [value for value in values if value not in fitting]
    if not fitting or not refused:
        return
    # A list of choices may leave one out on purpose. A pattern that splits values of one form does not.
    kinds = {(outline(value), _PREFIX.findall(value)[0]) for value in fitting}
    twin = next((value for value in refused if (outline(value), _PREFIX.findall(value)[0]) in kinds), None)
    is_sure = twin is not None and "pattern" in parameter.schema and "enum" not in parameter.schema
    value = twin or refused[0]
    if is_sure or len(fitting) >= len(refused):
        yield seen.finding(
            "schema-refuses-own-value",
            f"Its schema refuses {parameter.path} {show_value(value, 60)}, which {reader.name} offers.",
            map(str, check.violations(value)),
            compared=[
                Side(label="accepted", lines=[show_value(each, 60) for each in fitting[:4]]),
                Side(label="refused", lines=[show_value(each, 60) for each in refused[:4]]),
            ],
            about=parameter.path,
            rests_on=[reader],
            tier="bug" if is_sure else "suspect",
            severity="error" if is_sure else "warning",
        )
