"""SARIF 2.1.0, for code scanning."""

import json
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from inspector.audit.findings import Finding, Report
from inspector.audit.reports.places import Places
from inspector.audit.rules import RULES, Rule
from inspector.model.values import Json

ACCEPTED = {"suppressions": [{"kind": "external", "justification": "Accepted in the project file."}]}
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_URI_PUNCTUATION = ":/?=&%@+,;"


def sarif_text(report: Report, root: Path) -> str:
    """Files below `root` are named relative to it, as code scanning wants them."""
    places = Places(report.target, report.url, root)

    def result(finding: Finding) -> dict[str, Json]:
        return result_of(finding, _text(places.located(finding)), places, report.url or report.target)

    results = [*map(result, report.findings), *(result(each) | ACCEPTED for each in report.accepted)]
    return log_text({"results": results})


def log_text(run: dict[str, Json]) -> str:
    driver = {
        "name": "webmcp-inspector",
        "version": version("webmcp-inspector"),
        "rules": [*map(_rule, RULES.values())],
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}} | run]}
    return json.dumps(log, indent=2) + "\n"


def _rule(rule: Rule) -> dict[str, Json]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.id.replace("-", " ").capitalize()},
        "fullDescription": {"text": rule.finds},
        "help": {"text": rule.repair},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _text(finding: Finding) -> str:
    lines = [": ".join(filter(None, (finding.tool, finding.message)))]
    lines += [*(f"{side.label}: {'; '.join(side.lines)}" for side in finding.compared), *finding.evidence]
    lines += [f"Arguments: {json.dumps(finding.args)}"] if finding.args else []
    return "\n".join(lines)


def message_of(text: str) -> dict[str, Json]:
    """In a SARIF message, square brackets make a link."""
    return {"text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}


def result_of(finding: Finding, text: str, places: Places, page: str) -> dict[str, Json]:
    """A finding with no source is placed at the top of `page`."""
    source = finding.source
    physical = {
        "artifactLocation": {"uri": _uri(source.url if source else page, places)},
        "region": {"startLine": max(source.line, 1), "startColumn": max(source.column, 1)}
        if source
        else {"startLine": 1},
    }
    logical = {"logicalLocations": [{"name": finding.tool, "kind": "function"}]} if finding.tool else {}
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": _LEVELS[finding.severity],
        "message": message_of(text),
        "locations": [{"physicalLocation": physical} | logical],
        "partialFingerprints": {
            "ruleAndTool/v1": sha256(f"{finding.rule} {finding.tool}".encode()).hexdigest()
        },
    }


def _uri(url: str, places: Places) -> str:
    if file := places.file_of(url):
        return file.as_uri() if file.is_absolute() else quote(file.as_posix())
    return quote(url, safe=_URI_PUNCTUATION)
