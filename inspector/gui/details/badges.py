"""How an outcome looks once the page's errors and its unfinished work are taken into account."""

from collections.abc import Sequence

from inspector.analysis.step_remarks import Badge, Concern
from inspector.gui import theme
from inspector.gui.theme import Symbol, Tone
from inspector.gui.widgets.cell_delegate import TextRun
from inspector.model.calls import Outcome

_TONES: dict[Concern, Tone] = {"bad": "bad", "warn": "warn", "plain": "text"}
BUSY = Symbol("timer-sand", "warn")


def outcome_mark(outcome: Outcome, badges: Sequence[Badge]) -> Symbol:
    mark = theme.OUTCOMES[outcome]
    if mark.tone != "good" or not badges:
        return mark
    return theme.SEVERITIES["error"] if badges[0].concern == "bad" else BUSY


def outcome_pill(outcome: Outcome, badges: Sequence[Badge]) -> tuple[str, Tone]:
    return " · ".join([outcome, *(badge.text for badge in badges)]), outcome_mark(outcome, badges).tone


def badge_runs(badges: Sequence[Badge]) -> list[TextRun]:
    return [TextRun(badge.text, _TONES[badge.concern], "pill") for badge in badges]
