/** What one element adds to the `ui` tree, given its content. */

import { keys } from "../natives";
import type { Plain, PlainObject } from "../protocol";
import { emptyObject } from "../state/capture";
import { isControl } from "./controls";
import { ITEMS, keyOf, TEXT } from "./naming";

export const SKIPPED = new Set([
  "script",
  "style",
  "template",
  "noscript",
  "iframe",
  "defs",
  "title",
  "datalist",
]);
const LISTS = new Set(["ul", "ol"]);
const FLAGS = ["disabled", "pressed", "selected", "expanded", "checked", "current"];

export interface Entry {
  key: string;
  value: Plain;
  /** What shows it, and the entries that its value was made of. */
  element?: Element;
  inner?: Entry[];
}

export function isShown(element: Element): boolean {
  return (
    element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === "contents"
  );
}

export function shownChildren(element: Element): Iterable<Node> {
  if (element instanceof HTMLDetailsElement && !element.open)
    return element.querySelectorAll(":scope > summary");
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : (element.shadowRoot ?? element).childNodes;
}

/** The text of an element that is only a stretch of its parent's line, such as a bold word. */
export function inlineText(element: Element, depth = 0): string | undefined {
  if (element.localName === "br") return " ";
  if (depth > 8 || element.shadowRoot || keyOf(element) !== null || isControl(element)) return undefined;
  if (getComputedStyle(element).display !== "inline" || !isShown(element)) return undefined;
  let text = "";
  for (const node of element.childNodes) {
    const part =
      node instanceof Text
        ? node.data
        : node instanceof Element && !SKIPPED.has(node.localName)
          ? inlineText(node, depth + 1)
          : "";
    if (part === undefined) return undefined;
    text += part;
  }
  return text;
}

export function named(element: Element, key: string, inner: Entry[]): Entry[] {
  const members = group(inner);
  const [only, second] = keys(members);
  let value: Plain | undefined = members;
  if (only === undefined) value = emptyValue(element, key);
  else if (second === undefined && standsAlone(only, key)) value = members[only];
  if (value === undefined) return [];
  const flags = FLAGS.filter((flag) => hasFlag(element, flag)).join(", ");
  if (flags && typeof value === "string") value = `${value} (${flags})`.trimStart();
  else if (flags) value = Object.assign(emptyObject(), members, { state: flags });
  return [{ key, value, element, inner }];
}

/** An only member with such a key takes the place of its parent's value. */
function standsAlone(member: string, parent: string): boolean {
  return member === TEXT || member === ITEMS || member === parent;
}

/** Undoes `group` and `named`: finds the element behind a path in the tree. */
export function elementBehind(entries: Entry[], path: (string | number)[]): Element | undefined {
  const [key, ...rest] = path;
  const alike = entries.filter((entry) => entry.key === key);
  const entry = alike[alike.length > 1 || key === ITEMS ? Number(rest.shift()) : 0];
  if (!entry) return undefined;
  const inner = entry.inner ?? [];
  const only = inner[0]?.key;
  if (only !== undefined && standsAlone(only, entry.key) && inner.every((each) => each.key === only)) {
    // The named element outlives the boxes inside it.
    if (rest.length === 0 && only === TEXT) return entry.element;
    rest.unshift(only);
  }
  return rest.length === 0 ? entry.element : elementBehind(inner, rest);
}

/** An empty list or named spot keeps its key, so that filling it is one plain change. */
function emptyValue(element: Element, key: string): Plain | undefined {
  if (LISTS.has(element.localName) || element.localName === "tbody") return [];
  if (element.localName === "td") return "";
  if (element.matches("input, progress, meter")) return (element as HTMLInputElement).value;
  const label = element.getAttribute("aria-label");
  if (label && element.matches("button, a")) return label === key ? "" : label;
  return key === element.getAttribute("id") && !element.firstElementChild && element instanceof HTMLElement
    ? ""
    : undefined;
}

function hasFlag(element: Element, flag: string): boolean {
  const value = element.getAttribute(`aria-${flag}`);
  return (value !== null && value !== "false") || (flag === "disabled" && element.hasAttribute(flag));
}

/** Entries that share a key become an array under it. Rows always do. */
export function group(entries: Entry[]): PlainObject {
  const values = new Map<string, Plain[]>();
  let lastKey: string | undefined;
  let list: Plain[] = [];
  for (const { key, value } of entries) {
    if (key !== lastKey) {
      list = values.get(key) ?? [];
      values.set(key, list);
      lastKey = key;
    }
    list.push(value);
  }
  const members = emptyObject();
  for (const [key, all] of values) members[key] = all.length > 1 || key === ITEMS ? all : (all[0] as Plain);
  return members;
}
