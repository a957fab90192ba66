import re

from inspector.core.calls import tool_registry


async def test_actions_past_the_backlog_are_recorded_as_one(open_counter, assert_unharmed):
    inspector = await open_counter(
        """const flood = (count, padding) => { while (count--) link.send('add' + padding, {n: ++n}); };
        tool('flood', ({count, length}) => flood(count, ' '.repeat(length)));""",
        timeout=120,
    )
    listed = await inspector.call("flood", {"count": 1000, "length": 0})
    assert listed.actions == ["add"] * 1000

    call = await inspector.call("flood", {"count": 200_000, "length": 0})
    *listed, cut = call.actions
    assert len(listed) + int(re.fullmatch(r"\[cut: (\d+) actions as one\]", cut)[1]) == 200_000
    assert 15_000 < len(listed) <= 20_000
    assert [change.as_json() for change in call.changes] == [
        {"path": "redux.n", "before": 1000, "after": 201_000}
    ]
    # Once we have caught up, each action is listed again.
    await inspector.refresh()
    await assert_unharmed(inspector)


async def test_console_errors_are_cut_at_their_rate(open_counter, assert_unharmed):
    inspector = await open_counter("tool('log', () => { for (let i = 0; i < 1500; i++) console.error(i); });")
    await inspector.call("log")
    *kept, cut = [entry.event.text for entry in inspector.recording.entries(["console"])]
    assert kept == [str(number) for number in range(1000)]
    assert cut == "[cut: more than 1,000 errors in a minute]"
    await assert_unharmed(inspector)


async def test_the_list_of_tools_is_cut_at_its_limit(open_counter, assert_unharmed, monkeypatch):
    monkeypatch.setattr(tool_registry, "MOST_TOOLS", 20)
    inspector = await open_counter(
        "tool('more', ({count}) => { while (count--) tool('tool' + ++n, () => 1); });"
    )
    await inspector.call("more", {"count": 18})
    assert inspector.diagnostics == []
    await inspector.call("more", {"count": 50})
    assert len(inspector.tools) == 20
    assert [each.code for each in inspector.diagnostics] == ["limit-reached"]
    await inspector.call("bump")
    await assert_unharmed(inspector)


async def test_other_lists_say_where_they_are_cut(open_page):
    inspector = await open_page(
        script="""tool('grow', ({bindings, stores, faults}) => {
          document.body.insertAdjacentHTML('beforeend', '<p data-state=url></p>'.repeat(bindings));
          while (stores--) __REDUX_DEVTOOLS_EXTENSION__.connect().init({});
          while (faults--) tool(`no good ${faults}`, () => 1).catch(() => {});
        });"""
    )

    def cuts():
        return sorted(each.message for each in inspector.diagnostics if each.code == "limit-reached")

    await inspector.call("grow", {"bindings": 1000, "stores": 100, "faults": 0})
    assert cuts() == []
    await inspector.call("grow", {"bindings": 1, "stores": 1, "faults": 0})
    await inspector.call("grow", {"bindings": 0, "stores": 0, "faults": 150})
    assert cuts() == [
        f"The page has more than {what}. The list is cut there."
        for what in ("1,000 parity bindings", "100 diagnostics", "100 stores")
    ]
