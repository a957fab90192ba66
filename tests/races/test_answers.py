"""Races that show in an answer, or in the item that a call lands on. Each faulty page has sound twins."""

import pytest

WAIT = "await new Promise((done) => setTimeout(done, 300))"
SCALES = "<button id=melon onclick=\"dial.textContent = '2400 g'\">Melon</button><p id=dial>0 g</p>"
WEIGH = {"agent": [{"call": "weigh"}], "human": [{"click": "#melon"}]}
NOISE = "at: new Date().toISOString(), id: crypto.randomUUID()"
MENU = "<button id=veg>Veg</button><p id=menu>Steak, Risotto</p><p id=order>Nothing</p><p id=toast></p>"
BOOKING = """<p id=day>Monday</p><p id=note></p><button id=friday>Friday</button>
<button id=clear>Clear</button><p id=toast>Ready</p>"""


def weighing(answer):
    return f"""tool('weigh', async () => {{
      const began = Date.now(); dial.textContent = '150 g'; {WAIT}; return {answer} }})"""


def ordering(order):
    return f"""const all = [{{id: 0, name: 'Steak'}}, {{id: 1, name: 'Risotto'}}]; let shown = all, seen;
    veg.onclick = () => {{ shown = all.slice(1); menu.textContent = 'Risotto' }};
    tool('list', () => (seen ??= shown, {{dishes: shown}}), {{annotations: {{readOnlyHint: true}}}});
    tool('order', ({{dish}}) => {{ {order}; toast.textContent = 'Bestellt'; return 'Bestellt' }})"""


def booking(on_choice):
    return f"""let booked; const forget = () => {{ booked = null; note.textContent = '' }};
    friday.onclick = () => {{ day.textContent = 'Friday'; {on_choice} }};
    $('#clear').onclick = () => {{ forget(); toast.textContent = 'Cleared' }};
    tool('book', (args) => {{ day.textContent = args.day; toast.textContent = `Booked ${{args.day}}`;
      note.textContent = booked = crypto.randomUUID(); return {{id: booked}} }});
    tool('cancel', ({{id}}) => id === booked ? (forget(), 'Storniert') : 'Unbekannte Buchung')"""


def kinds(report):
    assert report.complete and not any(each.flaky for each in report.findings), report.verdict
    return [each.kind for each in report.findings]


async def test_a_click_that_changes_an_answer(search):
    report = await search(SCALES, weighing(f"{{weight: dial.textContent, {NOISE}}}"), WEIGH)
    assert kinds(report) == ["wrong-answer"]
    assert [(v.path, v.believed, v.actual) for v in report.findings[0].values] == [
        ("weight", "150 g", "2400 g")
    ]


@pytest.mark.parametrize(
    "answer",
    [
        f"{{weight: '150 g', {NOISE}}}",
        "dial.textContent === '150 g' ? '150 g' : `Die Waage zeigt ${dial.textContent}, bitte nochmal`",
        "{wiegt: '150 g', dauer: dial.textContent === '150 g' ? 0 : Math.ceil((Date.now() - began) / 1e3)}",
    ],
    ids=["its own value", "refuses in German", "a stopwatch"],
)
async def test_a_sound_answer(search, answer):
    assert kinds(await search(SCALES, weighing(answer), WEIGH)) == []


async def test_a_refusal_in_prose_loses_no_update(search):
    script = f"""more.onclick = () => count.textContent = +count.textContent + 10;
    tool('add', async () => {{ const old = count.textContent; {WAIT};
      if (old !== count.textContent) return toast.textContent = '请重试';
      count.textContent = +old + 1; return toast.textContent = '已添加' }})"""
    body = "<p id=count>0</p><button id=more>More</button><p id=toast></p>"
    assert (
        kinds(await search(body, script, {"agent": [{"call": "add"}], "human": [{"click": "#more"}]})) == []
    )


@pytest.mark.parametrize(
    ("order", "dish", "expected"),
    [
        ("$('#order').textContent = shown[dish].name", 0, [("dishes[0]", "Steak", "Risotto")]),
        ("$('#order').textContent = all[dish].name", "${menu.dishes[0].id}", []),
        (
            "if (seen !== shown) return toast.textContent = `Veraltet, dort steht ${shown[dish].name}`;"
            "$('#order').textContent = shown[dish].name",
            0,
            [],
        ),
    ],
    ids=["by position", "by id", "refuses in German"],
)
async def test_an_order_after_a_filter(search, order, dish, expected):
    agent = [{"call": "list", "save": "menu"}, {"call": "order", "args": {"dish": dish}}]
    report = await search(MENU, ordering(order), {"agent": agent, "human": [{"click": "#veg"}]})
    assert kinds(report) == ["stale-commit"] * len(expected)
    values = [value for each in report.findings for value in each.values]
    assert [(v.path, v.believed["name"], v.actual["name"]) for v in values] == expected


@pytest.mark.parametrize(
    ("on_choice", "control", "expected"),
    [("forget()", "#friday", ["wiped-work"]), ("", "#friday", []), ("", "#clear", [])],
    ids=["a choice wipes it", "a choice keeps it", "a control that is meant to clear"],
)
async def test_a_booking_and_then_a_click(search, on_choice, control, expected):
    book = {"call": "book", "args": {"day": "Tuesday"}, "save": "made"}
    lanes = {"agent": [book, {"call": "cancel", "args": {"id": "${made.id}"}}], "human": [{"click": control}]}
    assert kinds(await search(BOOKING, booking(on_choice), lanes)) == expected
