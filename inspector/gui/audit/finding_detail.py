"""One finding: its evidence, its repair and what can be done with it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from inspector.audit.findings import Finding
from inspector.audit.rules import RULES
from inspector.gui import theme
from inspector.gui.widgets.controls import Glyph, Label, button
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row, scrolling
from inspector.model.text import show_value


class AuditFindingDetail(QWidget):
    def __init__(
        self,
        *,
        go_to_step: Callable[[], object],
        go_to_tool: Callable[[], object],
        save: Callable[[], object],
        accept: Callable[[], object],
    ) -> None:
        super().__init__()
        self._glyph = Glyph(size=20)
        self.title, self._kind = Label(role="title", wrap=True), Label(tone="muted", wrap=True)
        self.message = Label(wrap=True)
        self._parts = {
            heading: (Label(heading, "small", "muted"), Label(role=role, wrap=True))
            for heading, role in (
                ("Call", "code"),
                ("Evidence", "code"),
                ("Repair", ""),
                ("Registered at", "code"),
                ("About this rule", ""),
            )
        }
        self.step_button = button("Go to the step", go_to_step, primary=True)
        self.tool_button = button("Go to the tool", go_to_tool)
        self.save_button = button("Save as scenario…", save)
        self.accept_button = button("Accept", accept)
        self.accept_button.setToolTip("Records in the project file that this is known, for this tool.")
        heading = column(row(self._glyph, self.title, grow=self.title), self._kind, gap=2)
        for label, _ in self._parts.values():
            label.setContentsMargins(0, 10, 0, 0)
        heading.setContentsMargins(0, 0, 0, 8)
        parts = (label for pair in self._parts.values() for label in pair)
        page = QWidget()
        lay_out(page, heading, self.message, *parts, STRETCH, margins=(16, 16), gap=3)
        body = scrolling(page)
        self._buttons = buttons = row(
            self.step_button, self.tool_button, self.save_button, STRETCH, self.accept_button, role="footer"
        )
        lay_out(self, body, buttons, grow=body)

    def show_finding(self, finding: Finding, *, can_accept: bool) -> None:
        rule = RULES[finding.rule]
        self._glyph.set_mark(theme.SEVERITIES[finding.severity])
        self.title.say(finding.tool or "The page")
        facts = [finding.severity, finding.rule, *([f"step {finding.step}"] if finding.step else [])]
        self._kind.say(
            " · ".join(facts + ([f"seen {finding.occurrences:,} times"] if finding.occurrences > 1 else []))
        )
        self.message.say(finding.message)
        texts = (
            "" if finding.args is None else f"{finding.tool} {show_value(finding.args, 600)}",
            "\n".join(finding.evidence),
            finding.repair,
            str(finding.source or ""),
            rule.finds + (f"\nNot reported: {rule.spares}" if rule.spares else ""),
        )
        for (heading, label), text in zip(self._parts.values(), texts, strict=True):
            label.say(text)
            heading.setVisible(bool(text))
        self._buttons.setVisible(finding.step is not None or finding.tool is not None)
        self.step_button.setVisible(finding.step is not None)
        self.save_button.setVisible(finding.step is not None)
        self.tool_button.setVisible(finding.tool is not None)
        self.accept_button.setVisible(finding.tool is not None and can_accept)
