"""One HTML page that needs no network and runs no script."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from inspector.audit.findings import Report
from inspector.model.text import counted, printable, show_value


def html_text(report: Report) -> str:
    loader = ChoiceLoader([PackageLoader(f"inspector.{part}.reports") for part in ("audit", "scenarios")])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"counted": counted, "value": show_value}
    return printable(environment.get_template("audit.html").render(report=report))
