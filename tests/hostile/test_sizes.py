import json

from inspector.model.paths import leaves
from inspector.scenarios.executor import Executor
from inspector.scenarios.format import Step
from inspector.scenarios.scenario import PlacedStep

TOO_DEEP = "[cut: nested too deep]"


def innermost(value):
    return [leaf for _, leaf in leaves(value)]


async def test_values_nested_ten_thousand_deep_are_cut(open_counter, assert_unharmed, native):
    inspector = await open_counter(
        """var model = {};
        tool('nest', () => {
          model.deep = nested(10000);
          link.send('nest', {n, deep: nested(10000)});
          localStorage.deep = '['.repeat(10000) + ']'.repeat(10000);
          tool('schema', () => 1, {inputSchema: nested(900)});
          console.error(nested(10000));
          return nested(900);
        });""",
        state="model",
        native=native,
    )
    call = await inspector.call("nest")
    schema = next(tool.input_schema for tool in inspector.tools if tool.name == "schema")
    stored = [inspector.read(path) for path in ("app.deep", "redux.deep", "storage.local.deep")]
    assert [innermost(value) for value in (*stored, call.result, schema)] == [[TOO_DEEP]] * 5
    assert TOO_DEEP in call.model_dump_json()
    await assert_unharmed(inspector)


async def test_gigabytes_of_text_are_cut(open_counter):
    inspector = await open_counter(
        "tool('swell', () => link.send('swell', {n, texts: Array(1000).fill('-'.repeat(2 ** 24 + 1))}));",
        timeout=120,
    )
    assert (await inspector.call("swell")).outcome == "completed"
    endings = [text[-16:] for text in inspector.read("redux.texts")]
    assert endings == ["-[cut: too long]"] * 2 + ["[cut: too large]"] * 998
    assert len(json.dumps(inspector.state)) < 35_000_000


async def test_nothing_vouches_for_what_lies_past_a_cut(open_counter):
    inspector = await open_counter(
        "var model = {flat: 1}; tool('idle', () => 1); tool('nest', () => { model.deep = nested(200); });",
        state="model",
    )

    async def verdict(**expect):
        step = Step.model_validate({"call": "idle", "expect": expect})
        result = await Executor(inspector).run(PlacedStep(step))
        return result.passed or result.message

    assert (await verdict(changes=[], unchanged=["app"]), inspector.diagnostics) == (True, [])
    await inspector.call("nest")
    assert [each.code for each in inspector.diagnostics] == ["limit-reached"]
    for expect in ({"changes": []}, {"unchanged": ["app.deep"]}):
        assert "there is no verdict, because a part of app.deep is cut" in await verdict(**expect)
    inspector.mute(["app.deep"])
    assert await verdict(changes=[], unchanged=["app.flat"]) is True
