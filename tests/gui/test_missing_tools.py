async def test_the_tools_panel_names_the_step_that_removed_the_tools(gui, write_page):
    script = """const life = new AbortController();
      tool('get_time', () => 'noon', {}, {signal: life.signal});
      $('button').onclick = () => life.abort();"""
    await gui.context.open(str(write_page("<button>About</button>", script)))
    [step] = await gui.inspector.click("button")
    await gui.until(lambda: f"get_time was removed by step {step} (click About)." in gui.all_text())
