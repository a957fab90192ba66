"""One HTML page that needs no network and runs no script."""

from collections.abc import Callable
from typing import NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from inspector.audit.findings import Finding, Report
from inspector.audit.reports.places import Places
from inspector.audit.reports.verdict import verdict_of
from inspector.model.text import counted, printable, show_value


class ScenarioFile(NamedTuple):
    name: str
    text: str


def html_text(report: Report, scenario_for: Callable[[Finding], ScenarioFile | None] = lambda _: None) -> str:
    """`scenario_for` gives the file that reproduces a finding, where there is one."""
    places, verdict = Places(report.target, report.url), verdict_of(report)
    return page_text(
        "audit.html", __package__, report=report, places=places, verdict=verdict, scenario_for=scenario_for
    )


def page_text(template: str, package: str, **values: object) -> str:
    """Renders a template of `package`, which may use the audit's macros and style sheets."""
    packages = (package, "inspector.audit.reports", "inspector.scenarios.reports")
    loader = ChoiceLoader([PackageLoader(each) for each in packages])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"counted": counted, "value": show_value}
    return printable(environment.get_template(template).render(values).lstrip())
