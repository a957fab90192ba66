"""The rules accuse no step of what was not seen, and count each write that was."""

from inspector.probe.live_audit import ProbeOptions, audit_page

SCRIPT = """
window.model = {items: [], total: 0};
const later = (ms, work) => void setTimeout(work, ms);
const toast = (ms) => { $('#toast').textContent = 'Done'; later(ms, () => $('#toast').textContent = ''); };
const render = () => { $('#total').textContent = model.total; };
const reader = (name, work) =>
  tool(name, () => (work(), {ok: true}), {annotations: {readOnlyHint: true}});
const writer = (name, work) => tool(name, async () => (await work(), {ok: true}));
"""
BODY = "<p id=toast></p><b id=total>0</b>"
WATCHED = {"state": "model", "settle": 0.1, "parity": {"#total": "app.total"}}


def accused(report):
    return {(each.rule, each.tool) for each in report.findings if each.step}


async def test_no_verdict_on_what_is_yet_to_come(open_page):
    script = """
      writer('add_item', () => later(40000, () => model.items.push(1)));
      writer('raise_total', () => { model.total++; later(40000, render); });
      tool('add_rows', () => { model.items.push(2); later(40000, () => model.items.pop()); throw 'No.'; });
      $('#toast').onclick = () => { model.total++; later(40000, render); };"""
    page = await open_page("<p id=toast>More</p><b id=total>0</b>", SCRIPT + script, **WATCHED)
    for name in ("add_item", "raise_total", "add_rows"):
        assert (await page.call(name)).pending
        await page.parity()
        # Work that ends with its page has not been seen to finish.
        await page.reload()
    await page.click("#toast")
    assert [row.verdict for row in await page.parity()] == ["mismatch"]
    assert accused(await audit_page(page)) <= {("tool-throws", "add_rows")}


async def test_a_verdict_comes_once_the_work_has_finished(open_page):
    script = """
      writer('add_item', () => later(400, () => model.items.push(1)));
      writer('add_entry', () => later(400, () => {}));
      writer('raise_total', () => { model.total++; later(400, render); });
      writer('double_total', () => { model.total *= 2; toast(400); });
      tool('add_rows', () => { model.items.push(2); later(400, () => model.items.pop()); throw 'No.'; });
      tool('add_lines', () => { model.items.push(3); toast(400); throw 'No.'; });
      reader('get_rows', () => later(400, () => { model.rows = 1; }));
      reader('get_look', () => { $('#total').className = 'bold'; });
      writer('add_outline', () => { $('#total').style.outline = '1px solid'; });"""
    page = await open_page(BODY, SCRIPT + script, **WATCHED)
    for tool in page.tools:
        assert await page.wait_until_finished((await page.call(tool)).step)
        await page.parity()
    assert {each for each in accused(await audit_page(page)) if each[0] != "tool-throws"} == {
        ("false-success", "add_entry"),
        ("stale-ui", "double_total"),
        ("changed-despite-error", "add_lines"),
        ("false-read-only", "get_rows"),
    }


async def test_a_toast_that_came_and_went_is_an_effect(open_page):
    page = await open_page(BODY, SCRIPT + "writer('add_notice', () => toast(1000));", state="model")
    assert (await page.call("add_notice")).changes == []
    assert accused(await audit_page(page)) == set()


async def test_the_probe_waits_where_a_verdict_hangs_on_it(run_audit, write_page):
    script = """
      reader('get_late', () => later(500, () => fetch('/orders/1', {method: 'PUT'})));
      reader('get_toast', () => toast(500));
      reader('get_beacon', () => navigator.sendBeacon('/orders/2', 'x'));
      reader('get_form', () => {
        const form = Object.assign(document.createElement('form'), {method: 'post', action: '/orders'});
        document.body.appendChild(form).submit();
      });
      writer('raise_total', () => { model.total++; toast(500); });"""
    report = await run_audit(write_page(BODY, SCRIPT + script), ProbeOptions(allow_writes=True), **WATCHED)
    assert accused(report) == {
        ("false-read-only", "get_late"),
        ("false-read-only", "get_beacon"),
        ("false-read-only", "get_form"),
        ("stale-ui", "raise_total"),
    }
