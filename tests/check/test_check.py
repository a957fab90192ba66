"""`check` from start to end, on pages that it has to find its own way through."""

import json
from pathlib import Path

import pytest

from inspector import Settings
from inspector.check.run import CheckOptions, check
from inspector.model.controls import Control
from inspector.probe.moves import Link, Move, Played, scenario_steps
from inspector.probe.policy import Policy
from inspector.scenarios.loading import load_scenario, parse_scenario
from inspector.scenarios.runner import run_scenario
from tests.network.conftest import running_site, site  # noqa: F401

# An id has to be taken from an answer, and is another on each page. The fault removes the last note.
NOTES = """
const notes = [];
const draw = () => { $('ul').innerHTML = notes.map((note) => `<li>${note.text}</li>`).join(''); };
const takes = (name) => ({inputSchema: {
  type: 'object', required: [name], properties: {[name]: {type: 'string'}}}});
tool('add_note', ({text}) => {
  if (typeof text !== 'string') return {ok: false, error: 'Give a text.'};
  notes.push({id: crypto.randomUUID(), text}); draw();
  return {ok: true, id: notes.at(-1).id};
}, takes('text'));
tool('delete_note', ({id}) => {
  const at = notes.findIndex((note) => note.id === id);
  if (at < 0 && REPAIRED) return {ok: false, error: 'There is no such note.'};
  notes.splice(at, 1); draw();
  return {ok: true, message: 'The note is gone.'};
}, takes('id'));
"""
IN_FINNISH = {
    "add_note": "uusi",
    "delete_note": "pois",
    "ok:": "hyvin:",
    "error:": "syy:",
    "message:": "viesti:",
    "Give a text.": "Anna teksti.",
    "There is no such note.": "Sellaista ei ole.",
    "The note is gone.": "Muistiinpano poistettiin.",
}


@pytest.fixture
def run_check(browsers, tmp_path):
    async def run(target, allow_writes=False, **settings):
        options = CheckOptions(allow_writes, seconds=300, out=tmp_path / "found")
        return await check(str(target), Settings(timeout=30, **settings), options, browser=await browsers())

    return run


@pytest.mark.parametrize("words", [{}, IN_FINNISH], ids=["English", "Finnish"])
async def test_a_bug_is_proved_and_its_file_passes_after_the_repair(run_check, write_page, browsers, words):
    script = NOTES
    for english, other in words.items():
        script = script.replace(english, other)
    faulty, repaired = (write_page("<ul></ul>", f"const REPAIRED = {n}; {script}") for n in (0, 1))
    report = await run_check(f"{faulty}?access_token=k3j9xa77qqz")
    assert [(bug.rule, bug.tool) for bug in report.bugs] == [
        ("false-success", words.get("delete_note", "delete_note"))
    ]
    assert (report.passed, report.complete, report.exercised) == (False, True, 2)
    assert "k3j9xa77qqz" not in Path(report.bugs[0].reproduction).read_text() + str(report.as_json())
    scenario = load_scenario(report.bugs[0].reproduction)
    for target, passes in ((faulty, False), (repaired, True)):
        settings = scenario.settings(Settings(), {"target": str(target)})
        assert (await run_scenario(scenario, settings, browser=await browsers())).passed == passes
    sound = await run_check(repaired)
    assert (sound.passed, sound.bugs, sound.suspects) == (True, [], [])


async def test_it_takes_whole_rows_presses_controls_and_answers_confirmations(run_check, write_page):
    body = "<button id=open>Members</button><p id=out></p><div id=ask></div>"
    script = """
      const runs = [{date: '2031-03-04', times: ['2:00 PM']}, {date: '2031-03-05', times: ['6:45 PM']}];
      tool('list_classes', () => [{id: '71', runs}], {annotations: {readOnlyHint: true}});
      const text = {type: 'string'};
      tool('choose', ({class_id, date, time}) => {
        const run = runs.find((each) => each.date === date);
        if (class_id !== '71' || !run?.times.includes(time)) return 'Nein';
        $('#out').textContent = `${date} ${time}`;
        return 'Gebucht';
      }, {inputSchema: {required: ['class_id', 'date', 'time'],
        properties: {class_id: text, date: text, time: text}}});
      $('#open').onclick = () => tool('leave', () => new Promise((answer) => {
        $('#ask').innerHTML = '<button id=no>Stay</button><button id=yes>Leave</button>';
        $('#ask').onclick = ({target}) => {
          $('#ask').textContent = target.id === 'yes' ? 'Left' : '';
          answer({ok: target.id === 'yes'});
        };
      }));"""
    report = await run_check(write_page(body, script))
    assert {tool.name: tool.exercised for tool in report.tools} == dict.fromkeys(
        ["choose", "leave", "list_classes"], True
    )
    assert report.bugs == []


async def test_no_write_reaches_the_server_unless_that_is_allowed(run_check, site):  # noqa: F811
    site.page(
        """tool('save', async () => { await post('/save'); $('p').append('Saved'); return {ok: true}; });
        $('#send').onclick = () => post('/send');
        $('#wipe').onclick = () => post('/wipe');
        $('.grave').onclick = () => post('/grave');
        $('#ask').onclick = () => { location.hash = '/ask'; $('#sure').hidden = false; };
        $('#sure').onclick = () => post('/sure');""",
        "<p></p><button id=send>Send</button><button id=wipe>Wipe all</button>"
        "<button class=grave>Go</button><button id=ask>Close</button><button id=sure hidden>Yes</button>",
    )
    report = await run_check(site.url)
    assert site.writes == []
    assert [(bug.rule, bug.about) for bug in report.bugs] == [("false-success", "its request")]
    assert "--allow-writes" in report.tools[0].reason
    report = await run_check(site.url, allow_writes=True, audit={"never_call": ["wipe_all", "button.grave"]})
    assert {each.split()[1] for each in site.writes} == {"/save", "/send"}
    assert report.tools[0].exercised


async def test_a_race_is_found_with_no_file(run_check, write_page):
    script = """$('button').onclick = () => { $('p').textContent = '2400 g'; };
      tool('weigh', async () => {
        $('p').textContent = '150 g';
        await new Promise((done) => setTimeout(done, 300));
        return $('p').textContent;
      });"""
    report = await run_check(write_page("<button>Melon</button><p>0 g</p>", script))
    assert [(bug.rule, bug.reproduction.endswith(".race.yaml")) for bug in report.bugs] == [("race", True)]


async def test_a_page_where_nothing_worked_does_not_pass(run_check, write_page):
    report = await run_check(write_page(script="tool('ask', () => ({ok: false, error: 'Sign in.'}))"))
    assert (report.passed, report.bugs) == (False, [])
    assert "Sign in." in report.tools[0].reason


@pytest.mark.parametrize(
    ("url", "settings", "allow_writes", "mode"),
    [
        ("http://localhost:5173/", {}, False, "stop-writes"),
        ("https://shop.example/", {}, False, "read-only"),
        ("http://localhost:5173/", {"profile": "mine"}, False, "read-only"),
        ("https://shop.example/", {}, True, "allow-writes"),
    ],
)
def test_what_is_allowed_where(url, settings, allow_writes, mode):
    policy = Policy.for_check(url, Settings(**settings), allow_writes=allow_writes)
    confirm = Control(selector="#yes", name="Yes", shape="", link="", in_dialog=True)
    assert (policy.mode, bool(policy.network)) == (mode, not allow_writes)
    assert policy.may_press(confirm, url) == (mode == "stop-writes")


def test_an_id_in_the_answer_of_an_approved_call_is_captured_at_its_await(tmp_path):
    buy = Played(Move("call", "buy"), approval="#yes")
    link = Link("buy", (), r"Policy (\S+)")
    claim = Played(Move("call", "claim", {"id": "P-1"}, {("id",): link}), sources={("id",): buy})
    text = json.dumps({"steps": scenario_steps([buy, claim])})
    call, _, answer, use = (each.step for each in parse_scenario(text, tmp_path / "s.yaml").steps)
    assert (call.capture, answer.capture) == ({}, {"step1_1": link.pattern})
    assert use.args == {"id": "${step1_1}"}
