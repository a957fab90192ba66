"""The design system: colours by role, one colour and shape for each actor, icons, type and spacing."""

from functools import cache
from pathlib import Path
from string import Template
from typing import Literal, NamedTuple

import qtawesome
from PySide6.QtCore import QObject, Qt, QTemporaryDir, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from inspector.model.calls import Outcome
from inspector.model.steps import Actor

Tone = Literal[
    "chrome", "surface", "hover", "border", "selected", "text", "muted", "faint", "accent", "on_accent",
    "good", "warn", "bad", "human", "agent", "page", "service", "string", "number",
]  # fmt: skip
Appearance = Literal["system", "light", "dark"]

# Light, then dark.
_SHADES: dict[Tone, tuple[str, str]] = {
    "chrome": ("#f4f5f7", "#15171c"),
    "surface": ("#ffffff", "#1d2027"),
    "hover": ("#eceef2", "#292d36"),
    "border": ("#d9dce3", "#343945"),
    "selected": ("#e2ebfd", "#26354f"),
    "text": ("#1b1f27", "#e5e8ee"),
    "muted": ("#5b6474", "#9ba4b5"),
    "faint": ("#9aa2b1", "#626b7c"),
    "accent": ("#2360d8", "#74a7ff"),
    "on_accent": ("#fefeff", "#0d1526"),
    "good": ("#157a3d", "#57cc85"),
    "warn": ("#946200", "#e8b94a"),
    "bad": ("#c62a2f", "#ff8585"),
    "human": ("#c2570c", "#ffa057"),
    "agent": ("#7040d6", "#b79bff"),
    "page": ("#0b7a8c", "#4fc6d8"),
    "service": ("#b3267a", "#ff8fcb"),
    "string": ("#0b6b63", "#86d5c5"),
    "number": ("#1d4fb8", "#9cbfff"),
}
# Changed in place with the appearance, so that icons made from them follow it.
_COLORS = {tone: QColor(light) for tone, (light, _) in _SHADES.items()}

GAP, MARGIN = 6, 10
_TEXT_PIXELS = 13
_FAMILIES = ["Inter", "Segoe UI", ".AppleSystemUIFont", "Noto Sans", "Liberation Sans"]
_MONO_FAMILIES = ["JetBrains Mono", "Cascadia Mono", "Menlo", "Liberation Mono", "Noto Sans Mono"]


class Symbol(NamedTuple):
    icon: str
    tone: Tone


ACTORS: dict[Actor, Symbol] = {
    "human": Symbol("circle", "human"),
    "agent": Symbol("rhombus", "agent"),
    "page": Symbol("square", "page"),
}
# The same shapes, as pyqtgraph names them.
ACTOR_SYMBOLS: dict[Actor, str] = {"human": "o", "agent": "d", "page": "s"}
_SPEAKERS = {
    "human": ACTORS["human"],
    "customer_agent": ACTORS["agent"],
    "service_agent": Symbol("hexagon", "service"),
}
OUTCOMES: dict[Outcome, Symbol] = {
    "running": Symbol("progress-clock", "accent"),
    "waiting": Symbol("pause-circle-outline", "warn"),
    "completed": Symbol("check", "good"),
    "navigated": Symbol("arrow-right-top", "good"),
    "rejected": Symbol("cancel", "warn"),
    "cancelled": Symbol("stop-circle-outline", "muted"),
    "failed": Symbol("close-circle", "bad"),
    "timeout": Symbol("timer-alert-outline", "bad"),
    "crashed": Symbol("flash-alert", "bad"),
}
MISMATCH = Symbol("not-equal-variant", "bad")
SEVERITIES = {
    "info": Symbol("information-outline", "accent"),
    "warning": Symbol("alert-outline", "warn"),
    "error": Symbol("alert-circle-outline", "bad"),
}


def speaker(actor: str) -> Symbol:
    return _SPEAKERS.get(actor, Symbol("triangle", "muted"))


def color(tone: Tone, opacity: float = 1) -> QColor:
    shade = QColor(_COLORS[tone])
    shade.setAlphaF(opacity)
    return shade


@cache
def icon(name: str, tone: Tone = "muted") -> QIcon:
    made: QIcon = qtawesome.icon(f"mdi6.{name}", color=_COLORS[tone], color_disabled=_COLORS["faint"])
    return made


def px(size: float) -> int:
    return round(size * current().scale)


def font(*, mono: bool = False, bold: bool = False, size: float = _TEXT_PIXELS) -> QFont:
    return _font(mono, bold, px(size - mono))


@cache
def _font(mono: bool, bold: bool, pixels: int) -> QFont:
    kinds = QFontDatabase.SystemFont
    made = QFontDatabase.systemFont(kinds.FixedFont if mono else kinds.GeneralFont)
    wanted = _MONO_FAMILIES if mono else _FAMILIES
    made.setFamilies([*filter(QFontDatabase.hasFamily, wanted), made.family()])
    made.setPixelSize(pixels)
    made.setBold(bold)
    return made


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.appearance: Appearance = "system"
        self.scale = 1.0
        self._applied: tuple[bool, float] | None = None
        # A style sheet takes its arrows and ticks from files only.
        self._images = QTemporaryDir()
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(lambda _: self.apply())

    def apply(self, appearance: Appearance | None = None, scale: float | None = None) -> None:
        self.appearance = appearance or self.appearance
        self.scale = min(max(scale or self.scale, 0.8), 2.0)
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.appearance == "system" else self.appearance == "dark"
        if self._applied == (dark, self.scale):
            return
        self._applied = dark, self.scale
        for tone, shades in _SHADES.items():
            _COLORS[tone].setRgb(QColor(shades[dark]).rgb())
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(_palette())
        application.setFont(font())
        # Qt takes several times longer to replace a sheet than to drop one and set another.
        application.setStyleSheet("")
        application.setStyleSheet(self._style_sheet(dark))
        self.changed.emit()

    def _style_sheet(self, dark: bool) -> str:
        values: dict[str, object] = {}
        for tone in _SHADES:
            shade = _COLORS[tone]
            values[tone] = shade.name()
            values[f"{tone}_wash"] = f"rgba({shade.red()}, {shade.green()}, {shade.blue()}, 28)"
        for mark in (
            Symbol("chevron-down", "muted"),
            Symbol("chevron-right", "muted"),
            Symbol("check", "on_accent"),
        ):
            path = self._images.filePath(f"{mark.icon}-{dark}.png")
            icon(*mark).pixmap(48).save(path)
            values[mark.icon.replace("-", "_")] = f'url("{path}")'
        values |= {"size": px(_TEXT_PIXELS), "small": px(12), "large": px(15), "control": px(18)}
        values |= {"caption": px(23), "dot": px(12)}
        values["mono"] = font(mono=True).families()[0]
        return Template(Path(__file__).with_name("theme.qss").read_text(encoding="utf-8")).substitute(values)


@cache
def current() -> Theme:
    return Theme()


def _palette() -> QPalette:
    role = QPalette.ColorRole
    roles: dict[Tone, list[QPalette.ColorRole]] = {
        "chrome": [role.Window, role.AlternateBase],
        "surface": [role.Base, role.Button, role.ToolTipBase],
        "text": [role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText],
        "faint": [role.PlaceholderText],
        "selected": [role.Highlight],
        "accent": [role.Link, role.Accent],
        "border": [role.Mid, role.Dark, role.Light, role.Midlight],
    }
    palette = QPalette()
    for tone, members in roles.items():
        for member in members:
            palette.setColor(member, color(tone))
    for member in roles["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, member, color("faint"))
    return palette
