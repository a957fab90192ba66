"""One finding: its evidence, its repair and what can be done with it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from inspector.audit.findings import Finding, Side
from inspector.audit.rules import RULES
from inspector.check.report import CheckFinding
from inspector.check.verification import Verification
from inspector.gui import theme
from inspector.gui.audit.rows import TIERS, Overview
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import Glyph, Label, button, icon_button
from inspector.gui.widgets.layouts import STRETCH, clear, column, lay_out, row, scrolling, styled_frame
from inspector.gui.widgets.notices import Callout
from inspector.model.text import show_value

_VERDICTS = {
    "repaired": (Symbol("check-circle-outline", "good"), "Repaired. The reproduction now passes."),
    "still there": (theme.SEVERITIES["error"], "Still there. The reproduction fails as it did."),
    "unknown": (theme.SEVERITIES["warning"], "Not known. The reproduction did not reach its last step."),
}
_ROLES = {
    "Steps": "code",
    "Call": "code",
    "Evidence": "code",
    "Source": "code",
    "Repair": "",
    "Reproduce": "code",
    "About this rule": "",
}


def _side_box(side: Side) -> QWidget:
    box = styled_frame("side")
    # A label for each line keeps the lines apart once they wrap.
    lines = column(*(Label(line, "code", wrap=True) for line in side.lines), margin=8, gap=5)
    lay_out(box, row(Label(side.label, "code", wrap=True), role="caption"), lines, STRETCH)
    return box


class AuditFindingDetail(QWidget):
    def __init__(
        self,
        folder: Path,
        *,
        go_to_step: Callable[[], object],
        go_to_tool: Callable[[], object],
        save: Callable[[], object],
        verify: Callable[[], object],
        accept: Callable[[], object],
    ) -> None:
        """`folder` is where a command would be typed."""
        super().__init__()
        self._folder = folder
        self._glyph = Glyph(size=20)
        self.title, self._kind = Label(role="title", wrap=True), Label(tone="muted", wrap=True)
        self.message = Label(role="strong", wrap=True)
        self._overview = Label(wrap=True)
        self._headings = {heading: Label(heading, "small", "muted") for heading in _ROLES}
        self.parts = {heading: Label(role=role, wrap=True) for heading, role in _ROLES.items()}
        self._sides = QWidget()
        self._side_boxes = lay_out(self._sides, across=True, margins=(0, 3), gap=8)
        self._copy_button = icon_button("content-copy", "Copy the command", self._copy_command)
        self.verdict = Callout()
        self.step_button = button("Go to the step", go_to_step)
        self.verify_button = button("Verify repair", verify)
        self.verify_button.setToolTip("Runs the reproduction on the site as it is now.")
        self.tool_button = button("Go to the tool", go_to_tool)
        self.save_button = button("Save as scenario…", save)
        self.accept_button = button("Accept", accept)
        self.accept_button.setToolTip("Records in the project file that this is known, for this tool.")
        actions = self.step_button, self.verify_button, self.tool_button, self.save_button
        self._actions = (*actions, self.accept_button)
        self._buttons = row(*actions, STRETCH, self.accept_button, role="footer")
        body = scrolling(self._page())
        lay_out(self, body, self.verdict, self._buttons, grow=body)

    def show_finding(self, finding: Finding, *, can_accept: bool) -> None:
        rule, checked = RULES[finding.rule], finding if isinstance(finding, CheckFinding) else None
        facts = [finding.tier if checked else finding.severity, finding.rule]
        facts += [f"step {finding.step}{' of its recording' if checked else ''}"] if finding.step else []
        facts += [f"seen {finding.occurrences:,} times"] if finding.occurrences > 1 else []
        mark = TIERS[finding.tier] if checked else theme.SEVERITIES[finding.severity]
        self._show_heading(mark, finding.tool or "The page", " · ".join(facts), finding.message)
        steps = checked.steps if checked else []
        has_call = finding.args is not None and not steps
        texts = {
            "Steps": "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)),
            "Call": f"{finding.tool} {show_value(finding.args, 600)}" if has_call else "",
            "Evidence": "\n".join(finding.evidence),
            "Source": str(finding.source or ""),
            "Repair": finding.repair,
            "Reproduce": (checked and checked.command_from(self._folder)) or "",
            "About this rule": rule.finds + (f"\nNot reported: {rule.spares}" if rule.spares else ""),
        }
        self._show_parts(texts, finding.compared)
        wanted = {
            self.step_button: checked.recording if checked else finding.step,
            self.verify_button: checked and checked.reproduction,
            self.tool_button: finding.tool and not checked,
            self.save_button: finding.step and not checked,
            self.accept_button: finding.tool and can_accept,
        }
        self._offer([action for action, is_wanted in wanted.items() if is_wanted])

    def show_overview(self, overview: Overview) -> None:
        self._show_heading(overview.mark, overview.title, overview.about, "")
        self._overview.say("\n\n".join(overview.lines))
        self._show_parts({}, [])
        self._offer([])

    def show_verification(self, verification: Verification | None) -> None:
        """None stands for one that is running."""
        self.verify_button.setEnabled(verification is not None)
        if verification is None:
            self.verdict.say(theme.OUTCOMES["running"], "Running the reproduction…")
        else:
            self.verdict.say(*_VERDICTS[verification.outcome], verification.detail)

    def _page(self) -> QWidget:
        heading = column(row(self._glyph, self.title, grow=self.title), self._kind, gap=2)
        heading.setContentsMargins(0, 0, 0, 8)
        members: list[QWidget] = [heading, self.message, self._overview]
        for name, part in self.parts.items():
            self._headings[name].setContentsMargins(0, 10, 0, 0)
            members += [self._headings[name], *([self._sides] if name == "Evidence" else [])]
            members.append(row(part, self._copy_button, grow=part) if name == "Reproduce" else part)
        page = QWidget()
        lay_out(page, *members, STRETCH, margins=(16, 16), gap=3)
        return page

    def _show_heading(self, mark: Symbol, title: str, kind: str, message: str) -> None:
        self._glyph.set_mark(mark)
        self.title.say(title)
        self._kind.say(kind)
        self.message.say(message)
        self._overview.hide()
        self.verdict.hide()
        self.verify_button.setEnabled(True)

    def _show_parts(self, texts: dict[str, str], sides: list[Side]) -> None:
        for name, part in self.parts.items():
            part.say(texts.get(name, ""))
            self._headings[name].setVisible(bool(texts.get(name) or (name == "Evidence" and sides)))
        self._copy_button.setVisible(bool(texts.get("Reproduce")))
        clear(self._side_boxes)
        for side in sides:
            self._side_boxes.addWidget(_side_box(side), 1)
        self._sides.setVisible(bool(sides))

    def _offer(self, wanted: list[QWidget]) -> None:
        self._buttons.setVisible(bool(wanted))
        for action in self._actions:
            action.setVisible(action in wanted)

    def _copy_command(self) -> None:
        QApplication.clipboard().setText(self.parts["Reproduce"].text())
