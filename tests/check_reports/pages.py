"""Tiny faulty pages, each with its repair."""

PRELUDE = """<!doctype html><p>Cart: <b id=count>0</b></p><script>
const tool = (name, execute, more) => document.modelContext.registerTool({name, description: name, execute, ...more});
"""  # noqa: E501
MARKUP = "<img src=x>[a](b)"
SHOP = f"""{PRELUDE}tool("list", () => [{{id: "lamp"}}, {{id: "desk"}}], {{annotations: {{readOnlyHint: true}}}});
tool("add", ({{id}}) => {{
  if (["lamp", "desk"].includes(id)) count.textContent++;
  return "Added {MARKUP}";
}}, {{inputSchema: {{type: "object", properties: {{id: {{type: "string"}}}}, required: ["id"]}}}});
tool("total", () => window.cart.length);
tool("pay", () => ({{ok: false, error: "Log in {MARKUP}\\x1b[2J"}}));
</script>"""  # noqa: E501
CRASHING = f'{PRELUDE}tool("total", () => window.cart.length);</script>'


def repair(page):
    page.write_text(page.read_text().replace("window.cart.length", "0"))
