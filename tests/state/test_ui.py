from pathlib import Path

import pytest

TABLE = """<table id=orders><thead><tr><th>Order<th id=by>Amount ▲<th>Note</thead>
<tbody><tr><td>A<td>1<td><tr><td>B<td>2<td>rush<tr><td>C<td>3<td></tbody></table>"""


async def test_tables(open_scripted, changes):
    _, run = await open_scripted(TABLE)
    call = await run("$('tbody').insertAdjacentHTML('afterbegin', '<tr><td>Z<td>0<td>')")
    assert changes(call) == [("ui.orders.items[0]", ..., {"Order": "Z", "Amount": "0", "Note": ""})]
    call = await run("$('tbody').rows[1].cells[2].textContent = 'late'")
    assert changes(call) == [("ui.orders.items[1].Note", "", "late")]
    call = await run("$('#by').textContent = 'Amount ▼'; $('tbody').append($('tbody').rows[0])")
    assert [path for path, *_ in changes(call)] == [
        "ui.orders.items[0]",
        "ui.orders.items[3]",
        "ui.orders.head[0].by",
    ]


@pytest.mark.parametrize(
    ("container", "row"),
    [
        ("<ul id=x></ul>", "<li>${name} <button>Remove</button></li>"),
        ("<div id=x class=results></div>", "<div><h3>${name}</h3><p>In stock</p></div>"),
        ("<div id=x></div>", "<div data-id=${name}><span>${name}</span> <input type=checkbox></div>"),
    ],
)
async def test_a_new_row_is_one_change_though_all_is_drawn_anew(open_scripted, changes, container, row):
    _, run = await open_scripted(
        container, f"var draw = (names) => $('#x').innerHTML = [...names].map((name) => `{row}`).join('')"
    )
    assert [path for path, *_ in changes(await run("draw('b')"))] in (["ui.x"], ["ui.x[0]"])
    for names, index in (("ab", 0), ("abd", 2), ("abcd", 2)):
        assert [change[:2] for change in changes(await run(f"draw('{names}')"))] == [(f"ui.x[{index}]", ...)]
    assert changes(await run("draw('abcd')")) == []


async def test_forms_dialogs_and_styles(open_scripted, changes):
    _, run = await open_scripted(
        """<style>.busy ~ #hint {display: none}</style>
        <form id=f><label>Size <select><option>S<option>M</select></label><input name=note>
        <input type=checkbox name=gift><button>Send</button></form><p id=hint>Fill it in</p>
        <dialog><h2>Sure?</h2><button>Yes</button></dialog>
        <details id=more><summary>More</summary>Terms</details>"""
    )
    call = await run(
        "f.note.value = 'hi'; f.gift.checked = true; f[0].selectedIndex = 1; f[3].disabled = true"
    )
    assert changes(call) == [
        ("ui.f.note", "", "hi"),
        ("ui.f.Size", "S", "M"),
        ("ui.f.gift", False, True),
        ("ui.f.button", "Send", "Send (disabled)"),
    ]
    assert changes(await run("$('dialog').showModal()")) == [
        ("ui.dialog", ..., {"heading": "Sure?", "button": "Yes"})
    ]
    assert changes(await run("f.className = 'busy'")) == [
        ("ui.hint", "Fill it in", ...),
        ('style["#f"].class', ..., "busy"),
    ]
    assert changes(await run("more.open = true")) == [("ui.more.text", ..., "Terms")]


async def test_shadow_roots_and_slots(open_scripted, changes):
    inspector, run = await open_scripted(
        "<div id=card><span slot=title>Lamp</span><p>Unslotted</p></div>",
        "card.attachShadow({mode: 'open'}).innerHTML = '<h2><slot name=title></slot></h2><p id=price>49</p>'",
    )
    assert inspector.state["ui"] == {"card": {"heading": "Lamp", "price": "49"}}
    assert changes(await run("card.shadowRoot.lastChild.textContent = 50")) == [("ui.card.price", "49", "50")]
    assert changes(await run("card.firstChild.textContent = 'Vase'")) == [("ui.card.heading", "Lamp", "Vase")]


async def test_frames_of_either_origin(open_scripted, write_page, changes):
    write_page("<p id=said>-</p>", "onmessage = ({data}) => said.textContent = data", name="inner.html")
    inspector, run = await open_scripted(
        "<iframe name=near src=inner.html></iframe><iframe name=far></iframe>",
        "$('[name=far]').src = `//localhost:${location.port}/inner.html`",
    )
    call = await run("for (const frame of [near, far]) frame.postMessage('hello', '*')")
    assert sorted(changes(call)) == [
        ('ui["frame far"].said', "-", "hello"),
        ('ui["frame near"].said', "-", "hello"),
    ]
    await run("$('[name=near]').remove()")
    await inspector.refresh()
    assert list(inspector.state["ui"]) == ["frame far"]


async def test_the_kept_tree_equals_a_fresh_reading_after_random_mutations(open_scripted):
    script = "".join(
        (Path(__file__).parent / "pages" / name).read_text() for name in ("random.js", "mutate.js")
    )
    # A page this large is never read whole of its own accord.
    ballast = f"<section>{'<p></p>' * 3100}</section>"
    inspector, run = await open_scripted(
        f"<style>.off {{display: none}}</style><main></main>{ballast}", script
    )
    seen = set()
    for round_ in range(ROUNDS := 40):
        assert (await run("mutate()")).outcome == "completed"
        kept = inspector.read("ui")
        await inspector.refresh()
        assert kept == inspector.read("ui") == inspector.state["ui"], round_
        seen.add(str(kept))
    assert len(seen) > ROUNDS / 2


async def test_boxes_that_only_lay_out_are_not_in_a_path(open_page):
    inspector = await open_page(
        "<div id=main-panel><div id=split-container><div id=cart-panel>Empty</div></div></div>"
        "<div aria-label=Save><button aria-label=Save></button></div>"
    )
    assert inspector.state["ui"] == {"cart-panel": "Empty", "Save": ""}
