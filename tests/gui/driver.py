"""Works the window as a person would, and reads what it shows."""

import asyncio

from PySide6.QtCore import QAbstractItemModel, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QFileDialog, QGraphicsView, QLabel, QLineEdit, QPlainTextEdit

from inspector.gui.page.panel import PagePanel
from inspector.gui.timeline.panel import TimelinePanel
from inspector.gui.tools.panel import ToolsPanel
from inspector.gui.widgets.tree_view import NodeTree

LEFT = Qt.MouseButton.LeftButton


def rows(tree):
    return [" ".join(" ".join(cell.text for cell in node.cells).split()) for node in tree.shown_rows()]


class Driver:
    def __init__(self, window):
        self.window, self.context, self.selection = window, window.context, window.context.selection
        self.tools, self.timeline = window.findChild(ToolsPanel), window.findChild(TimelinePanel)
        self.caller = self.tools.caller
        self.failures = []
        self._stirred = asyncio.Event()
        self.context.failed.connect(self.failures.append)
        self.context.pictured.connect(self._stirred.set)
        self.selection.subscribe(self._stirred.set)

    @property
    def inspector(self):
        return self.selection.inspector

    async def until(self, condition):
        """Looks again after each change, and now and then for the few that announce nothing."""
        async with asyncio.timeout(60):
            while True:
                # A condition on the recording can hold before the window has been told.
                if self.selection.live is not None:
                    self.selection.live.recording.commit_if_possible()
                self.window.catch_up()
                if value := condition():
                    return value
                self._stirred.clear()
                timer = asyncio.get_running_loop().call_later(0.05, self._stirred.set)
                await self._stirred.wait()
                timer.cancel()

    def stop_painting(self):
        """For a long test of panels that shorter ones paint."""
        self.window.setUpdatesEnabled(False)

    def panel(self, kind):
        """Brings a tab or a view forward."""
        self.context.reveal.emit(kind.__name__.removesuffix("Panel").removesuffix("View"))
        self.window.catch_up()
        front = self.window.views.currentWidget()
        return front if isinstance(front, kind) else front.findChild(kind)

    def command(self, name):
        self.window.catch_up()
        self.context.actions[name].trigger()
        self.window.catch_up()

    async def dialog(self, kind=QDialog):
        return await self.until(
            lambda: next((d for d in self.window.findChildren(kind) if d.isVisible()), None)
        )

    async def choose_file(self, path):
        chooser = await self.dialog(QFileDialog)
        chooser.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        chooser.accept()
        await self.until(path.exists)

    def fill(self, tool, **fields):
        self.window.catch_up()
        self.context.tool_wanted.emit(tool)
        for name, text in fields.items():
            self.caller.editor.form.fields[(name,)].clear()
            QTest.keyClicks(self.caller.editor.form.fields[(name,)], text)

    async def call(self, tool, button=None, **fields):
        """Returns the call's step, once it has ended or waits."""
        self.fill(tool, **fields)
        before = self.selection.step_count
        QTest.mouseClick(button or self.caller.call_button, LEFT)
        return await self._step_after(before, lambda step: step.kind == "call" and step.status != "running")

    async def point_at(self, selector):
        canvas = self.panel(PagePanel).canvas
        element = self.inspector.view.viewport.tab.page.locator(selector)
        await element.scroll_into_view_if_needed()
        box = await element.bounding_box()
        picture = await self.until(lambda: self.inspector.view.latest)
        centre = QPointF(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        return canvas, (canvas.frame().topLeft() + centre * canvas.frame().width() / picture.width).toPoint()

    async def click(self, selector, keys=""):
        canvas, point = await self.point_at(selector)
        QTest.mouseClick(canvas, LEFT, pos=point)
        QTest.keyClicks(canvas, keys)

    async def _step_after(self, before, wanted):
        return await self.until(
            lambda: next(filter(wanted, self.selection.recording.steps(before + 1)), None)
        )

    def choose(self, tree, row_start, item):
        """Takes an item from the context menu of a row."""
        node = next(node for node in tree.shown_rows() if node.cells[0].text.startswith(row_start))
        next(action for action in tree.menu_for(node).actions() if action.text() == item).trigger()
        self.window.catch_up()

    def all_text(self):
        """Of every widget, shown or not, with every tree opened in full."""
        find, found = self.window.findChildren, [self.window.windowTitle()]
        found += [f"{widget.text()} {widget.toolTip()}" for widget in [*find(QLabel), *find(QLineEdit)]]
        found += [box.toPlainText() for box in find(QPlainTextEdit)]
        found += [item.toolTip() for view in find(QGraphicsView) for item in view.items()]
        nodes = [tree.nodes.root for tree in find(NodeTree)]
        for node in nodes:
            nodes += node.children
            found += [node.tip, repr(node.value), *(f"{cell.text} {cell.subtitle}" for cell in node.cells)]
        return "\n".join([*found, *self.table()])

    def table(self):
        self.window.catch_up()
        model: QAbstractItemModel = self.timeline.table.steps
        return [
            " | ".join(model.index(row, at).data() for at in (2, 3, 4)) for row in range(model.rowCount())
        ]
