/** The part that an element plays in the `ui` tree, and the key that it goes by. */

import { type Control, isControl, isToggle } from "./controls";

export const TEXT = "text";
export const ITEMS = "items";

const LONGEST_KEY = 60;
// Made by a framework (`:r1:`, `_r_1_`, `mui-12`) or from a hash, and so different on the next load.
const GENERATED_ID =
  /[:«]|^_r_|\d{5}|(?=[a-f]*\d)[0-9a-f]{8}|^(mui|radix|headlessui|react-aria|ember|tab-key)/i;
const ROW_CLASS = /(^|[-_ ])(item|card|entry|message|todo)( |$)|[-_](row|line)( |$)/;
const ROW_ATTRIBUTE = /^data-(id|key|row-key|(.+-)?index)$/;
const LAYOUT_ID = /[-_](panel|wrapper|container|layout|stack)$/i;
const LIST_NAME = /(^|[-_ ])(list|rows|items|results)( |$)/;
const NUMBERED_ID = /^(.+[-_])\d+$/;
const MOST_NAMED_SIBLINGS = 200;

const KEYS_BY_TAG = new Map(
  Object.entries({
    ...{ main: "main", nav: "nav", header: "header", footer: "footer", aside: "aside", form: "form" },
    ...{ dialog: "dialog", table: "table", thead: "head", tfoot: "foot", ul: "list", ol: "list" },
    ...{ button: "button", summary: "button", input: "button", output: "output", progress: "progress" },
    ...{ h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading" },
  }),
);
const NAMING_ROLES = new Set(
  "main navigation dialog alertdialog alert status list listbox table grid tree menu tablist toolbar button heading textbox".split(
    " ",
  ),
);
const ROW_TAGS = new Set(["li", "tr"]);
const ROW_ROLES = new Set(["listitem", "row", "option", "tab", "treeitem", "menuitem"]);

// A list that shrinks to one row is still a list.
const knownRows = new WeakSet<Element>();

export function tidy(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function readableId(element: Element): string | null {
  const id = element.getAttribute("id");
  return id && !GENERATED_ID.test(id) ? id : null;
}

/** Null for an element that only holds others: its content is listed in its place. */
export function keyOf(element: Element): string | null {
  const label = element.getAttribute("aria-label");
  const role = element.getAttribute("role") ?? "";
  const key =
    (onlyLaysOut(element) ? null : readableId(element)) ??
    element.getAttribute("data-testid") ??
    // A label with a number in it ("Cart, 2 items") would rename its key on every change.
    (label && !/\d/.test(label) ? tidy(label) : null) ??
    columnOf(element) ??
    (NAMING_ROLES.has(role) ? role : KEYS_BY_TAG.get(element.localName)) ??
    (element.localName === "a" && !standsInText(element) ? "link" : null);
  return key?.slice(0, LONGEST_KEY) ?? null;
}

/** Boxes within boxes would make every path long, and what is in them has names of its own. */
function onlyLaysOut(element: Element): boolean {
  return (
    LAYOUT_ID.test(element.getAttribute("id") ?? "") && element.querySelector(":scope > div[id]") !== null
  );
}

export function controlKey(control: Control): string {
  const name =
    control.name && isToggle(control) && control.hasAttribute("value")
      ? `${control.name} ${control.value}`
      : control.name;
  return (readableId(control) || name || controlLabel(control) || control.localName).slice(0, LONGEST_KEY);
}

export function controlLabel(control: Control): string {
  const parts = [...(control.labels?.[0]?.childNodes ?? [])].filter((part) => !part.contains(control));
  const label = parts.map((part) => part.textContent).join(" ");
  return tidy(control.getAttribute("aria-label") || label || control.getAttribute("placeholder") || "");
}

/** One of a list of like things. Rows form an array, so that a new one is one change and order counts. */
export function isRow(element: Element): boolean {
  if (knownRows.has(element)) return true;
  const row =
    ROW_TAGS.has(element.localName) ||
    (element.localName === "article" && !namedApart(element)) ||
    ROW_ROLES.has(element.getAttribute("role") ?? "") ||
    (element.childElementCount > 1 && !namedApart(element) && saysRow(element)) ||
    alike(element, element.previousElementSibling) ||
    alike(element, element.nextElementSibling);
  if (row) knownRows.add(element);
  return row;
}

function saysRow(element: Element): boolean {
  const parent = element.parentElement;
  return (
    ROW_CLASS.test(element.getAttribute("class") ?? "") ||
    element.getAttributeNames().some((name) => ROW_ATTRIBUTE.test(name)) ||
    (!KEYS_BY_TAG.has(element.localName) &&
      LIST_NAME.test(`${parent?.getAttribute("id")} ${parent?.getAttribute("class")}`))
  );
}

function namedApart(element: Element): boolean {
  return /^\D+$/.test(readableId(element) ?? "");
}

function alike(element: Element, sibling: Element | null): boolean {
  if (sibling?.localName !== element.localName || namedApart(element) || namedApart(sibling)) return false;
  if (element.localName === "td") return false;
  if (element.childElementCount < 2) {
    const series = seriesOf(element);
    if (series && series === seriesOf(sibling) && !isControl(element)) return true;
    return element.hasAttribute("id") && element.parentElement?.children[MOST_NAMED_SIBLINGS] !== undefined;
  }
  return (
    !element.hasAttribute("aria-label") &&
    element.classList[0] === sibling.classList[0] &&
    element.firstElementChild?.localName === sibling.firstElementChild?.localName &&
    element.lastElementChild?.localName === sibling.lastElementChild?.localName &&
    // Fields that sit in like wrappers are a form, not a list.
    !element.querySelector(
      ":scope > label ~ :is(input, select, textarea), :scope > :is(span, b) ~ [id]:not(button)",
    )
  );
}

function seriesOf(element: Element): string | undefined {
  return NUMBERED_ID.exec(element.getAttribute("id") ?? "")?.[1];
}

/** The row of a table that names its columns. */
export function headingRow(table: HTMLTableElement): HTMLTableRowElement | undefined {
  const row = table.tHead?.lastElementChild ?? table.querySelector("tr");
  return row instanceof HTMLTableRowElement && !row.querySelector(":scope > td:not(:empty)")
    ? row
    : undefined;
}

function columnOf(cell: Element): string | null {
  if (!(cell instanceof HTMLTableCellElement)) return null;
  const row = cell.parentElement;
  const table = cell.closest("table");
  const headings = table && headingRow(table);
  if (!headings || headings === row || headings.childElementCount !== row?.childElementCount) return null;
  // Without the arrow that shows the order, which would rename the column on each sort.
  return tidy(headings.cells[cell.cellIndex]?.textContent?.replace(/[^\p{L}\p{N}\s]/gu, " ") ?? "") || null;
}

function standsInText(element: Element): boolean {
  return [element.previousSibling, element.nextSibling].some(
    (node) => node instanceof Text && node.data.trim(),
  );
}
