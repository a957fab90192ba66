"""SARIF 2.1.0, for code scanning."""

import json
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote, unquote

from inspector.audit.findings import Finding, Report
from inspector.audit.rules import RULES, Rule
from inspector.model.urls import origin_of, url_parts
from inspector.model.values import Json

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_URI_PUNCTUATION = ":/?=&%@+,;"


def sarif_text(report: Report, root: Path) -> str:
    """Files below `root` are named relative to it, as code scanning wants them."""
    accepted = {"suppressions": [{"kind": "external", "justification": "Accepted in the project file."}]}
    results = [_result(finding, report, root) for finding in report.findings]
    results += [_result(finding, report, root) | accepted for finding in report.accepted]
    driver = {
        "name": "webmcp-inspector",
        "version": version("webmcp-inspector"),
        "rules": [*map(_rule, RULES.values())],
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}
    return json.dumps(log, indent=2) + "\n"


def _rule(rule: Rule) -> dict[str, Json]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.id.replace("-", " ").capitalize()},
        "fullDescription": {"text": rule.finds},
        "help": {"text": rule.repair},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(finding: Finding, report: Report, root: Path) -> dict[str, Json]:
    lines = [": ".join(filter(None, (finding.tool, finding.message))), *finding.evidence]
    lines += [f"Arguments: {json.dumps(finding.args)}"] if finding.args else []
    source = finding.source
    physical = {
        "artifactLocation": {"uri": _uri(source.url if source else report.url, report, root)},
        "region": {"startLine": max(source.line, 1), "startColumn": max(source.column, 1)}
        if source
        else {"startLine": 1},
    }
    logical = {"logicalLocations": [{"name": finding.tool, "kind": "function"}]} if finding.tool else {}
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": _LEVELS[finding.severity],
        # In a SARIF message, square brackets make a link.
        "message": {"text": "\n".join(lines).replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": physical} | logical],
        "partialFingerprints": {
            "ruleAndTool/v1": sha256(f"{finding.rule} {finding.tool}".encode()).hexdigest()
        },
    }


def _uri(url: str, report: Report, root: Path) -> str:
    target = Path(report.target.partition("?")[0])
    if target.is_absolute() and origin_of(url) == origin_of(report.url):
        folder = target.parent if target.suffix.lower() in (".html", ".htm", ".xhtml") else target
        path = unquote(url_parts(url).path).lstrip("/")
        file = folder / (f"{path}index.html" if not path or path.endswith("/") else path)
        return quote(file.relative_to(root).as_posix()) if file.is_relative_to(root) else file.as_uri()
    return quote(url or report.target, safe=_URI_PUNCTUATION)
