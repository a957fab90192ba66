import pytest

from inspector import InputError


def recorded_text(inspector):
    steps = list(inspector.recording.steps(1))
    events = [event for step in steps for event in inspector.recording.events_of(step.number)]
    return "".join(each.model_dump_json() for each in (*steps, *events))


async def test_a_short_secret_is_hidden_where_a_bound_element_shows_it(open_site):
    inspector = await open_site("demo:store")
    await inspector.call("add_to_cart", {"id": "lamp"})
    await inspector.call("begin_checkout", {"email": "ada@example.test"})
    for field, text in {
        "name": "Ada L",
        "street": "1 Long Road",
        "city": "Leeds",
        "postcode": "LS1 1AA",
    }.items():
        await inspector.fill(f"#{field}", text)
    await inspector.click("#review")
    assert inspector.read('ui..["review-city"]') == ["Leeds"]
    text = recorded_text(inspector)
    assert "review-city" in text
    assert "Leeds" not in text
    assert "Ada L" not in text


async def test_elements_bound_by_attribute_or_later_by_the_user(open_page):
    inspector = await open_page(
        "<p>Lives in <b data-state=app.city>Leeds</b></p><p id=pay>$520</p><p id=team>Blue</p>",
        "var model = {city: 'Leeds', pay: 520, team: 'Blue'}",
        state="model",
        redact=["app.city", "app.pay"],
    )
    await inspector.bind("#pay", "app.pay")
    assert inspector.state["ui"] == {"text": "Lives in [redacted]", "pay": "[redacted]", "team": "Blue"}
    assert {row.verdict for row in await inspector.parity()} == {"match"}
    assert "Leeds" not in recorded_text(inspector)
    assert "$520" not in recorded_text(inspector)


async def test_a_secret_does_not_leak_through_a_copy_in_hook_state(open_app, changes):
    inspector = await open_app("toolkit.jsx", redact=["redux.cart.owner"])
    draft = {"owner": "[from a store]", "town": "[redacted]", "note": "new"}
    assert changes(await inspector.call("edit"), "react") == [("react.dollars.state2", None, draft)]
    assert "Leeds" not in recorded_text(inspector)
    assert "52000" not in recorded_text(inspector)


async def test_a_secret_that_is_a_number_or_short_is_not_quoted(open_page):
    schema = (
        "{properties: {cvv: {type: 'string', pattern: '^...$'}, password: {type: 'string'}, n: {maximum: 3}}}"
    )
    pay = "({cardNumber}) => { throw `Card ${cardNumber} declined`; }"
    inspector = await open_page("", f"tool('pay', {pay}, {{inputSchema: {schema}}})")
    assert (await inspector.call("pay", {"cardNumber": 4111111111111111})).error == "Card [redacted] declined"
    assert "4111111111111111" not in recorded_text(inspector)
    with pytest.raises(InputError) as refusal:
        await inspector.call("pay", {"cvv": "98765", "password": 4321, "n": 7})
    message = str(refusal.value)
    assert (message.count("[redacted]"), "98765" in message, "4321" in message) == (2, False, False)
    assert "n: 7 is greater" in message
