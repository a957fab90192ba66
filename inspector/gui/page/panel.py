"""The page as it is now, its picture at the selected step or, failing that, what its screen said."""

from PySide6.QtCore import QSizeF, QTimer
from PySide6.QtWidgets import QMenu, QStackedWidget

from inspector.analysis.step_effects import effects_of
from inspector.gui.base_panel import Panel
from inspector.gui.dialogs.parity_binding import bind_element_at
from inspector.gui.page.screenshot_canvas import Canvas
from inspector.gui.page.ui_outline import outline
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import (
    Label,
    LineLabel,
    action_button,
    add_item,
    button,
    icon_button,
    menu_button,
)
from inspector.gui.widgets.layouts import column, lay_out, row
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext

_MOST_MARKED = 1000
_FIT = "Fit the panel"
_SIZES = {"Desktop": (1280, 720), "Tablet": (820, 1100), "Phone": (390, 800), _FIT: None}


class PagePanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.canvas, self.outline = Canvas(context), NodeTree("What the screen said")
        self._moment, self._url = Label(role="pill"), LineLabel(" ", "small", "muted")
        self._back = icon_button(
            "access-point", "Follow the live page", self.selection.follow, "Back to live"
        )
        self._pick = action_button(context.actions["pick"])
        sizes = QMenu(self)
        for name in _SIZES:
            add_item(sizes, name, lambda name=name: self._choose_size(name))  # type: ignore[misc]
        self._size = menu_button("Size", sizes)
        self._size_name: str | None = None
        self._resize_soon = QTimer(self, singleShot=True, interval=150)
        self._resize_soon.timeout.connect(self._resize_page)
        self._hint, no_picture = Callout(), Callout()
        self._outline_part = column(no_picture, self.outline, grow=self.outline)
        no_picture.say(
            Symbol("image-off-outline", "muted"),
            "There is no picture of this step. This is what the screen said.",
        )
        self._forms = QStackedWidget()
        self._forms.addWidget(self.canvas)
        self._forms.addWidget(self._outline_part)
        bar = row(self._moment, self._url, self._back, self._size, self._pick, role="bar", grow=self._url)
        bar.setMinimumHeight(36)
        self._ways_in = row(
            button("Open a recording…", context.actions["open"].trigger),
            button("Take the tour", context.actions["tour"].trigger),
        )
        page = column(bar, self._forms, self._hint, grow=self._forms)
        self.body = Explained(page, "application-outline", self._ways_in)
        lay_out(self, self.body)
        context.pictured.connect(self._on_picture)
        context.actions["pick"].triggered.connect(self._begin_picking)
        self.canvas.picked.connect(lambda x, y: context.start(bind_element_at(context, x, y)))
        self.canvas.picking_changed.connect(self._show_hint)
        self.canvas.resized.connect(self._resize_soon.start)

    def refresh(self) -> None:
        selection, snapshot, live = self.selection, self.selection.snapshot, self.selection.live
        self._ways_in.setVisible(selection.recording is None)
        self.canvas.interactive = now = live is not None and selection.following
        if not selection.step_count:
            self._explain()
            return
        if selection.is_manifest_app:
            advice = "It has no page to show. Call its actions, and follow it in Changes and State."
            self.body.explain(f"{snapshot.app_name} is a manifest app", advice)
            return
        self.body.show_content()
        self._moment.say("Live" if now else f"Step {selection.moment}", "good" if now else "accent")
        self._url.say(snapshot.url or " ")
        self._back.setVisible(live is not None and not now)
        self._size.setVisible(now and live is not None and live.settings.headless)
        self._pick.setVisible(live is not None)
        if now:
            self._forms.setCurrentWidget(self.canvas)
            self._on_picture()
        elif jpeg := self._picture_at(selection.moment):
            self._forms.setCurrentWidget(self.canvas)
            self.canvas.show_picture(jpeg)
        else:
            self._forms.setCurrentWidget(self._outline_part)
            if self.is_new(selection.moment):
                self._show_outline()

    def _show_outline(self) -> None:
        recording, number = self.selection.recording, self.selection.moment
        assert recording is not None
        is_small = recording.step(number).change_count <= _MOST_MARKED
        changes = effects_of(recording.events_of(number)).changes if is_small else []
        changed = [each.segments[1:] for each in changes if each.segments[0] == "ui" and not each.removed]
        nodes = outline(self.selection.snapshot.state.get("ui", {}), set(changed))
        self.outline.show_nodes(nodes, next(iter(changed), None))

    def _explain(self) -> None:
        self.canvas.show_picture(b"")
        if self.context.connecting:
            self.body.explain("Opening the page…", "The browser is starting.")
        elif self.context.unbegun:
            self.body.explain("The page did not open", "Mend what the banner names, then try again.")
        elif self.context.unopened:
            self.body.explain(
                "The page did not open", "Check the address and that its server runs, then try again."
            )
        else:
            self.body.explain(
                "No page is open", "Type an address above, choose a demo, or drop a recording here."
            )

    def _picture_at(self, step: int) -> bytes | None:
        recording = self.selection.recording
        return self.selection.live_pictures.get(step) or (recording.picture(step) if recording else None)

    def _on_picture(self) -> None:
        live = self.selection.live
        if live and self.selection.following and (picture := live.view.latest):
            self.canvas.show_picture(picture.jpeg, QSizeF(picture.width, picture.height))

    def _begin_picking(self) -> None:
        if not self.isVisible():
            self.context.reveal.emit("Page")
        if self.isVisible():
            self.selection.follow()
            self.canvas.setFocus()
            self.canvas.set_picking(True)

    def _show_hint(self, picking: bool) -> None:
        words = "Click an element that shows a value from the state. Esc cancels."
        self._hint.say(Symbol("cursor-default-click-outline", "accent"), words if picking else None)

    def _choose_size(self, name: str) -> None:
        self._size_name = name
        self._size.setText(name)
        self._resize_page()

    def _resize_page(self) -> None:
        if self._size_name is not None and self.canvas.interactive:
            room = self.canvas.room().toRect()
            width, height = _SIZES[self._size_name] or (room.width(), room.height())
            self.canvas.send(lambda viewport: viewport.resize(width, height))
