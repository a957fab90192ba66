"""Network rules, restarts and the expectations that go with them, in scenarios, replays and exports."""

import pytest

from inspector import InputError, NetworkRule, Recording, Settings
from inspector.core.agent_restrictions import confined
from inspector.core.project_file import PROJECT_FILE, load_project
from inspector.exports.pytest_file import pytest_file
from inspector.exports.scenario.draft import draft_scenario
from inspector.exports.scenario.yaml_writer import scenario_text
from inspector.files.yaml_reader import parse_yaml
from inspector.model.network import STOP_WRITES
from inspector.races.live.search_page import page_opener
from inspector.races.loading import race_from
from inspector.races.search_space import Budget
from inspector.replay.plan import plan_replay
from inspector.replay.runner import inspector_for, replay
from inspector.scenarios.executor import Executor
from inspector.scenarios.loading import parse_scenario
from inspector.scenarios.restart import reset_of, restart
from inspector.scenarios.runner import run_scenario

SHOP = """
tool("order", async () => ({status: (await post("/orders", '{"n": 1}')).status}));
tool("keep", () => ({kept: (localStorage.kept = Number(localStorage.kept ?? 0) + 1)}));
tool("break", () => void setTimeout(() => { throw new Error("no such row") }));
document.modelContext.registerTool({
  name: "peek", description: "R", annotations: {readOnlyHint: true}, execute: () => (localStorage.seen = 1),
});
tool("throw", () => { throw new Error("no") });
tool("hang", () => new Promise(() => {}));
"""


@pytest.fixture
def run(site, browsers):
    site.page(SHOP, "<button onclick=\"post('/wipe')\">Wipe</button>")

    async def run_(text, project=None):
        scenario = parse_scenario(text)
        settings = scenario.settings(project, {"target": site.url})
        return await run_scenario(scenario, settings, browser=await browsers())

    return run_


@pytest.fixture
def project(tmp_path):
    def write(text):
        (tmp_path / PROJECT_FILE).write_text(text)
        return load_project(tmp_path)

    return write


async def test_steps_add_replace_and_remove_rules(site, run, project):
    result = await run(
        """
        steps:
          - network: {url: "**/orders", status: 500}
          - network: {status: 429, method: POST, times: 1}
          - {call: order, expect: {result: {status: 429}}}
          - {call: keep, expect: {result: {kept: 1}}}
          - restart: true
          - {call: keep, expect: {result: {kept: 1}}}
          - {call: order, expect: {result: {status: 500}}}
          - network: [{writes: true, status: 503}]
          - {call: order, expect: {result: {status: 503}}}
          - network: off
          - network: false
          - {call: order, expect: {result: {status: 200}}}
        """,
        project("reset:\n  - http: POST /reset"),
    )
    assert result.passed, result.explanation
    assert site.writes == ["POST /reset", "POST /reset", 'POST /orders {"n": 1}']


async def test_expectations(site, visit):
    site.page(SHOP)
    executor = Executor(await visit())

    async def failure(step):
        return (await executor.run(parse_scenario(f"steps: [{step}]").steps[0])).message

    for sound in (
        "{call: order, expect: {requests: [{method: POST, request_body: {n: 1}}], page_errors: []}}",
        "{call: order, expect: {requests: {$length: 1}}}",
        "{call: keep, expect: {requests: []}}",
        "{expect: {no_finding: false-read-only}}",
        "{call: break, expect: {page_errors: [{$contains: no such row}]}}",
        "{call: throw, expect: {outcome: any}}",
        "{call: hang, timeout: 0.1, expect: {outcome: any}}",
        "{call: peek}",
        "{expect: {no_finding: {rule: false-read-only, tool: order}}}",
        "{expect: {no_finding: {rule: false-read-only, tool: peek, about: another}}}",
    ):
        assert await failure(sound) == "", sound
    for faulty, words in {
        "{call: order, expect: {requests: []}}": "expected none, got 1 request\n  POST http",
        "{call: keep, timeout: 0.2, expect: {requests: [{method: POST}]}}": "got 0 requests",
        "{call: order, timeout: 0.2, expect: {requests: [{$any: true}, {method: POST}]}}": "one more",
        "{call: break, expect: {page_errors: []}}": "no such row",
        "{expect: {no_finding: {rule: false-read-only, tool: peek}}}": "seen",
    }.items():
        assert words in await failure(faulty), faulty


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("{network: {url: x}}", "Give `status`"),
        ("{network: [{stauts: 500}]}", "Did you mean"),
        ("{network: on}", "'off'"),
        ("{network: }", "Give a rule"),
        ("{expect: {no_finding: false-sucess}}", "no audit rule"),
        ("{expect: {requests: []}}", "same step as an action"),
        ("{call: a, expect: {requests: [{metod: POST}]}}", "Unknown key 'metod'"),
        ("{call: a, expect: {requests: {method: POST}}}", "takes a list"),
        ("{call: a, expect: {page_errors: [{$has: x}]}}", "$has"),
    ],
)
def test_mistakes_are_found_at_load_time(step, words):
    with pytest.raises(InputError, match=r"scenario\.yaml:2") as caught:
        parse_scenario(f"steps:\n  - {step}")
    assert words in str(caught.value)


async def test_a_reset_in_the_page_gets_past_the_rules(site, run, visit, project):
    inspector = await visit([STOP_WRITES], settings=project("reset: [{click: button}]"))
    await restart(inspector)
    assert (await inspector.call("order")).result == {"status": 503}
    assert site.writes == ["POST /wipe x"]


async def test_a_failed_reset_is_no_failure_of_the_site(run, project):
    result = await run("steps: [{call: keep}]", project("\nreset:\n  - {http: /, expect: {status: 204}}"))
    assert result.exit_code == 3
    assert f"{PROJECT_FILE}:3" in result.error
    with pytest.raises(InputError, match="cannot be part"):
        reset_of(project("reset: [{restart: true}]"))


async def test_a_race_takes_the_projects_reset(site, browsers, tmp_path):
    race = race_from(parse_yaml("lanes: {a: [{call: a}], b: [{call: b}]}", tmp_path / "race.yaml"))
    settings = Settings(target=site.url, reset=[{"http": "POST /reset"}])
    async with page_opener(race, settings, await browsers(), Budget()):
        assert [placed.step.http for placed in race.reset] == ["POST /reset"]


async def test_an_agents_steps_gain_no_reach(site, run, visit, project):
    steps = parse_scenario(
        "steps: [{restart: true}, {network: off}, {call: order}, {network: {body: x}}]"
    ).steps
    inspector = await visit([STOP_WRITES], settings=project("reset: [{http: POST /reset}]"))
    with confined():
        executor = Executor(inspector)
        results = [await executor.run(step) for step in steps]
    assert [result.passed for result in results] == [True, True, True, False]
    assert site.writes == []


async def test_replay_and_export_repeat_the_rules(site, run, visit, browsers, tmp_path, monkeypatch):
    inspector = await visit([STOP_WRITES], record=tmp_path / "run.wmcp")
    await inspector.call("order")
    await inspector.add_network_rule(NetworkRule(url=f"{site.url}orders", body="${text}", status=201))
    await inspector.call("order")
    await inspector.set_network([])
    await inspector.call("order")
    await inspector.close()

    with Recording.open(tmp_path / "run.wmcp") as recording:
        assert [step.label for step in recording.steps() if step.kind == "network"][-1] == "network off"
        plan = plan_replay(recording)
        async with inspector_for(plan, shared_browser=await browsers()) as second:
            assert (await replay(plan, second)).same
        monkeypatch.setattr("inspector.replay.plan.made_here", lambda _: False)
        with pytest.raises(InputError, match="network rules could put a script"):
            plan_replay(recording, Settings(profile=tmp_path))
        text = scenario_text(recording)
        code = pytest_file(draft_scenario(recording), None, local_target=False)
    result = await run(text)
    assert result.passed, result.explanation
    assert [step.call.result["status"] for step in result.steps if step.call] == [503, 201, 200]
    assert len(site.writes) == 3
    assert "page.set_network([NetworkRule(writes=True, status=503)])" in code
    compile(code, "exported", "exec")
