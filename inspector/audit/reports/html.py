"""One HTML page that needs no network and runs no script."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from inspector.audit.findings import Report
from inspector.model.text import counted, printable, show_value


def html_text(report: Report) -> str:
    return page_text("audit.html", __package__, report=report)


def page_text(template: str, package: str, **values: object) -> str:
    """Renders a template of `package`, which may use the audit's macros and style sheets."""
    packages = (package, "inspector.audit.reports", "inspector.scenarios.reports")
    loader = ChoiceLoader([PackageLoader(each) for each in packages])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"counted": counted, "value": show_value}
    return printable(environment.get_template(template).render(values))
