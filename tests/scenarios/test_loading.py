import json
from pathlib import Path

import pytest

from inspector import InputError, Settings
from inspector.files.yaml_reader import read_yaml
from inspector.model.schemas import SchemaCheck
from inspector.scenarios.discovery import plan
from inspector.scenarios.loading import load_scenario, parse_scenario
from inspector.scenarios.schema import schema_text

HERE = Path(__file__).parent
ONE_STEP = "target: demo:store\nsteps: [{call: a}]"
BOMB = "".join(f"      k{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("  - call: b\n    arsg: {}", 4, "Unknown key 'arsg'. Did you mean args?"),
        ("  - call: b\n    expect:\n      stat: {}", 5, "Did you mean state?"),
        ("  - http: {url: /, heders: {}}", 3, "Did you mean headers?"),
        ("  - call: b\n    call: c", 4, "given twice"),
        ("  - call: b\n    click: c", 3, "both `call` and `click`"),
        (
            "  - call: b\n    args:\n      id: ${fond.id}",
            5,
            "no earlier step saves 'fond'. Did you mean found?",
        ),
        ("  - call: b\n    args: {id: '${found.id'}", 4, "never closed"),
        ("  - call: b\n    args: {id: '${found[}'}", 4, "not a valid path"),
        ("  - {call: b, background: true, save: x}\n  - goto: ${x.url}", 4, "before `await: x`"),
        ("  - await: fund", 3, "Did you mean found?"),
        (
            "  - expect:\n      state:\n        app.n: {$gtee: 1}",
            5,
            "Unknown matcher '$gtee'. Did you mean $gte?",
        ),
        ("  - expect: {state: {app: {$gt: 1, n: 2}}}", 3, "beside plain keys"),
        ("  - expect: {state: {app: {$pattern: '('}}}", 3, "not a regular expression"),
        ("  - expect: {state: {app: {$gt: one}}}", 3, "takes a number"),
        ("  - expect: {state: {'app[': 1}}", 3, "not a valid path"),
        ("  - expect: {outcome: rejected}", 3, "same step as a call"),
        ("  - expect: {tools: {}}", 3, "expects nothing"),
        ("  - call: b\n    expect:", 4, "is empty"),
        ("  - call: b\n    expect: {outcome: complete}", 4, "'completed'"),
        ("  - click: #continue", 3, "quote"),
        ("  - fill: x", 3, "needs text"),
        ("  - {click: x, args: {a: 1}}", 3, "does not go with `click`"),
        ("  - include: gone.yaml", 3, "no file"),
        ("version: 2", 3, "newer"),
        ("clock: 05/01/2026", 3, "2026-01-05"),
        ("browser: /bin/sh", 3, "Unknown key 'browser'"),
        (f"  - call: b\n    args:\n      k0: &a0 [1]\n{BOMB}", 1, "aliases"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_line(text, line, says):
    with pytest.raises(InputError) as refusal:
        parse_scenario(f"steps:\n  - {{call: a, save: found}}\n{text}", "s.yaml")
    assert str(refusal.value).startswith(f"s.yaml:{line}: ") and says in str(refusal.value)


def test_json_and_a_file_saved_on_windows_read_like_plain_yaml(tmp_path):
    plain = "name: 2024\nsteps:\n  - {fill: x, value: 1.10}\n  - {call: a, args: {on: no, at: 12:30, n: 1}}\n"
    steps = [{"fill": "x", "value": "1.10"}, {"call": "a", "args": {"on": "no", "at": "12:30", "n": 1}}]
    as_json = json.dumps({"name": "2024", "steps": steps}, indent="\t")
    for content in (
        plain.encode(),
        plain.replace("\n", "\r\n").encode("utf-8-sig"),
        as_json.encode("utf-16"),
    ):
        (tmp_path / "s").write_bytes(content)
        scenario = load_scenario(tmp_path / "s")
        assert scenario.name == "2024"
        assert [placed.step.model_dump(exclude_defaults=True) for placed in scenario.steps] == steps


def test_includes_keep_their_own_lines_and_cannot_run_away(write, monkeypatch):
    monkeypatch.setattr("inspector.scenarios.loading.MOST_STEPS", 200)
    part = write("steps:\n  - {call: login, save: user}", "parts/login.yaml")
    scenario = load_scenario(write("steps:\n  - include: parts/login.yaml\n  - goto: ${user.home}"))
    assert [(placed.file.name, placed.line) for placed in scenario.steps] == [
        ("login.yaml", 2),
        ("s.yaml", 3),
    ]
    for text, says in [
        ("- include: ../s.yaml", "includes itself"),
        ("redact: [app.pin]\nsteps: [{call: a}]", "login.yaml:1: An included file gives only steps"),
    ]:
        part.write_text(text)
        with pytest.raises(InputError, match=says):
            load_scenario(scenario.file)
    for number in range(6):
        write(f"- include: {number + 1}.yaml\n" * 10, f"{number}.yaml")
    write("- call: a", "6.yaml")
    with pytest.raises(InputError, match="more than 200 steps"):
        load_scenario(write("steps: [{include: 0.yaml}]"))


def test_flags_win_over_the_file_and_the_file_over_the_project_but_secrets_add_up():
    scenario = parse_scenario(f"timeout: 2\nseed: 0\nredact: [app.b]\n{ONE_STEP}")
    settings = scenario.settings(
        Settings(timeout=1, seed=5, redact=["app.a"]), {"timeout": 3, "redact": ["c"]}
    )
    assert (settings.timeout, settings.seed, settings.redact) == (3, 0, ["app.a", "app.b", "c"])


def test_a_folder_is_filtered_and_sharded_without_its_parts(write, tmp_path):
    def names(**options):
        return [each.scenario.name for each in plan([tmp_path], Settings(), {}, **options)]

    with pytest.raises(InputError, match="no scenario"):
        names()
    for name in ("a.yaml", "b.YML", "deep/c.scenario.yaml", "_draft.yaml", "node_modules/d.yaml"):
        write(ONE_STEP, name)
    write("- call: a", "part.yaml")
    write("lanes: {}", "race.yaml")
    write(f"include: part.yaml\n{ONE_STEP}", "e.yaml")
    assert names() == ["a", "b", "e", "c"]
    assert (names(shard=(1, 2)), names(shard=(2, 2)), names(name="DEEP")) == (["a", "e"], ["b", "c"], ["c"])
    with pytest.raises(InputError, match="webmcp-inspector races"):
        plan([tmp_path / "race.yaml"], Settings(), {})
    with pytest.raises(InputError, match="None of the 4"):
        names(name="zebra")


def test_missing_variables_and_targets_are_all_named_before_anything_starts(write, tmp_path):
    write("steps: [{call: a}]", "a.yaml")
    write("target: ${env.NO_SUCH_URL}\nsteps: [{call: a}]", "b.yaml")
    write("target: demo:store\nsteps:\n  - {fill: a, value: '${env.NO_SUCH_PIN}'}", "c.yaml")
    with pytest.raises(
        InputError, match=r"(?s)a.yaml:1: There is no target.*NO_SUCH_URL.*c.yaml:3.*NO_SUCH_PIN"
    ):
        plan([tmp_path], Settings(), {})
    assert len(plan([tmp_path / "b.yaml"], Settings(), {"target": "demo:store"})) == 1


def test_the_published_schema_is_current_and_judges_as_the_loader_does():
    published = (HERE.parents[1] / "docs/scenario.schema.json").read_text(encoding="utf-8")
    assert json.loads(published) == json.loads(schema_text()), "Run python -m inspector.scenarios.schema"
    check = SchemaCheck(json.loads(published))
    assert check.violations(read_yaml(HERE.parent / "samples/scenario-1/version-1.yaml").value) == []
    assert check.violations({"steps": [{"call": "a", "arsg": {}}]})
