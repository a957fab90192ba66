/** Reads what bound elements show. The inspector compares that with the state. */

import { report } from "./causes";
import { exceeds } from "./limits";
import { keys, stringify } from "./natives";
import { type BindingReport, config, type Plain } from "./protocol";
import { attachedApp } from "./roots/app";
import { elementShowing, screenVersion, structureVersion } from "./roots/ui";
import { afterRead, readUnannounced } from "./state/reporting";
import { controlValue, isControl } from "./ui/controls";
import { isShown, shownChildren } from "./ui/entries";
import { readableId, tidy } from "./ui/naming";
import { cssSelector, elementAt, findAll } from "./ui/selectors";

const MOST_BINDINGS = 1000;
// Component libraries use `data-state` too, for words such as "open". Ours starts with a root.
const ATTRIBUTE_BINDINGS = [
  ...keys(config.roots).filter((root) => !/screen|style/.test(config.roots[root] ?? "")),
  "server",
  "$",
]
  .flatMap((root) => [`[data-state^="${root}."]`, `[data-state^="${root}["]`])
  .concat('[data-state="url"]', '[data-state="app"]')
  .join();

let userBindings: BindingReport[] = [];
let attributed = { version: -1, found: [] as { binding: BindingReport; element: Element }[] };
let lastInputs = "";
let lastReport = "[]";
let highlights: Animation[] = [];

export function watchBindings(): void {
  afterRead(reportRendered);
}

export function setBindings(bindings: BindingReport[]): void {
  userBindings = bindings;
}

export function pick(x: number, y: number): { selector: string; rendered: Plain } | null {
  const element = elementAt(x, y);
  return element && { selector: cssSelector(element), rendered: rendered(element) };
}

/** As `pick`, by paths below `ui`. An element that a binding would not find again is left out. */
export function pickTexts(paths: (string | number)[][]): ReturnType<typeof pick>[] {
  return paths.map((path) => {
    const element = elementShowing(path);
    if (!element || element === document.body) return null;
    const selector = cssSelector(element);
    return findAll(selector).find(isShown) === element ? { selector, rendered: rendered(element) } : null;
  });
}

/** An animation changes how an element looks and leaves the document as it is. */
export function highlight(selectors: string[]): void {
  for (const animation of highlights) animation.cancel();
  const look = { outline: "3px solid #e5484d", outlineOffset: "3px" };
  highlights = selectors
    .flatMap(findAll)
    .map((element) => element.animate([look, look], { fill: "forwards" }));
}

function reportRendered(thorough: boolean): void {
  const selected = [...userBindings, ...sdkBindings()];
  const inputs = screenVersion + stringify(selected);
  if (inputs === lastInputs) return;
  lastInputs = inputs;
  if (attributed.version !== structureVersion)
    attributed = { version: structureVersion, found: findAttributed() };
  const bindings = [
    ...limited(selected).map((binding) => shown(binding, findAll(binding.selector).find(isShown))),
    ...attributed.found.map(({ binding, element }) => shown(binding, element)),
  ];
  const text = stringify(bindings);
  if (text === lastReport) return;
  lastReport = text;
  // Or a fresh screen would be compared with a mutable object as it was at the last poll.
  if (!thorough) readUnannounced();
  report({ type: "rendered", bindings });
}

function limited<T>(bindings: T[]): T[] {
  return exceeds(bindings.length, MOST_BINDINGS, "parity bindings")
    ? bindings.slice(0, MOST_BINDINGS)
    : bindings;
}

function sdkBindings(): BindingReport[] {
  try {
    return (attachedApp?.bindings?.() ?? []).map(({ selector, path, format }) => ({
      selector,
      path: `app${path.startsWith("[") ? "" : "."}${path}`,
      format,
      origin: "sdk",
    }));
  } catch {
    return [];
  }
}

function findAttributed() {
  const elements = findAll("[data-state]").filter((element) => element.matches(ATTRIBUTE_BINDINGS));
  const pathOf = (element: Element) => element.getAttribute("data-state") ?? "";
  const byPath = Map.groupBy(elements, pathOf);
  return limited(elements).map((element) => {
    const path = pathOf(element);
    const id = readableId(element);
    // Searching the page for each of many elements would cost their product.
    const selector =
      byPath.get(path)?.length !== 1
        ? cssSelector(element)
        : id
          ? `#${CSS.escape(id)}`
          : `[data-state=${stringify(path)}]`;
    const format = element.getAttribute("data-state-format") ?? undefined;
    const binding: BindingReport = { selector, path, format, origin: "attribute" };
    return { binding, element };
  });
}

function shown(binding: BindingReport, element: Element | undefined) {
  return { binding, rendered: element && isShown(element) ? rendered(element) : undefined };
}

function rendered(element: Element): Plain {
  return isControl(element) ? controlValue(element) : tidy(visibleText(element));
}

/** Unlike innerText, this needs no layout and is not changed by `text-transform`. */
function visibleText(node: Node): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element)) return "";
  if (node.localName === "br") return " ";
  return isShown(node) ? [...shownChildren(node)].map(visibleText).join("") : "";
}
