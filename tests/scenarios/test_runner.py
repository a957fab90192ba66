import asyncio
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from inspector import Recording
from inspector.scenarios.executor import Executor
from inspector.scenarios.loading import load_scenario, parse_scenario
from inspector.scenarios.runner import ScenarioRun, run_scenario


async def test_the_sample_of_format_version_1_passes(browsers, native):
    scenario = load_scenario(Path(__file__).parents[1] / "samples/scenario-1/version-1.yaml")
    result = await run_scenario(scenario, browser=await browsers(native))
    assert result.passed, result.explanation
    assert [step.phase for step in result.steps] == ["setup"] * 2 + ["steps"] * 22 + ["teardown"]


FAULTS = {
    "{call: add, expect: {result: {count: 5}}}": "result.count: expected 5, got 1",
    "{expect: {state: {app: {count: {$gt: 3}}}}}": (
        "app.count: expected more than 3, got 1\napp.count was last changed by `call add` at s.yaml:2"
    ),
    "{expect: {state: {app.cuont: 1}}}": "got nothing\napp has no 'cuont'. Did you mean count?",
    "{expect: {state: {'app.items[*].id': [1]}}}": "got [] (length 0)\nNo step has changed app.items",
    "{call: add, expect: {unchanged: [app]}}": "app: expected no change, but it changed\n  app.count  1 → 2",
    "{call: echo, expect: {unchanged: [app.typo]}}": "no such value",
    "{press: Shift, expect: {changes: [app.count]}}": "expected a change, but it is still 2",
    "{call: add, expect: {changes: [{path: app.count, before: 0}]}}": "before the step, app.count",
    "{call: add, expect: {changes: []}}": "expected no changes",
    "{call: echo, args: {ok: false, error: Sold out}}": "outcome: expected completed, got rejected: Sold out",
    "{call: echo, expect: {error: x}}": "expected failed or rejected, got completed",
    "{call: never}": "got timeout",
    "{call: ad}": "Did you mean add?",
    "{call: strict, args: {n: x}}": "`force: true` sends them",
    "{call: echo, args: {id: '${first.id}'}}": '${first.id} has no value: first is {"count": 0}',
    "{call: echo, capture: {id: 'id=(.+)'}}": "is not in {}",
    "{expect: {tools: {present: [ecko]}}}": "ecko is not on offer. Did you mean echo?",
    "{expect: {tools: {absent: [echo]}}}": "echo is still on offer",
    "{expect: {parity: true}}": "nothing is bound",
    "{click: '#gone'}": "not found",
    "{http: gone.json}": "The server answered 404",
}


async def test_each_kind_of_failure_says_what_went_wrong(open_site, counter):
    strict = "tool('strict', () => 1, {inputSchema: {type: 'object', properties: {n: {type: 'number'}}}})"
    inspector = await open_site(counter(script=strict), state="window.model")
    executor = Executor(inspector)
    text = "\n- ".join(["steps:", *FAULTS]) + "\nsetup: [{call: add, args: {by: 0}, save: first}]"
    setup, *steps = parse_scenario(text, "s.yaml").steps
    assert (await executor.run(setup)).passed
    for line, (placed, says) in enumerate(zip(steps, FAULTS.values(), strict=True), 2):
        # Steps that only wait in vain get little time; the rest have all that a loaded machine needs.
        waits = placed.step.call in (None, "never", "ad") and not placed.step.http
        placed.step.timeout = 0.2 if waits else None
        result = await executor.run(placed)
        assert (result.passed, result.line) == (False, line) and says in result.message


async def test_a_steps_timeout_does_not_reach_a_step_that_runs_beside_it(open_site, counter):
    slow = "tool('slow', () => new Promise((done) => setTimeout(done, 1000, 'done')))"
    executor = Executor(await open_site(counter(script=slow)))
    steps = parse_scenario("steps: [{click: '#gone', timeout: 0.3}, {call: slow}]").steps
    hurried, patient = await asyncio.gather(*map(executor.run, steps))
    assert "within 0.3 s" in hurried.message
    assert patient.passed, patient.message


async def test_expectations_wait_for_the_page(play, counter):
    counter(
        script="tool('slow', () => void setTimeout(() => { model.count = 9; tool('late', Date); }, 1100))"
    )
    result = await play("""
        steps:
          - call: slow
          - expect: {state: {app.count: 9}, tools: {present: [late]}}
    """)
    assert result.passed, result.explanation


async def test_a_background_call_cannot_fail_unnoticed(play, counter):
    counter()
    result = await play("""
        steps:
          - {call: echo, args: {error: Expected}, background: true, save: awaited}
          - {call: echo, args: {error: Sold out}, background: true}
          - {await: awaited, expect: {outcome: rejected}}
          - click: "#more"
    """)
    assert [(step.line, step.message) for step in result.failures] == [
        (3, "It was never awaited, and ended as rejected: Sold out")
    ]


async def test_a_failure_pauses_on_a_live_page_and_leaves_only_the_teardown(open_site, counter):
    scenario = parse_scenario("""
        steps:
          - click: "#more"
          - call: echo
            args: {n: 1}
            expect:
              result:
                n: 2
          - call: never
        teardown: [{call: add}]
    """)
    inspector = await open_site(counter(), state="window.model")
    run = ScenarioRun(scenario, inspector)
    click, failure = await run.step(), await run.step()
    assert (click.passed, failure.passed, failure.line, run.upcoming.phase) == (True, False, 8, "teardown")
    assert "expected 2, got 1" in inspector.recording.step(failure.recorded[0]).note
    result = await run.finish()
    assert (result.passed, result.not_run, inspector.read("app.count")) == (False, ["call never"], 2)
    assert result.steps[0].changes[0].as_json() == {"path": "app.count", "before": 0, "after": 1}


async def test_no_secret_reaches_a_message_a_result_or_a_recording(play, counter, tmp_path, monkeypatch):
    secrets = [
        "from-the-environment",
        "Qz7",
        "typed-in-the-file",
        "made-by-the-page",
        "expected-literal",
        "sent-first",
    ]
    monkeypatch.setenv("PHRASE", secrets[0])
    monkeypatch.setenv("PIN", secrets[1])
    counter(
        "<input id=open><input id=pin><input id=pw type=password>",
        """tool('login', () => ({access_token: model.hidden = 'made-by' + '-the-page'}));
        tool('verify', ({phrase, pin, key}) => [phrase.length, pin.length, key === model.hidden]);
        tool('keep', ({text}) => { model.hidden = text; });
        tool('strict', () => 1, {inputSchema: {type: 'object', properties: {n: {type: 'number'}}}});""",
    )
    result = await play(
        """
        redact: [app.hidden]
        steps:
          - {call: echo, args: {text: sent-first}}
          - {fill: "#open", value: "${env.PHRASE}"}
          - {fill: "#pin", value: "${env.PIN}"}
          - {fill: "#pw", value: typed-in-the-file}
          - {call: login, save: session}
          - call: verify
            args: {phrase: "${env.PHRASE}", pin: "${env.PIN}", key: "${session.access_token}"}
            expect: {result: [20, 3, true], state: {app.hidden: "${session.access_token}"}}
        teardown:
          - {call: echo, expect: {result: {a: "${env.PHRASE}", b: "${env.PIN}"}}}
          - {call: echo, expect: {result: "pin ${env.PIN} ${session.access_token}"}}
          - {call: strict, args: {n: "${env.PIN}"}}
          - {click: "text=${env.PIN}", timeout: 0.1}
          - {expect: {state: {app.hidden: expected-literal}}, timeout: 0.1}
          - {expect: {state: {app: {hidden: {$contains: expected-literal}}}}, timeout: 0.1}
          - {call: echo, args: {text: "${session.nothing}"}}
          - {call: keep, args: {text: sent-first}, expect: {unchanged: [app.hidden]}}
        """,
        record=tmp_path / "r.wmcp",
    )
    assert [step.passed for step in result.steps] == [True] * 6 + [False] * 8, result.explanation
    everything = result.model_dump_json().encode() + (tmp_path / "r.wmcp").read_bytes()
    assert [secret for secret in secrets if secret.encode() in everything] == []
    with Recording.open(tmp_path / "r.wmcp") as recording:
        assert recording.latest.state["app"]["hidden"] == "[redacted]"


@pytest.fixture
def server():
    """Its page shows what was last posted, and who posted it."""

    class Handler(BaseHTTPRequestHandler):
        stock = "null"

        def do_GET(self):
            cookie = (self.headers["Cookie"] or "").partition("=")[2]
            self.answer(f"<script>model = {{stock: {Handler.stock}, user: '{cookie}'}}</script>")

        def do_POST(self):
            Handler.stock = self.rfile.read(int(self.headers["Content-Length"])).decode()
            self.answer(f'{{"type": "{self.headers["Content-Type"]}"}}', {"Set-Cookie": "user=ada"})

        def answer(self, text, headers=None):
            self.send_response(200)
            for header in ({"Content-Type": "text/html"} | (headers or {})).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(text.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


async def test_http_in_setup_prepares_the_server_and_logs_the_page_in(play, server, monkeypatch):
    monkeypatch.setenv("BASE_URL", server)
    result = await play("""
        target: ${env.BASE_URL}
        setup:
          - http: {url: /reset, json: {lamps: 3}}
            expect: {result: {type: application/json}}
        steps:
          - expect: {state: {app: {stock: {lamps: 3}, user: ada}}}
    """)
    assert (result.passed, result.target) == (True, server), result.explanation
