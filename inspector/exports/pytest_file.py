"""A recording as a test for the pytest plugin: the same steps and expectations as its scenario, in Python."""

import re
from collections.abc import Iterator
from pathlib import Path

from inspector.analysis.tool_results import unwrap
from inspector.exports.python_source import Code, invocation, literal, resolved, source, variable
from inspector.exports.scenario.draft import DraftStep, ScenarioDraft
from inspector.model.text import printable
from inspector.model.values import MISSING, Json
from inspector.scenarios.format import kind_of_step

_IMPORTS = {
    "json.loads(": "import json",
    "json.dumps(": "import json",
    "os.environ[": "import os",
    "re.search(": "import re",
    "Path(__file__)": "from pathlib import Path",
    "NetworkRule(": "from inspector import NetworkRule",
}


def pytest_file(draft: ScenarioDraft, path: Path | None, *, local_target: bool) -> str:
    settings = dict(draft.settings)
    target = resolved(settings.pop("target"))
    if path and local_target:
        target = Code(f"Path(__file__).parent / {source(target)}")
    blocks = [[invocation("page = webmcp", target, **settings)]]
    blocks += [list(_statements(step)) for step in draft.setup + draft.steps]
    body = "\n".join("".join(f"    {line}\n" for line in block) for block in blocks)
    imports = "".join(dict.fromkeys(f"{line}\n" for sign, line in _IMPORTS.items() if sign in body))
    needs = "".join(
        f"\n# {name}: {' '.join(printable(purpose).split())}" for name, purpose in draft.variables.items()
    )
    header = f"# Secrets come from the environment.{needs}\n" if needs else ""
    header = "".join(f"# {line}\n" for each in draft.omissions for line in each.splitlines()) + header
    name = re.sub(r"\W+", "_", path.stem.removeprefix("test_"), flags=re.ASCII) if path else "recording"
    return f"{header}{imports}\n\ndef test_{name}(webmcp):\n{body}".lstrip()


def _statements(step: DraftStep) -> Iterator[str]:
    yield from (f"# {printable(line)}" for remark in step.remarks for line in remark.splitlines())
    keys = resolved({key: value for key, value in step.keys.items() if key != "expect"})
    expect = step.keys.get("expect", {})
    action, operand = next(iter(keys.items()), ("expect", None))
    frame = {"frame": keys["frame"]} if "frame" in keys else {}
    if kind_of_step(keys).is_call:
        yield from _call_statements(action, keys, expect, step.returned)
    elif action == "press" and "value" in keys:
        yield invocation("page.press", keys["value"], operand, **frame)
    elif action == "reload":
        yield "page.reload()"
    elif action == "restart":
        yield "page.open()"
    elif action == "network":
        yield _network_statement(operand)
    elif action != "expect":
        yield invocation(f"page.{action}", operand, *([keys["value"]] if "value" in keys else []), **frame)
    if of_page := {key: expect[key] for key in ("state", "tools", "parity") if key in expect}:
        yield invocation("page.expect", **resolved(of_page, keep_escapes=True))


def _network_statement(written: Json) -> str:
    if isinstance(written, dict):
        return f"page.add_network_rule({invocation('NetworkRule', **written)})"
    rules = [] if written == "off" else [invocation("NetworkRule", **rule) for rule in written]
    return f"page.set_network([{', '.join(rules)}])"


def _call_statements(
    action: str, keys: dict[str, Json], expect: dict[str, Json], returned: Json
) -> Iterator[str]:
    name = keys.get("save") if action == "call" else keys[action]
    handle = f"{name}_call"
    if action == "call":
        arguments = [keys["call"], *([keys["args"]] if "args" in keys else [])]
        options = {key: keys[key] for key in ("frame", "force", "timeout") if key in keys}
        if keys.get("background"):
            yield invocation(f"{handle if name else 'step'} = page.start_call", *arguments, **options)
            if "outcome" in expect:
                yield f'assert page.wait({handle if name else "step"}).outcome == "waiting"'
            return
        yield invocation("call = page.call", *arguments, **options)
    else:
        yield (
            f"call = page.wait({handle}, through_waiting=True)"
            if action == "await"
            else f"call = page.cancel({handle})"
        )
    outcome = "cancelled" if action == "cancel" else expect.get("outcome")
    yield f"assert call.outcome == {literal(outcome)}" if outcome else "assert call.ok, call.error"
    if "result" in expect or "capture" in keys or (name and returned is not None):
        result = variable(name) if name else "result"
        yield f"{result} = {_unwrapping('page.real_result(call.step)', returned)}"
        yield from _assertions(result, resolved(expect.get("result", MISSING)))
        text = result if isinstance(unwrap(returned), str) else f"json.dumps({result}, ensure_ascii=False)"
        for captured, pattern in keys.get("capture", {}).items():
            yield f"{variable(captured)} = re.search({literal(pattern)}, {text})[1]"
    yield from _assertions("call.error", resolved(expect.get("error", MISSING)))
    if expect.get("changes") == []:
        yield "assert call.changes == []"


def _unwrapping(code: str, value: Json) -> str:
    """Returns code that reaches the JSON inside a result of this shape."""
    if unwrap(value) is value:
        return code
    if isinstance(value, str):
        return f"json.loads({code})"
    if value.get("structuredContent") is not None:
        return f'{code}["structuredContent"]'
    parts = [
        _unwrapping(f'{code}["content"][{index}]["text"]', part["text"])
        for index, part in enumerate(value["content"])
    ]
    return parts[0] if len(parts) == 1 else f"[{', '.join(parts)}]"


def _assertions(code: str, expected: Json) -> Iterator[str]:
    match expected:
        case {"$length": length}:
            yield f"assert len({code}) == {length}"
        case {"$contains": part}:
            yield f"assert {source(part)} in {code}"
        case {"$any": True}:
            pass
        case dict():
            for key, member in expected.items():
                yield from _assertions(f"{code}[{source(key)}]", member)
        case list() if any(isinstance(item, dict | list) for item in expected):
            yield f"assert len({code}) == {len(expected)}"
            for index, item in enumerate(expected):
                yield from _assertions(f"{code}[{index}]", item)
        case bool() | None:
            yield f"assert {code} is {expected}"
        case _ if expected is not MISSING:
            yield f"assert {code} == {source(expected)}"
