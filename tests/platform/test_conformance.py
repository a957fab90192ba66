"""What a page's own scripts see of modelContext: the same from the browser and from the adapter."""

import pytest

REGISTRATIONS = """async () => {
  const attempt = async (more, options) => { await tool("t", () => 1, more, options); return "accepted"; };
  const circular = {}; circular.self = circular;
  const cases = {
    first: [], duplicate: [], spaced: [{name: "a b"}], empty: [{name: ""}], long: [{name: "a".repeat(129)}],
    undescribed: [{name: "u", description: ""}], inert: [{name: "i", execute: undefined}],
    text: [{name: "s", inputSchema: "{}"}], circular: [{name: "c", inputSchema: circular}],
    nonsense: [{name: "n", inputSchema: {type: "nope"}}],
    anyone: [{name: "e"}, {exposedTo: ["*"]}], insecure: [{name: "e"}, {exposedTo: ["http://shop.test"]}],
  };
  const outcomes = {};
  for (const [name, args] of Object.entries(cases))
    outcomes[name] = await attempt(...args).catch((e) => e.name);
  return outcomes;
}"""


async def test_registering_listing_and_removing(visit, native, seen):
    page = await visit(native=native)
    run = seen.tab(page).evaluate
    assert await run(REGISTRATIONS) == {
        **dict.fromkeys(["first", "nonsense"], "accepted"),
        **dict.fromkeys(["duplicate", "spaced", "empty", "long", "undescribed"], "InvalidStateError"),
        **dict.fromkeys(["inert", "text", "circular"], "TypeError"),
        **dict.fromkeys(["anyone", "insecure"], "SecurityError"),
    }
    listed, left = await run("""async () => {
      const context = document.modelContext, lifetime = new AbortController();
      const change = () => new Promise((resolve) => { context.ontoolchange = resolve; });
      await pause(0);
      const more = {title: "Z", inputSchema: {type: "object"},
        annotations: {readOnlyHint: true, other: true}};
      await Promise.all([change(), tool("z", () => 1, more, {signal: lifetime.signal})]);
      const {window: where, origin, inputSchema, ...z} =
        (await context.getTools()).find((t) => t.name === "z");
      const removed = change();
      lifetime.abort();
      await removed;
      const schema = older ? JSON.parse(inputSchema) : inputSchema;
      return [{...z, schema, here: where === window && origin === location.origin},
              (await context.getTools()).map((t) => t.name).sort()];
    }""")
    hints = {hint for hint, on in listed.pop("annotations").items() if on}
    assert hints == {"readOnlyHint"}
    assert listed == {
        "name": "z",
        "title": "Z",
        "description": "z",
        "schema": {"type": "object"},
        "here": True,
    }
    await page.refresh()
    assert left == seen.names(page) == ["n", "t"]


async def test_results_errors_and_aborts(visit, native, seen, until):
    script = """
      const values = {object: {a: [1]}, text: "hi", number: 4, empty: "", nothing: undefined};
      tool("give", ({kind}) => values[kind]);
      tool("fail", () => { throw new Error("Page not found"); });
      tool("hang", (_, options) => {
        model.started = true; window.signal = options?.signal; return never();
      });
      window.heard = [];
      for (const type of ["toolactivated", "toolcancel"])
        (older ? window : document.modelContext)
          .addEventListener(type, (e) => heard.push(`${type} ${e.toolName}`));
    """
    page = await visit(script=script, native=native)
    run = seen.tab(page).evaluate
    texts = await run("Promise.all(Object.keys(values).map((kind) => execute('give', {kind})))")
    assert texts == ['{"a":[1]}', "hi", "4", "Operation succeeded", "undefined"]

    told = await run("execute('fail').catch((error) => `${error.name}: ${error.message}`)")
    call = await page.call("fail")
    assert (call.outcome, call.error, call.agent_saw) == ("failed", "Page not found", told)
    assert "Page not found" not in told
    assert page.url in call.stack
    assert "webmcp-inspector" not in call.stack

    await run(
        "window.stop = new AbortController(); window.hung = execute('hang', {}, stop).catch((e) => e.name); 0"
    )
    await until(page, lambda: page.state["app"].get("started"))
    assert await run("stop.abort(), hung") == "AbortError"
    assert "toolactivated hang" in await run("heard")
    if not seen.is_native_150(page):
        await until(page, lambda: seen.calls(page)[-1].outcome == "cancelled")
        assert await run("[signal.aborted, heard.at(-1)]") == [True, "toolcancel hang"]
    assert [call.caller for call in seen.calls(page)] == ["page"] * 6 + ["inspector", "page"]


async def test_who_reaches_the_tools_of_frames(site, visit, native, seen, until):
    other = site.origin("localhost")
    near = site.page(script="tool('near', () => 'near')", name="near")
    shared = (
        f"tool('shared', () => (model.n = 1), {{}}, {{exposedTo: ['{site.origin()}']}}); tool('own', () => 2)"
    )
    far = site.page(script=shared, host="localhost", name="far")
    barred = site.page(script="tool('barred', () => 3)", host="localhost", name="barred")
    frames = (
        f"<iframe src={near}></iframe><iframe allow=tools src={far}></iframe><iframe src={barred}></iframe>"
    )
    page = await visit(frames, "window.messages = 0; onmessage = () => messages++", native=native)
    await until(page, lambda: len(page.tools) == 3 and "blocked-by-policy" in seen.codes(page))
    assert seen.names(page) == ["near", "own", "shared"]
    assert barred in seen.message(page, "blocked-by-policy")
    reach = seen.message(page, "cross-origin-tool")
    assert f"shared is in a frame of {other}. The browser's agent can reach it, and so can" in reach
    assert f"own is in a frame of {other}. The browser's agent can reach it; scripts" in reach
    assert "near" not in reach

    run = seen.tab(page).evaluate
    names = (
        "(listing) => document.modelContext.getTools(listing).then((all) => all.map((t) => t.name).sort())"
    )
    assert await run(names, {}) == ["near"]
    assert await run(names, {"fromOrigins": [other]}) == ["near", "shared"]
    assert await run("execute('near')") == "near"
    assert await run(f"execute('shared', {{}}, {{}}, {{fromOrigins: ['{other}']}})") == "1"
    await page.refresh()
    assert (await page.call("own")).result == 2
    assert [(call.tool, call.caller) for call in seen.calls(page)] == [
        ("near", "page"),
        ("shared", "page"),
        ("own", "inspector"),
    ]
    assert await run("messages") == 0


EVERY_CONTROL = """<form id=all toolname=all tooldescription=All toolautosubmit>
<label>Name <input name=name required pattern="[a-z]+"></label><input type=password name=pin>
<input name=count type=number min=1 max=9 toolparamdescription=Count><input name=odd type=number min=1 step=2>
<input name=any type=number step=any><input name=level type=range><textarea name=note></textarea>
<select name=size aria-description=Size><option value=s>Small<option>m<option value=l disabled></select>
<select name=tags multiple><option value=a>A<option>b</select>
<fieldset toolparamdescription=Side><label><input type=radio name=side value=x required>X</label>
<input type=radio name=side value=y></fieldset>
<label><input type=checkbox name=extras value=1>One</label><input type=checkbox name=extras value=2>
<label><input type=checkbox name=gift>Gift</label><label>Day<input type=date name=day></label>
<input type=time name=at><input type=time step=1 name=exactly><input type=datetime-local name=when>
<input type=month name=month><input type=week name=week><input type=color name=colour>
<input type=hidden name=unseen><input type=hidden name=described toolparamdescription=Described>
<input name=fixed readonly><input name=off disabled><input type=file name=file>
<input name=twin><input name=twin></form><input form=all name=outside>"""
ANSWER = """onsubmit = (event) => {
  event.preventDefault();
  const fields = String(new URLSearchParams(new FormData(all)));
  event.respondWith(Promise.resolve([event.agentInvoked, fields]));
}"""


async def test_a_supplied_form_has_the_browsers_schema_and_answers(visit):
    good = {"name": "ada", "count": "2", "note": 5, "size": "m", "tags": ["a", "b"], "side": "y"}
    good |= {"extras": ["2"], "gift": True, "day": "2026-01-05", "outside": "o"}
    bad = [{"nope": 1}, {"size": "xl"}, {"count": "two"}, {"day": "soon"}, {"note": None}, {"count": 70}]
    accounts = []
    for native in (True, False):
        page = await visit(EVERY_CONTROL, ANSWER, native=native)
        calls = [await page.call("all", args, force=True) for args in [good, *bad]]
        [tool] = page.tools
        ends = [(call.outcome, call.result, call.error, call.agent_saw) for call in calls]
        accounts.append((tool.kind, tool.annotations, tool.input_schema, ends))
    assert accounts[0] == accounts[1]
    filled, *refused = accounts[0][3]
    assert filled[1][0] is True
    assert "name=ada&pin=&count=2" in filled[1][1]
    assert all(outcome == "failed" and saw == f"UnknownError: {error}" for outcome, _, error, saw in refused)


@pytest.mark.parametrize("member", ["registerTool(legacy)", "provideContext({tools: [legacy]})"])
async def test_the_old_api_works_with_a_warning(visit, native, seen, member):
    script = f"""const legacy = {{name: "old", description: "d",
      execute: (_, client) => client.requestUserInteraction(() => "asked")}};
      navigator.modelContext.{member};
      navigator.modelContext.registerTool({{...legacy, name: "both"}}); tool("both", () => "new");
      tool("replace", () => {{
        navigator.modelContext.provideContext({{tools: [{{...legacy, name: "next"}}]}});
      }});"""
    page = await visit(script=script, native=native)
    assert {tool.name: tool.surface for tool in page.tools} == {
        "old": "navigator",
        "both": "document",
        "replace": "document",
    }
    assert seen.codes(page) == {"legacy-api"}
    assert f"navigator.modelContext.{member.partition('(')[0]}" in seen.message(page, "legacy-api")
    assert (await page.call("old")).result == "asked"
    call = await page.call("replace")
    assert (call.tools_added, call.tools_removed) == (["next"], ["old"])
