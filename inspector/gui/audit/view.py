"""The Audit view: what a check found, or the findings of the open page or recording as it grows."""

import asyncio
import time
from pathlib import Path

from PySide6.QtWidgets import QMenu

from inspector.audit.auditor import Auditor
from inspector.audit.findings import Finding, Report
from inspector.audit.reports.places import Places
from inspector.audit.rules import SEVERITIES
from inspector.check.report import CheckFinding
from inspector.check.run import DEFAULT_SECONDS
from inspector.core.inspector import Inspector
from inspector.core.project_file import PROJECT_FILE, update_project
from inspector.gui import theme, user_data
from inspector.gui.audit import dialogs, rows
from inspector.gui.audit.check_strip import CheckStrip
from inspector.gui.audit.finding_detail import AuditFindingDetail
from inspector.gui.base_panel import Panel
from inspector.gui.check_session import CheckSession
from inspector.gui.widgets.controls import LineLabel, add_item, button, menu_button, search_field
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row, splitter, styled_frame
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tabs import tab_bar
from inspector.gui.widgets.tree_nodes import TreeNode
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.errors import InputError
from inspector.model.settings import settings_with
from inspector.model.text import counted
from inspector.probe.live_audit import ProbeOptions, audit
from inspector.targets.resolve import is_recording

_EVENTS_PER_BATCH = 100
_SECONDS_PER_TURN = 0.03
_CHECK, _WHAT_IS_OPEN = range(2)


class AuditView(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.report: Report | None = None
        self._auditor: Auditor | None = None
        self._epoch = -1
        self._form_tools: list[object] = []
        # The last probe's report, and the recording that it made.
        self._probed: tuple[Path, Report] | None = None
        self._probing = False
        self._opening = asyncio.Lock()

        self.sources = tab_bar(["The check", "What is open"], "segments")
        self.sources.currentChanged.connect(lambda _: self.invalidate())
        self.summary = LineLabel(role="strong")
        self.search = search_field("Filter findings", self.invalidate)
        self.search.setFixedWidth(theme.px(220))
        self.probe_button = button("Probe…", lambda: context.start(self._ask_and_probe()))
        self.again_button = button("Check again…", self._check_again)
        formats = QMenu(self)
        add_item(formats, "HTML…", context.actions["audit html"].trigger)
        add_item(formats, "SARIF…", context.actions["audit sarif"].trigger)
        self._junit_item = add_item(formats, "JUnit…", context.actions["check junit"].trigger)
        self._export_button = menu_button("Export", formats, "export-variant")
        self.note, self.strip = Callout(), CheckStrip(self._cancel_check)
        self._divider = styled_frame("divider")
        self.findings = NodeTree("Findings", flat=True)
        self.findings.chosen.connect(self._choose)
        # The first row is selected unasked, and a click on it changes no selection.
        self.findings.clicked.connect(lambda index: self._choose(self.findings.nodes.node(index)))
        self.findings.setExpandsOnDoubleClick(False)
        self.findings.entered_node.connect(self._enter)
        self.detail = AuditFindingDetail(
            context.folder,
            go_to_step=self.go_to_step,
            go_to_tool=self.go_to_tool,
            save=lambda: context.start(dialogs.save_scenario(context, self.finding)),
            verify=self.verify,
            accept=self.accept,
        )
        self.body = Explained(
            splitter((self.findings, 2), (self.detail, 3), across=True), "clipboard-check-outline"
        )
        controls = self.search, self._export_button, self.probe_button, self.again_button
        bar = row(self.sources, self._divider, self.summary, STRETCH, *controls, role="bar")
        lay_out(self, column(bar, self.note, self.strip, self.body, grow=self.body))

    @property
    def finding(self) -> Finding:
        assert self.findings.current is not None
        finding: Finding = self.findings.current.subject
        return finding

    @property
    def session(self) -> CheckSession | None:
        """Returns the check, if that is what is shown."""
        return self.context.check if self.sources.currentIndex() == _CHECK else None

    def refresh(self) -> None:
        recording, session = self.selection.recording, self.session
        for part in (self.sources, self._divider):
            part.setVisible(self.context.check is not None)
        self.probe_button.setVisible(session is None)
        self.probe_button.setEnabled(
            recording is not None and not self._probing and self._probe_target() is not None
        )
        self.again_button.setVisible(session is not None)
        self.again_button.setEnabled(session is not None and not session.running)
        self._export_button.setEnabled((session.report if session else recording) is not None)
        self._junit_item.setVisible(session is not None)
        self.strip.show_session(session)
        if session is not None:
            self._refresh_check(session)
        else:
            self._refresh_audit()

    async def check(
        self, address: str, *, allow_writes: bool = False, seconds: float = DEFAULT_SECONDS
    ) -> None:
        await self.context.begin_check(
            self._check_target(address), allow_writes=allow_writes, seconds=seconds
        )
        self.sources.setCurrentIndex(_CHECK)
        self.search.clear()
        # The list takes the keyboard from here, once it has a row.
        self.body.setFocus()

    async def ask_and_check(self, address: str) -> None:
        if wanted := await dialogs.ask_to_check(self, target := self._check_target(address)):
            await self.check(target, allow_writes=wanted[0], seconds=wanted[1])

    def verify(self) -> None:
        current, session = self.findings.current, self.session
        reproduction = getattr(current.subject, "reproduction", None) if current else None
        if session is None or reproduction is None:
            self.context.announced.emit("Choose a bug of the check first.")
        elif self.detail.verify_button.isEnabled():
            self.context.start(session.verify(reproduction), "Verifying…")

    def go_to_step(self) -> None:
        async def go(finding: CheckFinding) -> None:
            if await self._open_recording(finding):
                self.context.reveal.emit("Changes")

        if isinstance(finding := self.finding, CheckFinding):
            self.context.start(go(finding))
        else:
            self.selection.select(finding.step or 0)
            self.context.reveal.emit("Changes")

    def go_to_tool(self) -> None:
        if (finding := self.finding).tool is None or self.selection.recording is None:
            return
        if all(tool.name != finding.tool for tool in self.selection.snapshot.tools.values()):
            # It is not on offer at the selected step, so go to one at which it was.
            for entry in self.selection.recording.entries(["tools"]):
                if any(tool.name == finding.tool for tool in getattr(entry.event, "added", ())):
                    self.selection.select(entry.step)
                    break
        self.context.tool_wanted.emit(finding.tool)

    def accept(self) -> None:
        finding, context = self.finding, self.context
        settings = context.settings.audit.model_copy(deep=True)
        settings.accept.setdefault(finding.tool or "", []).append(finding.rule)
        changes = {"audit": settings.model_dump()}
        with context.reporting():
            update_project(context.folder, changes)
            context.settings = settings_with(context.settings, changes)
            if context.check and context.check.report and finding.tool:
                context.check.report.accept(finding.rule, finding.tool)
            context.announced.emit(f"Accepted in {PROJECT_FILE}")
        self.invalidate()

    async def export(self, kind: str) -> None:
        """Writes what is shown. Only a check has a JUnit report."""
        session = self.context.check if kind == "junit" else self.session
        if session is not None and session.report is not None:
            await dialogs.export_check(self.context, session.report, kind)
        elif session is None and self.report is not None:
            await dialogs.export_audit(self.context, self.report, kind)
        else:
            self.context.announced.emit("There is no report to export yet.")

    async def probe(self, *, allow_writes: bool) -> None:
        """Works on pages of its own, and then opens what it recorded."""
        if (target := self._probe_target()) is None:
            return
        inspector, path = self.selection.inspector, user_data.new_recording_path(f"probe {target}")
        changes = {"headless": True, "audit": self.context.settings.audit}
        settings = settings_with(inspector.settings if inspector else self.context.settings, changes)

        def progress(calls: int, tool: str) -> None:
            self.note.say(theme.OUTCOMES["running"], f"Probing {tool}", f"{counted(calls, 'call')} so far")

        self._probing = True
        self.sources.setCurrentIndex(_WHAT_IS_OPEN)
        self.invalidate()
        try:
            report = await audit(
                target, settings, probe=ProbeOptions(allow_writes, progress=progress), record=path
            )
            self._probed = path.resolve(), report
        finally:
            self._probing = False
            self.invalidate()
        await self.context.open(str(path))

    def _check_target(self, address: str) -> str:
        """A recording from somebody else never chooses what is checked."""
        if not address:
            raise InputError("Type the address of the site to check, such as localhost:5173.")
        live, check = self.selection.inspector, self.context.check
        if live is not None and address == live.recording.info.target:
            # The address that is shown has its secrets hidden.
            return live.target
        if not is_recording(address):
            return address
        if check is not None and check.has_recorded(Path(address)):
            return check.target
        if (probed := None if live else self._probe_target()) is None:
            raise InputError("A recording cannot be checked. Type the address of its site.")
        return probed

    def _check_again(self) -> None:
        if self.context.check is not None:
            self.context.start(self.ask_and_check(self.context.check.target))

    def _cancel_check(self) -> None:
        if self.context.check is not None and self.context.check.task is not None:
            self.context.check.task.cancel()

    def _choose(self, node: TreeNode) -> None:
        self.show_detail()
        if isinstance(node.subject, CheckFinding) and node.subject.recording:
            self.context.start(self._open_recording(node.subject))

    def _enter(self, node: TreeNode) -> None:
        if node.make_children:
            index = self.findings.nodes.index_of(node)
            self.findings.setExpanded(index, not self.findings.isExpanded(index))
        elif self.detail.step_button.isVisible():
            self.go_to_step()
        elif self.detail.tool_button.isVisible():
            self.go_to_tool()

    async def _open_recording(self, finding: CheckFinding) -> bool:
        """Returns whether it is open, since the person may choose to keep what was."""
        path = Path(finding.recording or "").resolve()

        def is_open() -> bool:
            return self.selection.recording is not None and self.selection.recording.path == path

        async with self._opening:
            if not is_open():
                await self.context.open(str(path))
            if is_open():
                self.selection.select(finding.step or self.selection.step_count)
            return is_open()

    def _probe_target(self) -> str | None:
        """A recording from somebody else never chooses what is opened."""
        recording = self.selection.recording
        if self._probed and recording is not None and self._probed[0] == recording.path:
            return self._probed[1].target
        return self.selection.inspector.target if self.selection.inspector else None

    async def _ask_and_probe(self) -> None:
        if (allow_writes := await dialogs.ask_to_probe(self)) is not None:
            self.context.start(self.probe(allow_writes=allow_writes), "Probing…")

    def _read_on(self, auditor: Auditor) -> bool:
        """A long recording is read over many turns of the event loop. Returns whether it is all read."""
        deadline = time.monotonic() + _SECONDS_PER_TURN
        while auditor.advance(_EVENTS_PER_BATCH) == _EVENTS_PER_BATCH:
            if time.monotonic() > deadline:
                self.summary.say(f"Reading… {counted(auditor.behaviour.call_count, 'call')} so far")
                self.invalidate()
                return False
        return True

    def _ask_for_forms(self, auditor: Auditor) -> None:
        async def ask(live: Inspector) -> None:
            auditor.forms = [*auditor.forms, *await live.forms()]
            self.invalidate()

        live = self.selection.live
        tools: list[object] = [tool for tool in live.tools if tool.kind == "declarative"] if live else []
        if live and tools and tools != self._form_tools:
            self._form_tools = tools
            self.context.start(ask(live))

    def _refresh_check(self, session: CheckSession) -> None:
        report = session.report
        accepted = report and len(report.accepted)
        inputs = session, session.running, len(session.announced), accepted, dict(session.verifications)
        if not self.is_new(*inputs, self.search.text()):
            return
        self.summary.say(session.target)
        self.note.hide()
        if session.running:
            empty = "No bug so far", "Each appears here as soon as it is proved."
        elif report is not None and report.exercised:
            empty = "Nothing was found", "Every tool was exercised."
        else:
            empty = "No verdict", "No tool was seen to work, so nothing is known of this site."
        self._show_rows(rows.check_rows(session), empty)

    def _refresh_audit(self) -> None:
        recording = self.selection.recording
        if recording is None:
            self.report = None
            self.is_new()
            self.summary.say("")
            self.note.hide()
            self.body.explain("Nothing is open", "Open a page or a recording, or press Check to find bugs.")
            return
        if self._auditor is None or self._epoch != self.selection.epoch:
            self._auditor, self._epoch, self._form_tools = Auditor(recording), self.selection.epoch, []
        if not self._read_on(self._auditor):
            return
        self._ask_for_forms(self._auditor)
        report = self._auditor.report(self.context.settings.audit)
        if self._probed and self._probed[0] == recording.path:
            probed = self._probed[1]
            report = probed.model_copy(update={"findings": [], "accepted": []})
            report.add([*probed.findings, *probed.accepted], self.context.settings.audit)
        self.report = report
        if self.is_new(report, self.search.text(), self._probing):
            self._show_audit(report)

    def _show_audit(self, report: Report) -> None:
        self.summary.say(report.summary)
        if not self._probing:
            notes = [*([report.probe.summary] if report.probe else []), *report.notes]
            self.note.say(theme.SEVERITIES[SEVERITIES[-1]], notes[0] if notes else None, " ".join(notes[1:]))
        empty = "No findings", "Each call that you or an agent makes on this page is checked as it ends."
        self._show_rows(
            rows.audit_rows(report, Places(report.target, report.url, self.context.folder)), empty
        )

    def _show_rows(self, every: list[TreeNode], empty: tuple[str, str]) -> None:
        nodes = rows.filtered(every, self.search.text())
        current = self.findings.current
        kept = current is not None and any(node.key == current.address[0] for node in nodes)
        self.findings.setRootIsDecorated(any(node.make_children for node in nodes))
        self.findings.show_nodes(nodes, None if kept or not nodes else (nodes[0].key,))
        if nodes:
            self.body.show_content()
            if self.body.hasFocus():
                self.findings.setFocus()
            self.show_detail()
        else:
            self.body.explain(
                *(("No finding matches", "Clear the filter to see them all.") if every else empty)
            )

    def show_detail(self) -> None:
        if (node := self.findings.current) is None:
            return
        if not isinstance(finding := node.subject, Finding):
            self.detail.show_overview(node.subject)
            return
        session, accepted = self.session, self.context.settings.audit.accept.get(finding.tool or "", ())
        is_final = session is None or session.report is not None
        self.detail.show_finding(finding, can_accept=is_final and finding.rule not in accepted)
        if session and isinstance(finding, CheckFinding) and finding.reproduction in session.verifications:
            self.detail.show_verification(session.verifications[finding.reproduction])
