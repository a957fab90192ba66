CART = """
var model = {total: 4900, name: 'Lamp', other: 49}, frozen = false;
var set = (cents) => {
  model.total = cents;
  if (!frozen) total.textContent = `$${(cents / 100).toFixed(2)}`;
};
"""
BOUND = "<p id=total data-state=app.total data-state-format=cents>$49.00</p><p data-state=open>Menu</p>"


def marked(inspector):
    return [step.number for step in inspector.recording.steps(1) if step.mismatch]


async def test_a_mismatch_marks_the_step_where_it_began(open_scripted):
    inspector, run = await open_scripted(BOUND, CART, state="model")
    await inspector.bind("p", "app.total")
    assert [(row.binding.format, row.verdict) for row in await inspector.parity()] == [("cents", "match")] * 2
    await inspector.bind("p", None)
    await run("set(9800)")
    assert [(row.binding.selector, row.verdict) for row in await inspector.parity()] == [("#total", "match")]
    assert marked(inspector) == []
    stale = await run("frozen = true; set(100)")
    await run("set(200)")
    assert [(row.verdict, row.rendered, row.value) for row in await inspector.parity()] == [
        ("mismatch", "$98.00", 200)
    ]
    await run("frozen = false; set(300)")
    assert [row.verdict for row in await inspector.parity()] == ["match"]
    assert marked(inspector) == [stale.step]


async def test_the_setting_picking_and_binding(open_page):
    inspector = await open_page(
        "<p id=total style='position: fixed; inset: 0; margin: 0'>$49.00</p><h1>Vase</h1>",
        CART,
        state="model",
        parity={"h1": "app.name", "#gone": "app.name"},
    )
    assert [row.verdict for row in await inspector.parity()] == ["mismatch", "absent"]
    picked = await inspector.pick(5, 5)
    assert (picked.selector, picked.rendered) == ("#total", "$49.00")
    assert [(each.path, each.format) for each in picked.suggestions] == [
        ("app.total", "cents"),
        ("app.other", None),
    ]
    await inspector.bind("#total", "app.total", "cents")
    await inspector.bind("h1", None)
    await inspector.reload()
    assert [(row.binding.selector, row.verdict) for row in await inspector.parity()] == [
        ("#gone", "absent"),
        ("#total", "match"),
    ]


async def test_a_page_that_never_rests_is_quiet_until_its_screen_freezes(open_scripted, until):
    inspector, run = await open_scripted(
        "<p id=n data-state=redux.n>0</p>",
        """var count = 0, frozen = false, link = __REDUX_DEVTOOLS_EXTENSION__.connect();
        link.init({n: 0});
        setInterval(() => link.send('tick', {n: ++count}), 10);
        setInterval(() => frozen || (n.textContent = count), 70);""",
        state="0",
    )
    await until(inspector, lambda: inspector.read("redux.n") > 30)
    for _ in range(10):
        await run("await new Promise((resolve) => setTimeout(resolve, 25))")
    assert marked(inspector) == []
    await run("frozen = true")
    assert len(await until(inspector, lambda: marked(inspector))) == 1


async def test_a_frames_bindings_name_its_own_state(open_page, write_page):
    write_page(
        "<p data-state=redux.n>1</p>", "__REDUX_DEVTOOLS_EXTENSION__.connect().init({n: 2})", name="in.html"
    )
    inspector = await open_page("<iframe name=side src=in.html></iframe>")
    assert [(row.binding.path, row.verdict) for row in await inspector.parity()] == [
        ('frames["frame side"].redux.n', "mismatch")
    ]
