"""What can be done with a place in the state, wherever it is listed."""

from PySide6.QtWidgets import QMenu

from inspector.gui.widgets.controls import add_item
from inspector.gui.widgets.tree_nodes import TreeNode
from inspector.gui.window_context import WindowContext
from inspector.model.paths import PathPatterns, format_path


def add_path_items(context: WindowContext, menu: QMenu, node: TreeNode) -> None:
    if not (segments := node.segments):
        return
    path, inspector = format_path(segments), context.selection.inspector

    def show_history() -> None:
        context.reveal.emit("State")
        context.path_wanted.emit(segments)

    add_item(menu, "Show its history", show_history, "history")
    if inspector is None:
        return
    muted = inspector.settings.mute
    others = [each for each in muted if not PathPatterns.of([each]).covers(segments)]

    def toggle_mute() -> None:
        with context.reporting():
            inspector.mute([*muted, path] if others == muted else others)
            context.keep_choices("mute")

    def redact() -> None:
        with context.reporting():
            inspector.redact(path)
            context.keep_choices("redact")
            context.announced.emit(f"{path} is now hidden, in earlier steps too.")

    add_item(menu, "Mute this path" if others == muted else "Unmute this path", toggle_mute, "volume-off")
    add_item(menu, "Redact this path", redact, "eye-off-outline")
