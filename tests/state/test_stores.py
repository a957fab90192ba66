"""Production builds with no line of ours in them."""


async def test_redux_toolkit(open_app, changes):
    inspector = await open_app("toolkit.jsx")
    call = await inspector.call("add", {"id": "lamp", "price": 4900})
    assert changes(call) == [
        ("redux.cart.items[0]", ..., {"id": "lamp", "price": 4900}),
        ("redux.cart.total", 0, 4900),
        ("ui.root.dollars", "0", "49"),
        ("ui.root.count", "0", "1"),
    ]
    assert call.actions == ["cart/added"]

    await inspector.call("second_store")
    assert list(inspector.state["redux"]) == ["store1", "vault"]
    assert inspector.state["redux"]["vault"] == {"pin": "<<pin>>", "steps": 0}
    named, denied = [await inspector.call("step", {"type": type}) for type in ("open/1234", "quiet/step")]
    assert (named.actions, changes(named)) == (["open/N"], [("redux.vault.steps", 0, 1)])
    assert (denied.actions, changes(denied)) == ([], [("redux.vault.steps", 1, 2)])


async def test_zustand_is_under_redux_with_devtools_and_under_react_without(open_app, changes):
    inspector = await open_app("zustand.jsx")
    call = await inspector.call("add")
    assert changes(call) == [("redux.bears", 0, 1), ("ui.root.bears", "0", "1")]
    assert call.actions == ["bears/add"]
    assert changes(await inspector.call("eat")) == [("react.fish.state1", 10, 9), ("ui.root.fish", "10", "9")]


async def test_pinia(open_app, changes):
    inspector = await open_app("pinia.js")
    call = await inspector.call("add", {"title": "Dust"})
    assert changes(call) == [
        ("pinia.todos.items[1]", ..., {"id": 2, "title": "Dust", "done": False}),
        ("ui.root.list[1]", ..., "Dust"),
    ]
    assert call.actions == ["todos/add"]
    assert changes(await inspector.call("finish")) == [("pinia.todos.items[0].done", False, True)]
    first, second = [await inspector.call("toggle") for _ in range(2)]
    assert (first.actions, changes(first)) == (["theme/toggle"], [("pinia.theme", ..., {"dark": True})])
    assert changes(second) == [("pinia.theme.dark", True, False)]


async def test_react_state_without_its_machinery(open_app, changes):
    inspector = await open_app("hooks.jsx")
    assert changes(await inspector.call("count")) == [("react.main.state2", 0, 1)]
    assert changes(await inspector.call("banner")) == [("react.header.shown", 0, 1)]
    assert changes(await inspector.call("star", {"id": "b"}), "react") == [
        ('react.li["#b"].state1', False, True)
    ]
    assert changes(await inspector.call("remove", {"id": "a"}))[0] == ("react.main.state1[0]", "a", ...)
    assert inspector.state["react"]["li"] == {"#b": {"state1": True}}


async def test_a_development_build_has_the_components_names(open_app):
    inspector = await open_app("hooks.jsx", production=False)
    state = inspector.state["react"]
    assert state["Tasks"] == {"state1": ["a", "b"], "state2": 0}
    assert state["Banner"] == {"shown": 0}


async def test_a_store_on_the_sdk_is_only_under_app(open_site):
    inspector = await open_site("demo:store")
    call = await inspector.call("add_to_cart", {"id": "lamp"})
    assert call.actions == ["add_to_cart"]
    assert "redux" not in inspector.state
    assert "4900" not in str(inspector.state.get("react"))


EXTENSION = """
window.heard = [];
const NAME = '__REDUX_DEVTOOLS_EXTENSION__';
window[NAME] = () => (create) => (...args) => (heard.push('enhanced'), create(...args));
window[NAME].connect = () => ({init: () => heard.push('init'), send: (action) => heard.push(action)});
tool('connect', () => { const link = window[NAME].connect(); link.init(1); link.send('up', 2); });
const HOOK = '__REACT_DEVTOOLS_GLOBAL_HOOK__';
"""
REFRESH = """
const earlier = window[HOOK].onCommitFiberRoot;
window[HOOK].onCommitFiberRoot = function (...args) {
  heard[1] = 'commit';
  return earlier.apply(this, args);
};
"""
REACT_EXTENSION = """
const hook = {supportsFiber: true, inject: () => 1, onCommitFiberRoot() { heard[1] = 'commit'; }};
if (!window.hasOwnProperty(HOOK)) Object.defineProperty(window, HOOK, {get: () => hook});
"""


async def test_real_developer_tools_keep_working(open_page, build_site, changes, request):
    bundle = (build_site(request.path.with_name("pages") / "toolkit.jsx") / "toolkit.js").read_text()
    for react_tool in (REFRESH, REACT_EXTENSION):
        body = f"<div id=root></div><script>{EXTENSION}{react_tool}</script>"
        inspector = await open_page(body, bundle, state="heard")
        await inspector.call("edit")
        assert inspector.state["react"]["dollars"]["state2"]["note"] == "new"
        assert (await inspector.call("connect")).actions == ["up"]
        assert inspector.state["app"] == ["enhanced", "commit", "init", "up"]


async def test_libraries_that_send_lifted_actions_and_states(open_scripted, changes):
    _, run = await open_scripted(
        script="var api = __REDUX_DEVTOOLS_EXTENSION__, link = api.connect({name: 'NgRx'}), kept = {n: 2};"
        "link.init(); api.send(null, {computedStates: [{state: {n: 0}}], currentStateIndex: 0});"
    )
    call = await run("link.send({type: 'PERFORM_ACTION', action: {type: 'up'}}, kept)")
    assert (call.actions, changes(call)) == (["up"], [("redux.n", 0, 2)])
    assert changes(await run("kept.n++; link.send('again', kept)")) == [("redux.n", 2, 3)]
    assert changes(await run("(0, link.unsubscribe)()")) == [("redux", {"n": 3}, ...)]


async def test_an_app_with_no_store_may_change_its_state_in_place(open_scripted, changes):
    attach = "__WEBMCP_INSPECTOR_HOOK__.attach({name: 'Plain', snapshot: () => state})"
    _, run = await open_scripted(script=f"var state = {{cart: {{n: 1}}}}, link = {attach};")
    assert changes(await run("state.cart.n++; link.transition({action: 'add'})")) == [("app.cart.n", 1, 2)]
