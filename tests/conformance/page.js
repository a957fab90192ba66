import { exposeApp } from "@webmcp-inspector/sdk";
import { CREDENTIAL } from "../../bridge_js/sdk/src/secrets";

/** Draws a checkbox for a boolean, a multiple select for a list, and otherwise text. */
function draw(shown) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  if (typeof shown === "boolean") return element("input", { type: "checkbox", checked: shown });
  if (!Array.isArray(shown)) return element("span", { textContent: shown });
  const select = element("select", { multiple: true });
  select.append(new Option("unchosen"), ...shown.map((value) => new Option(value, value, true, true)));
  return select;
}

/** Replaces the app, so that no case meets the secrets of an earlier one. */
function load({ state, shown, path = "value", format }) {
  document.querySelector("#root").replaceChildren(...(shown === undefined ? [] : [draw(shown)]));
  const ui = { bindings: () => [{ selector: "#root > *", path, format }] };
  exposeApp({ name: "Cases", mode: "developer", actions: {}, getState: () => state, ui });
}

const tools = new Map();
Object.defineProperty(document, "modelContext", {
  value: { registerTool: (tool) => void tools.set(tool.name, tool) },
});

window.credentialPattern = CREDENTIAL.source;
window.callTool = (json) => {
  const { tool, args, ...setup } = JSON.parse(json);
  load(setup);
  return tools.get(tool).execute(args);
};
