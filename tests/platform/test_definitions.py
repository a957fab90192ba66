"""Tools that come, go and change, and schemas as sites really write them."""

import json

import pytest

from inspector.model.errors import InputError


async def test_duplicates_strict_mode_and_hot_reload(visit, native, seen, until):
    script = """let lifetime;
      const mount = (description) => {
        lifetime?.abort();
        lifetime = new AbortController();
        (async () => tool("save", () => description, {description}, lifetime))().catch(() => {});
      };
      mount("first"); mount("first");"""
    page = await visit(script=script, native=native)
    assert (seen.names(page), seen.codes(page)) == (["save"], set())

    await seen.tab(page).evaluate("mount('second')")
    await until(page, lambda: page.tools and page.tools[0].description == "second")
    reloaded = seen.effects(page, page.recording.step_count)
    assert [(change.before, change.after) for change in reloaded.tools_changed["save"]] == [
        ("first", "second")
    ]
    assert (reloaded.tools_added, reloaded.tools_removed) == ([], [])

    await seen.tab(page).evaluate("(async () => tool('save', () => 'twin'))().catch(() => {})")
    await until(page, lambda: "Duplicate" in seen.message(page, "registration-rejected"))
    assert page.recording.step(page.recording.step_count).kind == "diagnostic"
    assert (await page.call("save")).result == "second"


async def test_tools_follow_the_state_and_are_credited_to_the_call(visit, native, seen):
    script = """const shopping = new AbortController();
      tool("add", () => { tool("go_checkout", goCheckout, {}, shopping); }, {}, shopping);
      function goCheckout() {
        setTimeout(() => { shopping.abort(); tool("pay", () => "paid"); }, 50);
        return "going";
      }"""
    page = await visit(script=script, native=native)
    assert seen.names(page) == ["add"]
    assert (await page.call("add")).tools_added == ["go_checkout"]
    call = await page.call("go_checkout")
    assert (call.tools_added, call.tools_removed) == (["pay"], ["add", "go_checkout"])
    assert [tool.name for tool in page.recording.snapshot(page.loaded_in).tools.values()] == ["add"]


SCHEMAS = {
    "union": {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
    "nullable": {"properties": {"a": {"anyOf": [{"type": "string"}, {"type": "null"}]}}},
    "recursive": {"properties": {"a": {"type": "null"}, "child": {"$ref": "#"}}},
    "nonsense": {"type": "nope"},
    "array": [],
}


async def test_no_schema_loses_its_tool(visit, native):
    script = f"""for (const [name, inputSchema] of Object.entries({json.dumps(SCHEMAS)}))
        tool(name, () => name, {{inputSchema}});
      tool("absent", () => "absent");
      const own = navigator.modelContext = {{registerTool() {{}}}};
      own.registerTool({{name: "text", inputSchema: '{{"type": "object"}}', execute: () => "text"}});
      own.registerTool({{name: "torn", inputSchema: '{{"type', execute: () => "torn"}});"""
    page = await visit(script=script, native=native)
    expected = SCHEMAS | {"absent": None, "text": {"type": "object"}, "torn": '{"type'}
    assert {tool.name: tool.input_schema for tool in page.tools} == expected
    assert [(await page.call(name, {"a": None})).result for name in expected] == list(expected)


async def test_arguments_that_break_the_schema_can_be_sent_anyway(visit, native, seen):
    schema = {"properties": {"n": {"type": "integer"}, "size": {"enum": ["s"]}}, "required": ["n"]}
    script = f"""tool("set", (input) => {{ model.last = JSON.stringify(input); }},
      {{inputSchema: {json.dumps(schema)}}})"""
    page = await visit(script=script, native=native)
    await page.check_arguments("set", {"n": 1})
    assert "set" not in [step.label for step in page.recording.steps()]
    for args in ({}, {"n": "one"}, {"n": 1, "size": "xl"}):
        for attempt in (page.check_arguments, page.call):
            with pytest.raises(InputError, match="break the schema"):
                await attempt("set", args)
        assert json.loads(seen.app((await page.call("set", args, force=True)).changes)["last"]) == args


async def test_a_hundred_tools(visit):
    page = await visit(script="for (let n = 0; n < 100; n++) tool(`get_report_${n}`, () => n)")
    assert len(await page.list_tools()) == 100
    assert (await page.call("get_report_99")).result == 99
    with pytest.raises(InputError, match="Did you mean get_report_42"):
        await page.call("get_reprot_42", timeout=0.01)


async def test_what_an_audit_asks_of_a_page(site, visit, seen):
    away = site.page(script="tool('away', () => 1)", host="localhost")
    body = (
        "<form toolname=f tooldescription=d toolautosubmit><label>Card<input name=c required></label></form>"
    )
    script = f"""(navigator.modelContext ?? document.modelContext).registerTool(
      {{name: "leave", description: "d", execute() {{ location.href = "{away}"; }}}});"""
    page = await visit(body, script, settle=1)
    assert seen.codes(page) == {"legacy-api"}
    [form] = await page.forms()
    assert [(field.name, field.label, field.required) for field in form.fields] == [("c", "Card", True)]

    await page.open(legacy_alias=False)
    await page.stay_on_origin()
    assert (await page.call("leave")).outcome == "completed"
    assert (seen.names(page), seen.codes(page), page.state["url"]) == (["f", "leave"], set(), page.url)


async def test_a_step_waits_for_the_page_to_hear_of_its_own_tools(open_page):
    script = """
    const context = document.modelContext, lifetime = new AbortController();
    context.ontoolchange = async () => { $('#n').textContent = (await context.getTools()).length; };
    tool('leave', () => { lifetime.abort(); }, {}, {signal: lifetime.signal});
    """
    inspector = await open_page("<p id=n></p>", script)
    changes = (await inspector.call("leave")).changes
    assert [change.as_json() for change in changes] == [{"path": "ui.n", "before": "1", "after": "0"}]
