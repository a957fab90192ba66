"""Plain pages with no SDK, seen only through the screen."""

import json

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.routing import Route

from demo_site.server import serve
from inspector.races.counterexample import perform
from inspector.races.loading import load_race
from inspector.races.search_space import Budget

NOISE = "const noise = () => ({request: Math.random().toString(36).slice(2), at: new Date().toISOString()});"
COUNTER = "<p id=count>0</p><button id=more>More</button><button id=pad>Pad</button><p id=padded>no</p>"
COUNTING = f"""{NOISE} let count = 0; const show = (n) => $('#count').textContent = count = n;
$('#more').onclick = () => show(count + 10); $('#pad').onclick = () => $('#padded').textContent = 'yes';"""
ADD = {"agent": [{"call": "add"}], "human": [{"click": "#more"}]}
TIMER = "await new Promise((done) => setTimeout(done, 20))"
FETCH = "await (await fetch(location.href)).text()"
XHR = "await new Promise((done) => { const x = new XMLHttpRequest();"
XHR += " x.onload = done; x.open('GET', ''); x.send() })"


def adding(before="", wait=TIMER, write="show(count + 1)"):
    return f"{COUNTING} tool('add', async () => {{ {before}; {wait}; {write}; return noise() }});"


def told(report):
    return [(each.kind, [move.title for move in each.steps], each.flaky) for each in report.findings]


@pytest.mark.parametrize("wait", [TIMER, FETCH], ids=["timer", "fetch"])
async def test_a_lost_update(search, wait):
    padding = [{"click": "#pad"}] if wait == TIMER else []
    lanes = ADD | {"human": padding + ADD["human"]}
    report = await search(COUNTER, adding("const old = count", wait, "show(old + 1)"), lanes)
    assert told(report) == [("lost-update", ["call add", "click #more", "call add goes on"], False)]
    assert report.complete
    assert [(v.path, v.believed, v.actual) for v in report.findings[0].values] == [("ui.count", "11", "1")]


async def test_a_success_that_mentions_a_guards_code_is_no_refusal(search):
    script = adding("const old = count", write="show(old + 1); return {event: 'CART_STATE_CHANGED'}")
    assert [each.kind for each in (await search(COUNTER, script, ADD)).findings] == ["lost-update"]


async def test_an_xml_http_request_is_a_scheduling_point_too(open_page, tmp_path):
    page = await open_page(COUNTER, adding("const old = count", XHR, "show(old + 1)"))
    (path := tmp_path / "r.json").write_text(
        json.dumps(
            {
                "lanes": ADD,
                "schedule": ["agent", "human", "agent"],
                "finding": {"kind": "lost-update", "name": "add"},
            }
        )
    )
    moves = await perform(load_race(path), page)
    assert [move.title for move in moves] == ["call add", "click #more", "call add goes on"]
    assert page.read("ui.count") == "1"


@pytest.mark.parametrize(
    "script",
    [
        adding(wait=FETCH),
        adding("const old = count", write="if (old !== count) return {error: 'moved on'}; show(old + 1)"),
        adding(
            "const old = count; $('#more').disabled = true",
            write="show(old + 1); $('#more').disabled = false",
        ),
    ],
    ids=["reads late", "refuses", "locks the button"],
)
async def test_a_repaired_update(search, script):
    report = await search(COUNTER, script, ADD)
    assert (report.passed, report.schedules) == (True, 3), report.verdict


async def test_two_agents_behind_a_lock(search):
    script = f"""{COUNTING} let lock = Promise.resolve();
    tool('add', () => lock = lock.then(async () => {{
      const old = count; {TIMER}; show(old + 1); return 'ok' }}))"""
    report = await search(COUNTER, script, {"one": [{"call": "add"}], "two": [{"call": "add"}]})
    assert report.passed, report.verdict


@pytest.mark.parametrize(
    ("guard", "args"),
    [
        ("", {"version": "${seen.version}"}),
        ("", {}),
        ("if (version !== count) return {ok: false};", {"version": "${seen.version}"}),
    ],
    ids=["by reference", "with no arguments", "guarded"],
)
async def test_a_stale_commit(search, guard, args):
    script = f"""{COUNTING}
    const status = () => $('#padded').textContent;
    tool('look', () => ({{version: count, status: status(), ...noise()}}));
    tool('approve', ({{version}}) => {{ {guard}
      $('#padded').textContent = 'approved'; return noise() }})"""
    lanes = ADD | {"agent": [{"call": "look", "save": "seen"}, {"call": "approve", "args": args}]}
    report = await search(COUNTER, script, lanes)
    assert (report.complete, report.schedules) == (True, 3), report.verdict
    assert told(report) == (
        [] if guard else [("stale-commit", ["call look", "click #more", "call approve"], False)]
    )


async def test_harmless_appends_with_random_ids_in_storage(search):
    script = f"""{NOISE} const notes = JSON.parse(localStorage.notes ?? '{{}}');
    const add = (text, id) => {{
      notes[id] = {{text, made: Date.now()}}; localStorage.notes = JSON.stringify(notes);
      $('ul').append(Object.assign(document.createElement('li'), {{textContent: `${{text}} ${{id}}`}})) }};
    $('#add').onclick = () => add('milk', crypto.randomUUID());
    tool('list', () => Object.values(notes), {{annotations: {{readOnlyHint: true}}}});
    tool('add', async ({{text}}) => {{
      const id = crypto.randomUUID(); {TIMER}; add(text, id); return {{id}} }})"""
    lanes = {
        "agent": [{"call": "list"}, {"call": "add", "args": {"text": "eggs"}}],
        "human": [{"click": "#add"}],
    }
    report = await search("<ul></ul><button id=add>Add</button>", script, lanes, jobs=2)
    assert (report.passed, report.schedules) == (True, 4), report.verdict


async def test_ready_made_invariants(search):
    script = """window.model = {left: 1, tries: 0};
    $('#take').onclick = () => $('#left').textContent = --model.left;
    tool('take', () => { model.tries++;
      if (model.left < 1) return {error: 'none'}; model.left--; return 'ok' })"""
    invariants = [{"never_below": {"app.left": 0}}, {"parity": True}, {"refusals_change_nothing": True}]
    invariants += [
        {"name": "sound", "state": {"app.tries": 1}},
        {"name": "idle", "when": {"app.x": 1}, "parity": True},
    ]
    body = "<p id=left data-state=app.left>1</p><button id=take>Take</button>"
    lanes = {"agent": [{"call": "take"}], "human": [{"click": "#take"}]}
    file = {"state": "window.model", "invariants": invariants}
    report = await search(body, script, lanes, file)
    assert {each.name for each in report.findings} == {"app.left is never below 0", "refusals change nothing"}
    assert any("“idle” had nothing to check" in note for note in report.notes)
    report = await search(body, script, lanes, file | {"invariants": [{"parity": True, "always": True}]})
    assert "#left shows" in report.findings[0].message


async def test_what_allows_no_verdict_is_no_pass(search):
    # The length of the tab's history outlives a reload, as a server's state does.
    leaking = f"{COUNTING} show(history.length); tool('add', () => history.pushState(0, '', `#${{count}}`))"
    report = await search(COUNTER, leaking, ADD)
    assert (report.passed, report.stopped) == (False, "no-reset")
    assert "does not reset" in report.verdict and "ui.count" in report.verdict

    report = await search(COUNTER, adding(wait=""), ADD | {"human": [{"click": "#mroe"}]})
    assert (report.passed, report.stopped) == (False, "step-never-ran")
    assert "#mroe is not on the page" in report.verdict

    report = await search(COUNTER, adding(), ADD, budget=Budget(most_runs=2))
    assert (report.passed, report.stopped, report.runs) == (False, "max-runs", 2)


async def test_a_call_that_waits_for_the_other_lane(search):
    script = f"""{COUNTING} $('#pad').hidden = true; tool('add', async () => {{
      const resume = __WEBMCP_INSPECTOR_HOOK__.waitForPerson('Add one?'); $('#pad').hidden = false;
      await new Promise((yes) => $('#pad').onclick = yes); resume(); show(count + 1); return 'ok' }})"""
    invariant = {"name": "added", "state": {"ui.count": "1"}}
    report = await search(COUNTER, script, ADD | {"human": [{"click": "#pad"}]}, {"invariants": [invariant]})
    assert (report.complete, report.schedules, report.counterexamples) == (True, 2, 1), report.verdict
    assert [move.ending for move in report.findings[0].steps][-1] == "waits for a person"


async def test_state_on_a_server_needs_a_reset(search):
    stored = {"count": "0"}
    page = """<p id=count></p><script>document.modelContext.registerTool({name: 'add', description: 'Add',
      async execute() { const next = await (await fetch('count')).json() + 1;
        await fetch(`count?to=${next}`, {method: 'PUT'}); return count.textContent = next }});
    document.modelContext.registerTool({name: 'set', description: 'Set', async execute() {
      const request = new XMLHttpRequest(); request.open('PUT', 'count?to=10', false); request.send();
      return count.textContent = 10 }})</script>"""

    def count(request):
        stored["count"] = request.query_params.get("to", stored["count"])
        return PlainTextResponse(stored["count"])

    routes = [Route("/", lambda _: HTMLResponse(page)), Route("/count", count, methods=["GET", "PUT"])]
    lanes = {"one": [{"call": "add"}], "two": [{"call": "set"}]}
    with serve(Starlette(routes=routes)) as origin:
        report = await search("", "", lanes, {"target": f"{origin}/"})
        assert report.stopped == "no-reset"
        report = await search("", "", lanes, {"target": f"{origin}/", "reset": [{"http": "PUT /count?to=0"}]})
    assert (report.complete, [each.kind for each in report.findings]) == (True, ["lost-update"]), (
        report.verdict
    )


async def test_styles_are_no_part_of_the_state_that_is_compared(search):
    script = """
      const paint = () => { $('p').className = 'x'.repeat(1 + Math.random() * 400); };
      tool('paint', paint); $('button').onclick = paint;"""
    lanes = {"agent": [{"call": "paint"}], "human": [{"click": "button"}]}
    report = await search("<p>Bar</p><button>Paint</button>", script, lanes)
    assert (report.complete, report.findings) == (True, [])
