"""Builds of the real libraries, with no line of ours in them."""

import json

import pytest

REACT_18 = ("react=react-v18", "react-dom=react-dom-v18")
BUILDS = {"19-dev": (False, ()), "18-dev": (False, REACT_18), "19": (True, ()), "18": (True, REACT_18)}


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


@pytest.mark.parametrize("production", [True, False])
async def test_pinia_reads_every_kind_of_ref_and_no_effect_comes_to_depend_on_it(open_app, production):
    def state(n):
        direct = dict.fromkeys(["spread", "property", "getter", "stored", "locked"], n)
        inside = {"shallow": {"n": n}, "flat": {"inner": n}, "nested": {"list": [n], "derived": n}}
        return {"refs": direct | inside, "options": {"stored": n}}

    inspector = await open_app("refs.js", production)
    assert inspector.state["pinia"] == state(0)
    await inspector.call("act_in_effect")
    await inspector.call("set", {"n": 1})
    assert inspector.state["pinia"] == state(1)
    assert inspector.read("ui..runs") == ["1"]


@pytest.fixture
def open_strict(open_page, build_site, request, until):
    async def open_(build, redact=(), **options):
        folder = build_site(request.path.with_name("pages") / "strict.jsx", *BUILDS[build])
        body = f"<div id=root></div><script>options = {json.dumps(options)}</script>"
        inspector = await open_page(body, (folder / "strict.js").read_text(), redact=list(redact))
        await until(inspector, lambda: "redux" in inspector.state)
        return inspector

    return open_


@pytest.mark.parametrize("build", ["19-dev", "18-dev"])
@pytest.mark.parametrize("made", ["state", "memo", "ref", "argument", "body", "class"])
@pytest.mark.parametrize(("library", "name"), [("redux", None), ("zustand", "cart")])
async def test_the_store_that_strict_mode_keeps_is_watched(open_strict, changes, build, made, library, name):
    inspector = await open_strict(build, library=library, made=made, name=name)
    assert inspector.state["redux"] == {"count": 0, "id": inspector.read("ui..shown0")[0]}
    for count, tool in enumerate(["add", "add_to_every_store"]):
        call = await inspector.call(tool)
        assert (call.actions, changes(call)) == (["add"], [("redux.count", count, count + 1)])


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"library": "zustand"}, ["store1", "store2"]),
        ({"library": "redux", "name": "cart"}, ["cart", "cart2"]),
        ({"library": "zustand", "name": "cart", "shared": True}, ["cart", "cart2"]),
    ],
)
async def test_two_providers_have_a_store_each(open_strict, changes, build, options, names):
    inspector = await open_strict(build, made="state", providers=2, **options)
    assert list(inspector.state["redux"]) == names
    for index in (1, 0):
        assert changes(await inspector.call("add", {"index": index})) == [
            (f"redux.{names[index]}.count", 0, 1)
        ]


@pytest.mark.parametrize("build", BUILDS)
async def test_a_later_store_of_the_same_name_replaces_only_an_unmounted_one(open_strict, changes, build):
    inspector = await open_strict(
        build, library="zustand", made="state", name="cart", redact=["redux.cart.id"]
    )
    await inspector.call("add")
    assert ("redux.count", 1, 0) in changes(await inspector.call("render", {"keys": ["b"]}))
    assert changes(await inspector.call("add")) == [("redux.count", 0, 1)]
    await inspector.call("render", {"keys": ["b", "c"]})
    assert inspector.recording.latest.state["redux"] == {
        "cart": {"count": 1, "id": "[redacted]"},
        "cart2": {"count": 0, "id": "[redacted]"},
    }
    assert changes(await inspector.call("add", {"index": 1})) == [("redux.cart2.count", 0, 1)]


@pytest.mark.parametrize("build", BUILDS)
async def test_a_named_store_that_a_later_render_throws_away_is_passed_over(open_strict, changes, build):
    inspector = await open_strict(build, library="redux", made="argument", name="cart")
    assert changes(await inspector.call("render", {"keys": ["a"]})) == []
    assert changes(await inspector.call("add")) == [("redux.count", 0, 1)]


@pytest.mark.parametrize("build", ["19-dev", "18-dev"])
async def test_a_twin_that_only_a_closure_holds_is_watched(open_strict, changes, build):
    inspector = await open_strict(build, library="zustand", made="closure", shared=True)
    assert changes(await inspector.call("add")) == [("redux.count", 0, 1)]


async def test_stores_that_an_effect_makes_and_closes_keep_their_numbers(open_strict, changes):
    inspector = await open_strict("19-dev", library="zustand", made="effect", providers=2)
    assert changes(await inspector.call("add", {"index": 1})) == [("redux.store2.count", 0, 1)]
    assert set(inspector.state["redux"]) == {"store1", "store2"}


async def test_a_path_that_names_a_twin_by_its_number_reads_the_live_store(open_strict):
    inspector = await open_strict("18-dev", library="redux", made="state", redact=["redux.store2.id"])
    await inspector.call("add")
    assert [inspector.read(path) for path in ("redux.store1.count", '$.redux["store2"].count')] == [1, 1]
    assert inspector.recording.latest.state["redux"] == {"count": 1, "id": "[redacted]"}


async def test_a_hot_reload_replaces_a_store_until_the_old_one_acts(open_scripted, changes):
    make = "const make = (n) => { const link = __REDUX_DEVTOOLS_EXTENSION__.connect({name: 'a'});"
    inspector, run = await open_scripted(
        script=f"{make} link.init({{n}}); return link; }}; var old = make(1);"
    )
    assert changes(await run("window.fresh = make(2)")) == [("redux.n", 1, 2)]
    assert changes(await run("fresh.send('up', {n: 3})")) == [("redux.n", 2, 3)]
    await run("old.send('up', {n: 4})")
    assert inspector.state["redux"] == {"a": {"n": 4}, "a2": {"n": 3}}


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
