"""A page on which each thing goes wrong that a view has to show."""

from inspector import Inspector

BODY = """<button id=throws>Throws</button><button id=fetches>Fetches</button>
<button id=leaves>Leaves</button>
<p id=door>open</p><div id=pad></div><p id=out></p><p aria-live=polite id=note></p>"""
SCRIPT = """
for (const letter of "abcdefghijklmnopqrst")
  $("#pad").innerHTML += `<button id=key-${letter}>${letter}</button>`;
const draw = () => { throw new Error("No <b>luck</b>") }, life = new AbortController();
$("#throws").onclick = () => { console.log("About to %s", "draw"); draw() };
$("#fetches").onclick = async () => {
  $("#door").textContent = "closed";
  await fetch("missing.json");
  $("#door").textContent = "open";
};
$("#leaves").onclick = () => life.abort();
tool("redraw", () => { setTimeout(draw); console.warn("Careful"); return "drawn" },
  {}, {signal: life.signal});
tool("hire", () => {
  for (const key of $("#pad").children) key.disabled = true;
  $("#out").textContent = "Small print";
  $("#note").textContent = "Locker 12 is yours";
});
tool("slow", () => { setTimeout(() => { $("#out").textContent = "At last" }, 2500) });
"""
# Shorter than the timer of `slow`.
SETTLE = 2


async def play(page: Inspector) -> dict[str, int]:
    """Returns the number of each step."""
    steps = {name: (await page.call(name)).step for name in ("redraw", "hire")}
    steps |= {name: (await page.click(f"#{name}"))[0] for name in ("throws", "fetches", "leaves")}
    steps["slow"] = (await page.call("slow")).step
    assert await page.wait_until_finished(steps["slow"])
    return steps
