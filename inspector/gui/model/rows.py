"""A conversation with a model, as rows of a tree."""

from collections.abc import Sequence
from functools import partial

from inspector.agents.loop.transcript import Attempt, Exchange, Turn
from inspector.analysis.tool_results import unwrap
from inspector.gui import theme
from inspector.gui.theme import Mark
from inspector.gui.widgets.cells import Cell, Span
from inspector.gui.widgets.nodes import Node, change_node, in_groups, preview, value_node
from inspector.model.calls import Call
from inspector.model.text import counted
from inspector.recording.redaction import Redactor

_CHANGES_SHOWN_AT_ONCE = 8


def conversation_nodes(exchanges: Sequence[Exchange], redactor: Redactor) -> list[Node]:
    """A row's subject is its exchange, its turn, its attempt or what the model said."""
    nodes = []
    for index, exchange in enumerate(exchanges):
        prompt = redactor.scrub(exchange.prompt)
        cell = Cell([Span(" ".join(prompt.split()), look="bold")], theme.ACTORS["human"])
        nodes.append(Node(index, [cell], value=prompt, subject=exchange))
        for number, turn in enumerate(exchange.turns, 1):
            running = exchange.ending == "running" and number == len(exchange.turns)
            nodes.append(_turn_node((index, number), turn, redactor, running=running))
    return nodes


def _turn_node(key: tuple[int, int], turn: Turn, redactor: Redactor, *, running: bool) -> Node:
    thinking = running and turn.received is None
    timing = "thinking…" if thinking else f"{turn.seconds:.1f} s" if turn.received is not None else "no reply"
    spans = [Span(f"Step {key[1]}", look="bold"), Span(f"sent {turn.summary} · {timing}", "muted")]

    def children() -> list[Node]:
        text = redactor.scrub(turn.text).strip()
        said = Cell([Span(" ".join(text.split()))], Mark("message-text-outline", "muted"))
        calls = in_groups(list(enumerate(turn.attempts)), lambda each: _attempt_node(*each, redactor))
        return [*[Node("text", [said], value=text, subject=text)] * bool(text), *calls]

    cell = Cell(spans, theme.OUTCOMES["running"] if thinking else theme.ACTORS["agent"])
    return Node(key, [cell], children if turn.attempts or turn.text else None, opened=True, subject=turn)


def _attempt_node(index: int, attempt: Attempt, redactor: Redactor) -> Node:
    call = redactor.scrub(attempt.call)
    arguments = call.args if call else redactor.scrub(redactor.redact_value(attempt.arguments))
    mark = theme.OUTCOMES[call.outcome if call else "rejected" if attempt.problem else "running"]
    verdict = call.outcome if call else "not called" if attempt.problem else ""
    spans = [
        Span(attempt.name or "no name", look="bold"),
        Span(preview(arguments), "muted", "code"),
        Span(verdict, mark.tone, "pill"),
    ]
    node = Node(("call", index), [Cell(spans, mark)], opened=True, value=arguments, subject=attempt)
    if call:
        node.make_children = partial(_effect_nodes, call)
    elif problem := redactor.scrub(attempt.problem):
        node.make_children = lambda: [_remark(problem)]
    return node


def _effect_nodes(call: Call) -> list[Node]:
    nodes = [_remark(call.error)] if call.error else []
    if call.result is not None:
        nodes.append(value_node("result", unwrap(call.result)))
    tools = [f"+{name}" for name in call.tools_added] + [f"−{name}" for name in call.tools_removed]
    if tools := tools + [f"~{name}" for name in call.tools_changed]:
        nodes.append(
            Node("tools", [Cell([Span("tools:", look="code"), Span(" ".join(tools), "agent", "code")])])
        )
    shown, rest = call.changes[:_CHANGES_SHOWN_AT_ONCE], call.changes[_CHANGES_SHOWN_AT_ONCE:]
    nodes += map(change_node, shown)
    if rest:
        more = Cell([Span(counted(len(rest), "more change"), "muted")])
        nodes.append(Node("more", [more], lambda: in_groups(rest, change_node)))
    return nodes if shown else [*nodes, _remark("No change in the state that is watched.")]


def _remark(text: str) -> Node:
    return Node(("remark", text), [Cell([Span(" ".join(text.split()), "muted")])], value=text)
