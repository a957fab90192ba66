import pytest

PAGE = "bank.js"


async def test_nothing_but_the_confirmed_action_dispatches_what_it_owns(agent, url):
    await agent.open(url)
    assert (await agent.call("redux_dispatch_action", type="paid"))["code"] == "NOT_ALLOWED"
    assert (await agent.call("redux_dispatch_action", type="hurried"))["ok"]
    assert (await agent.call("redux_dispatch_action", type="closed"))["code"] == "DECLINED"
    assert (await agent.call("redux_dispatch_action", type="hurried", payload=1))["code"] == "INVALID_INPUT"
    assert (await agent.call("pay"))["code"] == "DECLINED"
    assert await agent.page.evaluate("store.getState()") == ["hurried"]

    agent.page.once("dialog", lambda dialog: dialog.accept())
    assert (await agent.call("pay"))["ok"]
    last = (await agent.call("redux_get_transitions"))["transitions"][-1]
    assert (last["action"], last["source"], last["changes"]) == (
        "pay",
        "tool",
        [{"path": "[1]", "after": "paid"}],
    )

    with pytest.raises(Exception, match="paid belongs to pay"):
        await agent.page.evaluate("exposeStore({...options, rawActions: {paid: {description: 'Pay.'}}})")
