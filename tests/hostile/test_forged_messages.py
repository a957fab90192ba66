"""Fuzzes the reader of the adapter's messages, through a real page. WEBMCP_FUZZ=50 runs it for longer."""

import json
import os
import random
from contextlib import suppress

import pytest

from inspector import InspectorError
from inspector.analysis.step_effects import calls_in, effects_of
from inspector.browser.adapter_messages import Problem, parse_batch
from inspector.model.values import copy_value

BINDING = {"selector": "#x", "path": "app.a", "format": "currency", "origin": "sdk"}
THREAD = {"id": "t", "title": "T", "status": "open", "messages": [{"id": "m", "actor": "a", "text": "hi"}]}
MAP = {"screens": [{"id": "a", "tools": ["t"]}], "edges": [{"from": "a", "to": "a", "action": "t"}]}
EDITS = [
    ["set", ["app"], {"a": [1, {"id": 2}], "b": {}}],
    ["set", ["app", "b", "c"], 1, 0],
    ["splice", ["app", "a"], 0, 1, [3]],
    ["remove", ["app", "a", 0]],
    ["set", ["url"], "http://localhost/"],
]
SOUND = [
    {"type": "call", "tool": "t", "args": {"a": 1}},
    {"type": "asking", "ticket": 1, "tool": "t"},
    {"type": "waiting", "reason": "why"},
    {"type": "answer", "ms": 1, "result": {"ok": True}, "error": "no", "stack": "at", "told": "no"},
    {"type": "answer", "ms": 1, "result": {"content": [{"type": "text", "text": "{}"}]}},
    {"type": "cancelled", "reason": "why"},
    {"type": "settled", "pending": ["a timer"]},
    {"type": "running", "typing": False},
    {"type": "gesture", "gesture": "fill", "selector": "#x", "name": "X", "value": "v", "form": "f"},
    {"type": "form", "tool": "f"},
    *[{"type": "transition", "edits": EDITS, "action": "a", "uncertain": False, "byTimer": False}] * 4,
    {"type": "registered", "tool": {"name": "t", "inputSchema": {"type": "object"}, "exposedTo": ["a"]}},
    {"type": "unregistered", "name": "t"},
    {
        "type": "request",
        "id": 1,
        "request": {"method": "GET", "url": "/", "status": 200, "response_body": {}},
    },
    {"type": "app", "name": "a", "map": MAP, "redact": ["b"]},
    {"type": "screen", "screen": "a"},
    {"type": "threads", "threads": [THREAD], "action": "a"},
    {"type": "rendered", "bindings": [{"binding": BINDING, "rendered": "$1"}]},
    {"type": "mark", "at": 1},
    {"type": "problem", "code": "page-error", "detail": "d"},
    {"type": "hello", "url": "http://localhost/", "api": "native", "name": "n", "late": False},
]
ODD = [
    *[None, True, 0, -1, 1, 2**63, 10**400, 1.5, float("nan"), float("inf"), [], {}, [[]], {"": None}],
    *[
        "",
        " ",
        "\0",
        "\ud800",
        "\ue000secret:",
        "\ue000secret:hunter2",
        "[",
        "$..*",
        "a[?",
        "http://[",
        "a" * 5000,
    ],
    *["app", "ui", "url", "frames", "password", "__proto__", "{detail}", json.loads("[" * 105 + "]" * 105)],
]
# What mutation does not reach: text that is not JSON, and nesting that no recording could hold.
EXTREME = [
    "",
    "{",
    "null",
    "[" * 100_000,
    '[{"type":"call","tool":"t","args":1,"cause":70},{"type":"answer","ms":NaN,"cause":70},'
    '{"type":"settled","pending":[],"cause":70}]',
    *(
        json.dumps([{**SOUND[9], "cause": 0, "edits": [["set", ["app", *"x" * length], value]]}])
        for length, value in ((10_000, 1), (105, ODD[-1]), (1, json.loads("[" * 195 + "]" * 195)))
    ),
]


def places(value):
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield value, key
            yield from places(member)


def mutated(chance):
    message = copy_value(chance.choice(SOUND)) | {"cause": chance.randrange(50, 54)}
    for _ in range(chance.randrange(3)):
        owner, key = chance.choice(list(places(message)))
        if chance.random() < 0.15:
            del owner[key]
        else:
            owner[key] = copy_value(chance.choice(ODD))
    return message


def test_the_seeds_of_the_fuzzing_are_sound():
    batch = parse_batch(json.dumps([message | {"cause": 0} for message in SOUND]))
    assert [message.type for message in batch] == [message["type"] for message in SOUND]
    assert [each.code for each in batch if isinstance(each, Problem)] == ["page-error"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("WEBMCP_FUZZ", "1"))))
async def test_forged_messages_break_nothing(open_counter, assert_unharmed, seed):
    chance = random.Random(seed)
    batches = [json.dumps([mutated(chance) for _ in range(10)]) for _ in range(100)]
    inspector = await open_counter(
        "tool('forge', ({texts}) => texts.forEach((t) => __webmcpInspectorSend(t)));"
    )
    await inspector.call("forge", {"texts": EXTREME})
    assert "malformed-message" in [each.code for each in inspector.diagnostics]
    # A forged `hello` ends the document, and this call with it.
    with suppress(InspectorError):
        await inspector.call("forge", {"texts": batches})
    await inspector.reload()

    recording = inspector.recording
    assert len(list(calls_in(recording))) > 10
    for step in recording.steps():
        effects_of(recording.events_of(step.number))
    await assert_unharmed(inspector)
