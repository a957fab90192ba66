import json

import pytest

from tests.sdk.agent import NOTING_HOOK

PAGE = "notes.js"
EMAIL = "ada@example.test"


@pytest.fixture
async def notes(agent, url):
    return await agent.open(url)


def length(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False))


async def all_transitions(agent, cursor=0, limit=100):
    pages = [await agent.call("app_get_transitions", cursor=cursor, limit=limit)]
    while pages[-1]["has_more"]:
        pages.append(await agent.call("app_get_transitions", cursor=pages[-1]["next_cursor"], limit=limit))
    return pages, [entry for page in pages for entry in page["transitions"]]


async def test_input_is_checked_against_a_bounded_schema(notes):
    assert (await notes.tools())["note"]["inputSchema"]["properties"]["text"]["maxLength"] == 1000
    for args, words in [
        ({}, 'required property "text"'),
        ({"text": 5}, "at text"),
        ({"text": "x" * 1001}, "too long"),
        ({"text": "x" * 200_000}, "over 100000 characters"),
        ({"text": "a", "extra": 1}, '"extra" is not allowed'),
    ]:
        result = await notes.call("note", **args)
        assert (result["ok"], result["code"]) == (False, "INVALID_INPUT")
        assert words in result["error"]
    assert (await notes.call("read"))["notes"] == []


async def test_paging_skips_nothing_and_counts_what_was_dropped(notes):
    await notes.page.evaluate("for (let n = 0; n < 60; n++) app.perform('note', {text: 'x'.repeat(1000)})")
    pages, entries = await all_transitions(notes)
    assert [entry["seq"] for entry in entries] == list(range(1, 61))
    assert len(pages) > 3, "pages should have ended early, by length"
    assert all(length(page) <= 16_000 and page["dropped"] == 0 for page in pages)

    await notes.page.evaluate("for (let n = 0; n < 520; n++) app.perform('count')")
    pages, entries = await all_transitions(notes, cursor=60, limit=97)
    assert [page["dropped"] for page in pages] == [20, 0, 0, 0, 0, 0]
    assert [entry["seq"] for entry in entries] == list(range(81, 581))
    assert (await notes.call("app_get_transitions", cursor=581))["ok"] is False


async def test_large_and_odd_state_gives_bounded_answers(notes):
    await notes.page.evaluate("""() => {
        state.notes = Array.from({length: 5000}, (_, n) => `note ${n} `.repeat(20));
        state.odd = {big: 10n, when: new Date(0), set: new Set([1]), map: new Map([["k", 1]])};
        state.odd.self = state.odd;
        app.changed("loaded");
    }""")
    for tool in ["app_get_state", "read"]:
        result = await notes.call(tool)
        assert result["ok"] and result["truncated"] and length(result) <= 16_000
    [entry] = (await notes.call("app_get_transitions"))["transitions"]
    assert (entry["action"], entry["source"], entry["truncated"]) == ("loaded", "page", True)
    assert (await notes.call("app_get_state", path="odd"))["state"] == {
        "big": "10",
        "when": "1970-01-01T00:00:00.000Z",
        "set": [1],
        "map": {"k": 1},
        "self": "[circular]",
    }


async def test_secrets_and_their_copies_are_hidden(notes):
    await notes.call("note", text=f"Write to {EMAIL} and grace@example.test with tok-123456")
    await notes.page.evaluate("state.users.push({email: 'grace@example.test'}); app.changed('joined')")
    crash = await notes.call("crash")
    assert (crash["code"], crash["error"]) == ("FAILED", "No mailbox for [redacted]")
    await notes.page.evaluate("state.users[0].email = 'new@example.test'; app.changed('moved')")

    state = (await notes.call("app_get_state"))["state"]
    assert state["notes"] == ["Write to [redacted] and [redacted] with [redacted]"]
    assert set(state["users"][0].values()) == {"[redacted]"}
    _, entries = await all_transitions(notes)
    assert entries[-1]["changes"] == [
        {"path": "users[0].email", "before": "[redacted]", "after": "[redacted]"}
    ]
    everything = json.dumps([state, entries, await notes.call("read")])
    assert not [secret for secret in ["@example", "4711", "tok-1"] if secret in everything]


async def test_credentials_that_nobody_named_stay_out_of_transitions_and_parity(notes):
    await notes.page.evaluate("""() => {
        Object.assign(state, {cvv: "", auth: {}}); app.changed("opened");
        root.innerText = "123"; window.bindings = [{selector: "#root", path: "cvv"}];
    }""")
    [row] = (await notes.call("app_compare_ui_state"))["bindings"]
    assert row == {"selector": "#root", "path": "cvv", "status": "redacted"}
    await notes.page.evaluate("state.cvv = '123'; state.auth.token = 'abc'; app.changed('typed')")
    _, entries = await all_transitions(notes)
    assert entries[-1]["changes"] == [
        {"path": "cvv", "before": "", "after": "[redacted]"},
        {"path": "auth.token", "after": "[redacted]"},
    ]


async def test_a_binding_that_cannot_be_compared_is_never_in_sync(notes):
    await notes.page.evaluate("""() => {
        root.innerText = "0";
        window.bindings = ["count", "misspelt"].map((path) => ({selector: "#root", path}));
    }""")
    parity = await notes.call("app_compare_ui_state")
    assert (parity["in_sync"], [row["status"] for row in parity["bindings"]]) == (None, ["match", "unknown"])


async def test_the_beginnings_of_a_typed_secret_confirm_no_guess(notes):
    await notes.page.evaluate("""() => {
        for (let n = 1; n <= 15; n++) {
            state.users[0].email = "zoe@example.org".slice(0, n);
            app.changed("typed");
        }
    }""")
    await notes.call("note", text="zoe@exa")
    assert (await notes.call("read"))["notes"] == ["zoe@exa"]


async def test_verifying_is_no_oracle_for_a_secret(notes):
    async def answers(email, pin):
        guesses = [
            {"users[0].email": email},
            {"users[0].email": {"$contains": email[:3]}},
            {"users[0].pin": {"$gte": pin}},
            {"users[*].email": {"$contains": email}},
            {"users[0].email.length": {"$absent": True}},
        ]
        results = [await notes.call("app_assert_state", state=guess) for guess in guesses]
        assert not any(result["passed"] for result in results)
        by_filter = await notes.call(
            "app_assert_state", state={f"users[?@.email=='{email}']": {"$length": 1}}
        )
        await notes.page.evaluate("email => root.innerText = email", email)
        await notes.page.evaluate("bindings = [{selector: '#root', path: 'users[0].email'}]")
        return results, by_filter["passed"], await notes.call("app_compare_ui_state")

    right, wrong = await answers(EMAIL, 4711), await answers("bob@example.test", 9999)
    assert right == wrong
    assert right[2]["in_sync"] is None


async def test_assertions_pass_fail_and_refuse_nonsense(notes):
    await notes.call("note", text="milk")
    sound = {
        "count": {"$gte": 0, "$lt": 1},
        "$.notes": ["milk"],
        "notes[*]": {"$length": 1},
        "x": {"$absent": True},
    }
    assert (await notes.call("app_assert_state", state=sound))["passed"]
    result = await notes.call("app_assert_state", state={"count": 1, "nope": {"$ne": 1}})
    assert result["failures"][0] == {"path": "count", "expected": 1, "actual": 0}
    assert len(result["failures"]) == 2
    for nonsense in [{}, {"count": {"$around": 1}}, {"count": {"$gt": "1"}}, {"notes[": 1}]:
        assert (await notes.call("app_assert_state", state=nonsense))["code"] == "INVALID_INPUT"


async def test_a_site_with_no_dialog_asks_through_the_browser(notes):
    await notes.call("note", text="milk")
    assert (await notes.call("wipe"))["code"] == "DECLINED"
    assert (await notes.call("read"))["notes"] == ["milk"]
    notes.page.once("dialog", lambda dialog: dialog.accept())
    assert (await notes.call("wipe"))["ok"]
    assert (await notes.call("read"))["notes"] == []


async def test_it_attaches_late_and_leaves_when_disposed(notes):
    await notes.page.evaluate(NOTING_HOOK + "dispatchEvent(new Event('webmcp-inspector:ready'))")
    assert await notes.page.evaluate("attached.snapshot().users[0].email") == EMAIL
    await notes.call("count")
    await notes.call("read")
    await notes.page.evaluate("app.perform('constructor').then(app.dispose)")
    assert await notes.page.evaluate("told") == [
        {"action": "count"},
        {"action": "constructor", "rejected": "There is no action named constructor."},
        "detached",
    ]
    assert await notes.tools() == {}


async def test_mistakes_in_the_set_up_are_named(notes):
    for change, words in [
        ("redact: ['users[']", "is not a JSONPath"),
        ("map: {screens: [{id: 'a'}]}, actions: {go: {to: 'b'}}", 'the screen "b"'),
    ]:
        with pytest.raises(Exception, match=words):
            await notes.page.evaluate(f"exposeApp({{...options, {change}}})")


async def test_a_browser_that_throws_on_registering_leaves_the_site_working(notes):
    """Chromium 150 throws where later versions reject."""
    result = await notes.page.evaluate("""() => {
        document.modelContext.registerTool = () => { throw new DOMException("No", "NotAllowedError") };
        return exposeApp(options).perform("count");
    }""")
    assert result == {"ok": True, "value": 1}
    assert any("count could not be registered" in error for error in notes.errors)


async def test_threads_go_to_the_inspector_whole_and_the_view_is_redacted(notes):
    page = notes.page
    await page.evaluate(NOTING_HOOK + "dispatchEvent(new Event('webmcp-inspector:ready'))")
    await page.evaluate("window.heard = 0; window.stop = app.subscribe(() => heard++); 0")
    await notes.call("note", text=f"Write to {EMAIL}")
    message = {"id": 0, "actor": "human", "text": f"Write to {EMAIL}"}
    assert await page.evaluate("attached.threads()") == [{"id": "notes", "messages": [message]}]

    view = await page.evaluate("app.view()")
    assert {tool["name"] for tool in view["tools"]} == set(await notes.tools())
    assert view["transitions"][0]["changes"] == [{"path": "notes[0]", "after": "Write to [redacted]"}]
    await page.evaluate("stop(); app.perform('count')")
    assert await page.evaluate("app.dispose(), [heard, app.view()]") == [1, None]


async def test_an_app_that_is_exposed_again_takes_over_from_the_earlier_one(notes):
    """As after a hot reload."""
    await notes.page.evaluate("void exposeApp({...options, getState: () => ({count: 99}), actions: {}})")
    assert (await notes.call("app_get_state"))["state"] == {"count": 99}
    assert "count" not in await notes.tools() and not notes.errors
