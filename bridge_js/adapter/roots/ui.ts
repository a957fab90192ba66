/** Tells the `ui` tree which elements to read again. */

import { current, PAGE } from "../causes";
import { intercept, listen } from "../natives";
import { addSource, stateChanged } from "../state/reporting";
import { noteIfLive, takeAnnouncements } from "../ui/announcements";
import { headingRow } from "../ui/naming";
import { Staleness, UiTree } from "../ui/tree";

// A class, a checked box or a new rule can show or hide anything, anywhere. After one of them a small page
// is read whole; a large one only around the element, until a verdict asks for more.
const SMALL_PAGE = 3000;
const NEARBY_SIBLINGS = 20;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributeOldValue: true };
// The parts of an inline style that can show or hide something.
const SHOWING_STYLES = /(display|visibility|float|position|--[\w-]+)\s*:[^;]*/g;
const RESTYLING_EVENTS = ["toggle", "transitionend", "animationend", "load", "slotchange"];

/** The document and its open shadow roots. */
export const roots = new Set<Document | ShadowRoot>();
/** Rises whenever the screen may have changed. */
export let screenVersion = 0;
/** Rises when elements come or go or a `data-state` attribute changes, but not for text or style. */
export let structureVersion = 0;

/** Rises with every change to the document, also one that only moves something. */
export let mutations = 0;

const mutationListeners: ((records: MutationRecord[]) => void)[] = [];
let restyled = false;
const tree = new UiTree(observe);
const observer = new MutationObserver((records) => {
  absorb(records);
  stateChanged();
});

export function watch(): void {
  observe(document);
  listen(window, "resize", rereadUi);
  intercept(Element.prototype, "attachShadow", (attach, args, host) => {
    restyle(host);
    return attach(...args);
  });
  for (const method of ["insertRule", "deleteRule", "replaceSync"]) {
    intercept(CSSStyleSheet.prototype, method, (edit, args) => {
      restyled = true;
      return edit(...args);
    });
  }
  addSource({ root: "ui", read, takeAnnouncements });
}

export function onMutations(listener: (records: MutationRecord[]) => void): void {
  mutationListeners.push(listener);
}

/** The path is one below `ui`. */
export function elementShowing(path: (string | number)[]): Element | undefined {
  return tree.elementAt(path);
}

export function rereadUi(): void {
  tree.invalidateAll();
  screenVersion++;
}

function read(thorough: boolean) {
  if (document.readyState === "loading") return undefined;
  absorb(observer.takeRecords());
  if (thorough) {
    if (tree.pollControls()) {
      restyled = true;
      screenVersion++;
    }
    if (restyled && (current.kind === "load" || (tree.size < SMALL_PAGE && current !== PAGE))) rereadUi();
    restyled = false;
    for (const root of roots) if (!root.isConnected) roots.delete(root);
  }
  return tree.read();
}

function observe(root: Document | ShadowRoot): void {
  if (roots.has(root)) return;
  roots.add(root);
  structureVersion++;
  observer.observe(root, OBSERVED);
  for (const type of RESTYLING_EVENTS) {
    listen(root, type, ({ target }) => {
      if (target instanceof Element) restyle(target);
      stateChanged();
    });
  }
}

function absorb(records: MutationRecord[]): void {
  if (records.length === 0) return;
  mutations++;
  for (const listener of mutationListeners) listener(records);
  const edited = new Set<Node>();
  for (const record of records) {
    const { type, target, attributeName } = record;
    if (type === "attributes") {
      if (attributeName?.startsWith("data-state")) structureVersion++;
      if (onlyMoves(record)) continue;
      restyle(target as Element);
      noteIfLive(target as Element);
      continue;
    }
    for (const node of [...record.addedNodes, ...record.removedNodes]) {
      if (node instanceof Element) {
        structureVersion++;
        restyled ||= node.matches("style, link");
        tree.forget(node);
        if (node.hasAttribute("role") || node.hasAttribute("aria-live")) noteIfLive(node);
      }
    }
    edited.add(target instanceof Text ? (target.parentNode ?? target) : target);
  }
  for (const node of edited) {
    screenVersion++;
    tree.invalidate(node, Staleness.Content);
    if (!(node instanceof Element)) continue;
    restyled ||= node instanceof HTMLStyleElement;
    noteIfLive(node);
    suspectNeighbours(node);
    renameDependents(node);
  }
}

/** As an animation does on every frame, which must not cost a reading of all that it moves. */
function onlyMoves({ attributeName, oldValue, target }: MutationRecord): boolean {
  const showing = (style: string | null) => String(style?.match(SHOWING_STYLES) ?? "");
  return (
    attributeName === "style" && showing(oldValue) === showing((target as Element).getAttribute("style"))
  );
}

/** Whether an element is a row depends on those beside it. */
function suspectNeighbours(element: Element): void {
  for (const sibling of [element.previousElementSibling, element.nextElementSibling]) {
    if (sibling) tree.suspect(sibling);
  }
}

/** A column's heading names its cells, and a label its control. */
function renameDependents(element: Element): void {
  const naming = element.closest("th, thead, label, tr, table");
  if (naming instanceof HTMLLabelElement && naming.control) tree.invalidate(naming.control, Staleness.Deep);
  const table = naming?.closest("table");
  if (table && (element === table || element === table.tHead || headingRow(table)?.contains(element))) {
    tree.invalidate(table, Staleness.Deep);
  }
}

function restyle(element: Element): void {
  restyled = true;
  screenVersion++;
  if (element === document.documentElement) tree.invalidateAll();
  tree.invalidate(element, Staleness.Deep);
  suspectNeighbours(element);
  if (element.parentElement) tree.suspect(element.parentElement);
  let sibling = element.nextElementSibling;
  for (let count = 0; sibling && count < NEARBY_SIBLINGS; count++, sibling = sibling.nextElementSibling) {
    tree.suspect(sibling);
  }
}
