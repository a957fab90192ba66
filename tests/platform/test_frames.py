import pytest

from inspector.model.errors import InputError

COUNTER = "<p id=count>0</p>", "tool('greet', () => { count.textContent = 1; return location.host; })"


async def test_namesakes_are_routed_by_frame(site, visit, native, seen, until):
    near, far = site.page(*COUNTER, name="near"), site.page(*COUNTER, host="localhost", name="far")
    frames = f"<iframe></iframe><iframe src={near}?api_key=4f9a2c7e></iframe>"
    frames += f"<iframe allow=tools src={far}></iframe>"
    page = await visit(frames, "tool('greet', () => 'top')", native=native)
    await until(page, lambda: len(page.tools) == 3)
    with pytest.raises(InputError, match=r"Several frames.*api_key=\[redacted\]"):
        await page.call("greet")
    assert (await page.call("greet", frame=page.url)).result == "top"
    for name, url in (("near", near), ("far", far)):
        call = await page.call("greet", frame=name)
        assert call.result in url
        assert [change.segments for change in call.changes] == [("ui", f"frame {name}", "count")]


async def test_a_frame_that_the_page_touched_while_it_was_blank(site, visit, native, seen):
    inner, plain = site.page(*COUNTER, name="inner"), site.page("<p id=text>Hello</p>", name="plain")
    script = f"""for (const src of ["{inner}", "{plain}"])
      document.body.appendChild(Object.assign(document.createElement("iframe"), {{src}}))
        .contentWindow.name;"""
    page = await visit(script=script, native=native)
    call = await page.call("greet")
    assert (call.frame, [change.after for change in call.changes]) == (inner, ["1"])
    assert page.state["ui"] == {"frame inner": {"count": "1"}, "frame plain": {"text": "Hello"}}


async def test_frames_come_move_and_go(site, visit, native, seen, until):
    near = site.page(script="tool('near', () => 1)", name="inner")
    script = f"tool('far', () => {{ location.href = '{near}'; return never(); }}); tool('hang', never)"
    far = site.page(script=script, host="localhost", name="inner")
    script = """tool("add", ({src}) => {
        document.body.append(Object.assign(document.createElement("iframe"), {src, allow: "tools *"}));
      });
      tool("remove", () => $("iframe").remove());"""
    page = await visit(script=script, native=native)
    for src, names in ((near, ["near"]), (far, ["far", "hang"])):
        assert (await page.call("add", {"src": src})).tools_added == names
        assert (await page.call("remove")).outcome == "completed"
        await until(page, lambda: seen.names(page) == ["add", "remove"] and "frames" not in page.state)

    await page.call("add", {"src": far})
    hanging = await page.start_call("hang")
    await page.call("remove")
    assert (await page.wait(hanging)).outcome == "navigated"

    await page.call("add", {"src": far})
    assert (await page.call("far")).outcome == "navigated"
    assert (await page.call("near")).result == 1
    assert seen.names(page) == ["add", "near", "remove"]


async def test_popups_and_new_tabs(site, visit, native, seen, until):
    body = """<button id=done onclick=window.close()>Done</button>
      <form toolname=pay tooldescription=d toolautosubmit></form>"""
    popup = site.page(body, "tool('inside', () => 'popup')", host="localhost")
    link, script = f"<a target=_blank href={popup}>Open</a>", f"tool('open', () => !!open('{popup}'))"
    page = await visit(link, script, native=native, alone=True)
    assert sorted((await page.call("open")).tools_added) == ["inside", "pay"]
    assert (await page.call("inside", frame="tab 2")).result == "popup"
    await page.click("#done")
    await until(page, lambda: seen.names(page) == ["open"])

    await page.click("a")
    assert (await page.call("inside")).result == "popup"
    assert seen.gestures(page)[0][:2] == ("click", "#done")


async def test_frames_go_with_the_page_that_held_them(site, visit, seen, until):
    deep = site.page("<p>deep</p>", "tool('deep', () => 1)", host="localhost", name="deep")
    far = site.page(f"<iframe allow=tools src={deep}></iframe>", host="localhost", name="far")
    near = site.page(script=f"tool('leave', () => {{ top.location = '{site.page()}'; return never(); }})")
    page = await visit(f"<iframe src={near}></iframe><iframe allow=tools src={far}></iframe>")
    for again in (True, False):
        await until(page, lambda: seen.names(page) == ["deep", "leave"] and len(page.state["frames"]) == 3)
        assert sorted(page.state["frames"]) == ["frame deep", "frame far", "frame page"]
        if again:
            await page.reload()
    call = await page.call("leave")
    assert (call.outcome, call.settled, sorted(call.tools_removed)) == ("navigated", True, ["deep", "leave"])
    assert "frames" not in page.state
    assert not [key for key in page.state["ui"] if key.startswith("frame ")]


async def test_unnamed_frames_of_one_file_are_named_by_their_place(site, visit, until):
    late, early = (site.page(f"<p id=text>{text}</p>", name="card") for text in ("first", "second"))
    body = f"<iframe loading=lazy hidden src={late}></iframe><iframe src={early}></iframe>"
    page = await visit(
        body, "tool('load', () => { $('iframe').loading = 'eager'; $('iframe').hidden = false; })"
    )
    assert page.state["ui"] == {"frame card 2": {"text": "second"}}
    await page.call("load")
    await until(page, lambda: page.state["ui"].get("frame card") == {"text": "first"})
