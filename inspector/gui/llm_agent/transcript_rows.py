"""A conversation with a model, as rows of a tree."""

from collections.abc import Sequence
from functools import partial

from inspector.agents.loop.transcript import Attempt, Exchange, Turn
from inspector.analysis.tool_results import unwrap
from inspector.gui import theme
from inspector.gui.theme import Symbol
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.tree_nodes import TreeNode, change_node, in_groups, preview, value_node
from inspector.model.calls import Call
from inspector.model.text import counted
from inspector.recording.redaction import Redactor

_CHANGES_SHOWN_AT_ONCE = 8


def conversation_nodes(exchanges: Sequence[Exchange], redactor: Redactor) -> list[TreeNode]:
    """A row's subject is its exchange, its turn, its attempt or what the model said."""
    nodes = []
    for index, exchange in enumerate(exchanges):
        prompt = redactor.scrub(exchange.prompt)
        cell = Cell([TextRun(" ".join(prompt.split()), look="bold")], theme.ACTORS["human"])
        nodes.append(TreeNode(index, [cell], value=prompt, subject=exchange))
        for number, turn in enumerate(exchange.turns, 1):
            running = exchange.ending == "running" and number == len(exchange.turns)
            nodes.append(_turn_node((index, number), turn, redactor, running=running))
    return nodes


def _turn_node(key: tuple[int, int], turn: Turn, redactor: Redactor, *, running: bool) -> TreeNode:
    thinking = running and turn.received is None
    timing = "thinking…" if thinking else f"{turn.seconds:.1f} s" if turn.received is not None else "no reply"
    spans = [TextRun(f"Step {key[1]}", look="bold"), TextRun(f"sent {turn.summary} · {timing}", "muted")]

    def children() -> list[TreeNode]:
        text = redactor.scrub(turn.text).strip()
        said = Cell([TextRun(" ".join(text.split()))], Symbol("message-text-outline", "muted"))
        calls = in_groups(list(enumerate(turn.attempts)), lambda each: _attempt_node(*each, redactor))
        return [*([TreeNode("text", [said], value=text, subject=text)] if text else []), *calls]

    cell = Cell(spans, theme.OUTCOMES["running"] if thinking else theme.ACTORS["agent"])
    return TreeNode(key, [cell], children if turn.attempts or turn.text else None, opened=True, subject=turn)


def _attempt_node(index: int, attempt: Attempt, redactor: Redactor) -> TreeNode:
    call = redactor.scrub(attempt.call)
    arguments = call.args if call else redactor.scrub(redactor.redact_value(attempt.arguments))
    mark = theme.OUTCOMES[call.outcome if call else "rejected" if attempt.problem else "running"]
    verdict = call.outcome if call else "not called" if attempt.problem else ""
    spans = [
        TextRun(attempt.name or "no name", look="bold"),
        TextRun(preview(arguments), "muted", "code"),
        TextRun(verdict, mark.tone, "pill"),
    ]
    node = TreeNode(("call", index), [Cell(spans, mark)], opened=True, value=arguments, subject=attempt)
    if call:
        node.make_children = partial(_effect_nodes, call)
    elif problem := redactor.scrub(attempt.problem):
        node.make_children = lambda: [_remark(problem)]
    return node


def _effect_nodes(call: Call) -> list[TreeNode]:
    nodes = [_remark(call.error)] if call.error else []
    if call.result is not None:
        nodes.append(value_node("result", unwrap(call.result)))
    tools = [f"+{name}" for name in call.tools_added] + [f"−{name}" for name in call.tools_removed]
    if tools := tools + [f"~{name}" for name in call.tools_changed]:
        cell = Cell([TextRun("tools:", look="code"), TextRun(" ".join(tools), "agent", "code")])
        nodes.append(TreeNode("tools", [cell]))
    shown, rest = call.changes[:_CHANGES_SHOWN_AT_ONCE], call.changes[_CHANGES_SHOWN_AT_ONCE:]
    nodes += map(change_node, shown)
    if rest:
        more = Cell([TextRun(counted(len(rest), "more change"), "muted")])
        nodes.append(TreeNode("more", [more], lambda: in_groups(rest, change_node)))
    return nodes if shown else [*nodes, _remark("No change in the state that is watched.")]


def _remark(text: str) -> TreeNode:
    return TreeNode(("remark", text), [Cell([TextRun(" ".join(text.split()), "muted")])], value=text)
