CONTROLS = """<button id=add><b>Add</b></button><label id=agree><input type=checkbox id=terms> I agree</label>
<input type=radio name=size id=small value=s><input type=radio name=size id=large value=l>
<select id=colour><option>red<option>blue</select><button id=script>Script</button>
<form id=search><input id=query><input id=amount type=number><button>Go</button></form>
<div id=note contenteditable></div><textarea id=chat></textarea><input id=pin type=password>"""
WIRING = """
add.onclick = () => { model.count = (model.count ?? 0) + 1; };
oninput = ({target}) => {
  const value = target.type === "checkbox" ? target.checked : (target.value ?? target.innerText);
  if (target !== pin) model[target.id] = value;
};
query.onchange = () => { model.left = query.value; };
search.onsubmit = (event) => { event.preventDefault(); model.submits = (model.submits ?? 0) + 1; };
chat.onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey) { event.preventDefault(); model.sent = chat.value; }
};
const imitate = () => {
  add.click(); terms.click(); small.dispatchEvent(new MouseEvent("click"));
  colour.value = "blue"; colour.dispatchEvent(new Event("input", {bubbles: true}));
  query.focus(); document.execCommand("insertText", false, "typed");
};
tool("imitate", imitate);"""


async def test_pointer_and_keyboard(visit, seen):
    page = await visit(CONTROLS, WIRING)
    await page.click("#add b")
    await page.click("#agree")
    await page.check("#small")
    await page.select("#colour", "blue")
    await page.press("Enter", "#add")
    await page.press("Space", "#add")
    await page.press("Space", "#terms")
    await page.press("ArrowDown", "#small")
    await page.press("ArrowUp", "#colour")
    await page.click("#query")
    await page.press("Enter", "#query")
    await page.press("Enter", "#amount")
    assert seen.gestures(page) == [
        ("click", "#add", None, {"count": 1}),
        ("check", "#terms", True, {"terms": True}),
        ("check", "#small", True, {"small": "s"}),
        ("select", "#colour", "blue", {"colour": "blue"}),
        ("press", "#add", "Enter", {"count": 2}),
        ("click", "#add", None, {"count": 3}),
        ("check", "#terms", False, {"terms": False}),
        ("check", "#large", True, {"large": "l"}),
        ("select", "#colour", "red", {"colour": "red"}),
        ("press", "#query", "Enter", {"submits": 1}),
        ("press", "#amount", "Enter", {"submits": 2}),
    ]


async def test_typing_is_one_committed_value(visit, seen, tmp_path):
    page = await visit(CONTROLS, WIRING, record=tmp_path / "typed.wmcp")
    tab = seen.tab(page)
    for selector, keys in [
        ("#query", ["l", "a", "x", "Backspace", "m", "p", "Tab"]),
        ("#note", "hi"),
        ("#chat", ["a", "Shift+Enter", "b", "Enter"]),
        ("#pin", "open-sesame"),
    ]:
        await tab.focus(selector)
        for key in keys:
            await tab.keyboard.press(key)
    await page.fill("#query", "desk")
    await page.fill("#amount", "3")
    assert seen.gestures(page) == [
        ("fill", "#query", "lamp", {"query": "lamp", "left": "lamp"}),
        ("fill", "#note", "hi", {"note": "hi"}),
        ("fill", "#chat", "a\nb", {"chat": "a\nb"}),
        ("press", "#chat", "Enter", {"sent": "a\nb"}),
        ("fill", "#pin", "[redacted]", {}),
        ("fill", "#query", "desk", {"query": "desk", "left": "desk"}),
        ("fill", "#amount", "3", {"amount": "3"}),
    ]
    await page.close()
    assert b"open-se" not in (tmp_path / "typed.wmcp").read_bytes()


async def test_a_script_is_not_a_person(visit, seen):
    page = await visit(CONTROLS, WIRING)
    call = await page.call("imitate")
    assert seen.app(call.changes).keys() == {"count", "terms", "small", "colour", "query"}
    await seen.tab(page).evaluate("imitate()")
    await page.refresh()
    assert page.state["app"]["count"] == 2
    assert seen.gestures(page) == []


async def test_a_person_acts_while_a_call_runs(visit, native, seen, until):
    script = """model.items = ["lamp", "desk"];
      remove.onclick = () => { model.items = ["lamp"]; };
      tool("rewrite", async () => {
        const items = model.items;
        model.read = true;
        await new Promise((resolve) => {
          const timer = setInterval(() => window.go && resolve(clearInterval(timer)), 5);
        });
        model.items = [...items, "chair"];
      });
      tool("wait", () => new Promise((resolve) => addEventListener("message", resolve)));
      onmessage = () => { model.pushed = true; };"""
    page = await visit("<button id=remove>Remove</button>", script, native=native)
    step = await page.start_call("rewrite")
    await until(page, lambda: page.state["app"].get("read"))
    [click] = await page.click("#remove")
    await seen.tab(page).evaluate("window.go = true")
    call = await page.wait(step)
    removal = seen.effects(page, click)
    assert ([change.before for change in removal.changes], removal.uncertain) == (["desk"], False)
    assert (seen.app(call.changes), call.uncertain) == (
        {"read": True, "items[1]": "desk", "items[2]": "chair"},
        False,
    )

    # Nothing ties a message to either of two running calls.
    steps = [await page.start_call("wait"), await page.start_call("wait")]
    await page.refresh()
    await seen.tab(page).evaluate("postMessage('')")
    calls = [await page.wait(step) for step in steps]
    assert [call.uncertain for call in calls if call.changes] == [True]
