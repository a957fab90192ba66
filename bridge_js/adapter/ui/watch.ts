/** Tells the `ui` tree which elements to read again. */

import { current, PAGE } from "../causes";
import { intercept, listen } from "../natives";
import { addSource, stateChanged } from "../state";
import { Staleness, UiTree } from "./tree";

// A class, a checked box or a new rule can show or hide anything, anywhere. After one of them a small page
// is read whole; a large one only around the element, until a verdict asks for more.
const SMALL_PAGE = 3000;
const NEARBY_SIBLINGS = 20;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true };
const RESTYLING_EVENTS = ["toggle", "transitionend", "animationend", "load"];

/** The document and its open shadow roots. */
export const roots = new Set<Document | ShadowRoot>();
/** Rises whenever the screen may have changed. */
export let screenVersion = 0;
/** Rises when elements come or go or a `data-state` attribute changes, but not for text or style. */
export let structureVersion = 0;

let restyled = false;
const tree = new UiTree(observe);
const observer = new MutationObserver((records) => {
  absorb(records);
  stateChanged();
});

export function watchUi(): void {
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
  addSource({ root: "ui", read });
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
  if (records.length > 0) screenVersion++;
  for (const record of records) {
    const { type, target } = record;
    if (type === "attributes") {
      if (record.attributeName?.startsWith("data-state")) structureVersion++;
      restyle(target as Element);
      continue;
    }
    if (type === "childList") {
      for (const node of [...record.addedNodes, ...record.removedNodes]) {
        if (node instanceof Element) structureVersion++;
        tree.forget(node);
      }
    }
    tree.invalidate(target, Staleness.Content);
    restyled ||= target === document.head || target instanceof HTMLStyleElement;
  }
}

function restyle(element: Element): void {
  restyled = true;
  screenVersion++;
  if (element === document.documentElement) tree.invalidateAll();
  tree.invalidate(element, Staleness.Deep);
  let sibling = element.nextElementSibling;
  for (let count = 0; sibling && count < NEARBY_SIBLINGS; count++, sibling = sibling.nextElementSibling) {
    tree.suspect(sibling);
  }
}
