"""A text box for YAML, with line numbers, colours and marked lines."""

import re
from collections.abc import Mapping

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from inspector.gui import theme
from inspector.gui.theme import Symbol, Tone

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+')"""
_TOKEN = re.compile(
    rf"""(?P<comment>(?<!\S)\#.*)
    |(?P<key>(?<![^\s{{,])(?:{_QUOTED}|[\w$][^\s:,{{}}]*+)(?=:(?:\s|$)))
    |(?P<string>(?<!\w){_QUOTED})
    |(?P<number>(?<![^\s\[,])(?:-?\d+(?:\.\d+)?|true|false|null)(?=\s*(?:$|[,\]}}\#])))""",
    re.VERBOSE,
)
_REFERENCE = re.compile(r"(?<!\$)\$\{[^}]*\}")
_TONES: dict[str, Tone] = {"comment": "muted", "key": "accent", "string": "string", "number": "human"}
_LONGEST_COLOURED = 1000
_INDENT = "  "


class _Colours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        # Qt counts a character beyond U+FFFF as two.
        text = re.sub("[\U00010000-\U0010ffff]", "__", text[:_LONGEST_COLOURED])
        for token in (*_TOKEN.finditer(text), *_REFERENCE.finditer(text)):
            tone = _TONES.get(token.lastgroup or "", "agent")
            self.setFormat(token.start(), len(token[0]), theme.color(tone))


class _Gutter(QWidget):
    def __init__(self, editor: "Editor") -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        editor, painter = self._editor, QPainter(self)
        painter.setFont(editor.font())
        block, height = editor.firstVisibleBlock(), editor.fontMetrics().height()
        while block.isValid():
            top = round(editor.blockBoundingGeometry(block).translated(editor.contentOffset()).top())
            if top > self.height():
                break
            line = block.blockNumber() + 1
            mark = editor.marks.get(line)
            painter.setPen(theme.color(mark.tone if mark else "faint"))
            painter.drawText(QRect(0, top, self.width() - 6, height), Qt.AlignmentFlag.AlignRight, str(line))
            if mark:
                theme.icon(*mark).paint(painter, QRect(4, top, height, height))
            block = block.next()


class Editor(QPlainTextEdit):
    edited = Signal()
    save_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.marks: Mapping[int, Symbol] = {}
        self.setAccessibleName("Scenario")
        self.setProperty("role", "code")
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setStyleSheet("QPlainTextEdit { border: 0; border-radius: 0; padding: 0; }")
        self._gutter, self._colours = _Gutter(self), _Colours(self.document())
        self._known = ""
        self.updateRequest.connect(lambda *_: self._gutter.update())
        self.textChanged.connect(self._on_change)
        theme.current().changed.connect(self._restyle)

    @property
    def text(self) -> str:
        # toPlainText would turn a no-break space in an expected value into a plain one.
        return self.document().toRawText().replace("\u2029", "\n")

    def load(self, text: str) -> None:
        self.blockSignals(True)
        self.setPlainText(text)
        self.blockSignals(False)
        self._known = self.text
        self.mark({})
        self._fit_gutter()

    def mark(self, marks: Mapping[int, Symbol]) -> None:
        self.marks, tints = marks, []
        for line, mark in marks.items():
            block = self.document().findBlockByNumber(line - 1)
            if mark.tone != "good" and block.isValid():
                tint = QTextEdit.ExtraSelection()
                tint.cursor = QTextCursor(block)
                tint.format.setBackground(theme.color(mark.tone, 0.14))
                tint.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
                tints.append(tint)
        self.setExtraSelections(tints)
        self._gutter.update()

    def go_to(self, line: int) -> None:
        self.setTextCursor(QTextCursor(self.document().findBlockByNumber(min(line, self.blockCount()) - 1)))
        self.centerCursor()

    def event(self, event: QEvent) -> bool:
        # While typing here, these keys save the scenario and not the recording.
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Save):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor = self.textCursor()
        if event.matches(QKeySequence.StandardKey.Save):
            self.save_wanted.emit()
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) and not event.modifiers() & (
            Qt.KeyboardModifier.ControlModifier
        ):
            self._shift_lines(deeper=event.key() == Qt.Key.Key_Tab)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            before = cursor.block().text()[: cursor.positionInBlock()]
            depth = len(before) - len(before.lstrip(" -"))
            self.insertPlainText("\n" + " " * depth + (_INDENT if before.endswith(":") else ""))
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_gutter()

    def _shift_lines(self, *, deeper: bool) -> None:
        cursor, find = self.textCursor(), self.document().findBlock
        first = find(cursor.selectionStart()).blockNumber()
        last = find(cursor.selectionEnd() - cursor.hasSelection()).blockNumber()
        cursor.beginEditBlock()
        for number in range(first, last + 1):
            start = QTextCursor(block := self.document().findBlockByNumber(number))
            if deeper:
                start.insertText(_INDENT)
            elif block.text().startswith(_INDENT):
                start.setPosition(block.position() + len(_INDENT), QTextCursor.MoveMode.KeepAnchor)
                start.removeSelectedText()
        cursor.endEditBlock()

    def _on_change(self) -> None:
        # Colouring counts as a change too.
        if (text := self.text) != self._known:
            self._known = text
            self._fit_gutter()
            self.edited.emit()

    def _fit_gutter(self) -> None:
        digits = max(len(str(self.blockCount())), 2)
        width = self.fontMetrics().horizontalAdvance("0" * digits) + theme.px(30)
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.height())

    def _restyle(self) -> None:
        self._colours.rehighlight()
        self.mark(self.marks)
        self._fit_gutter()
