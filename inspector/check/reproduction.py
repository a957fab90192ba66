"""Writes a finding's steps as a scenario that fails until the fault is repaired."""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path

from ruamel.yaml import YAML

from inspector.audit.findings import Finding
from inspector.exports.scenario.draft import relative_target
from inspector.model.settings import Settings
from inspector.model.values import Json
from inspector.probe.moves import Played, scenario_steps
from inspector.probe.reproduce import no_finding_step, remarks_on
from inspector.probe.site import Site
from inspector.recording.redaction import Redactor
from inspector.scenarios.format import SiteSettings
from inspector.scenarios.references import escape

TARGET_VARIABLE = "WEBMCP_TARGET"


def without_secrets(value: Json) -> Json:
    return Redactor([]).redact_value(value)


def holds_a_secret(value: Json) -> bool:
    return bool(without_secrets(value) != value)


def scenario_text(
    finding: Finding,
    played: Sequence[Played],
    in_doubt: Sequence[Played],
    target: str,
    settings: Settings,
    site: Site,
    folder: Path,
) -> str:
    usual = Settings().model_dump(mode="json")
    own = settings.model_dump(mode="json", include=set(SiteSettings.model_fields) - {"target"})
    fence = [rule.model_dump(exclude_defaults=True) for rule in site.policy.network]
    steps: list[dict[str, Json]] = []
    for step in scenario_steps(played, in_doubt):
        # The rules of one experiment must not reach into the next.
        has_own_rules = any(each.get("network", fence) != fence for each in steps)
        steps += [{"network": fence or "off"}, step] if "restart" in step and has_own_rules else [step]
    if not played and finding.tool:
        steps.append({"expect": {"tools": {"present": [escape(finding.tool)]}}})
    # A reload may repeat only the writes that a load under the rule has sent.
    first_load = [{"restart": True}] * any("reload" in step for step in steps)
    document = {
        "name": escape(": ".join(filter(None, (finding.tool, finding.rule)))),
        "target": f"${{env.{TARGET_VARIABLE}}}"
        if holds_a_secret(target)
        else escape(relative_target(target, folder)),
        **{key: value for key, value in own.items() if value != usual[key] and not holds_a_secret(value)},
        **({"setup": [{"network": fence}, *first_load]} if fence else {}),
        "steps": [*steps, no_finding_step(finding)],
    }
    yaml = YAML()
    yaml.width, yaml.default_flow_style = 2**30, None
    yaml.representer.ignore_aliases = lambda _: True
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, written := StringIO())
    remark = f"# The target's address holds a secret. Give it as {TARGET_VARIABLE}, or with --target.\n"
    return remarks_on(finding) + remark * holds_a_secret(target) + written.getvalue()
