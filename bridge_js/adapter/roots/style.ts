/**
 * The `style` root: the classes, inline styles and CSS variables of the elements in which a step changed them.
 * Holding every element's would cost more than the rest of the state, so an element enters with its first change.
 */

import { type Cause, current, here, isActor } from "../causes";
import { exceeds } from "../limits";
import type { Edit, PlainObject } from "../protocol";
import { emptyObject } from "../state/capture";
import { equal } from "../state/diff";
import { addSource } from "../state/reporting";
import { tidy } from "../ui/naming";
import { cssSelector } from "../ui/selectors";
import { onMutations } from "./ui";

// Naming an element searches the page, so one reading names only so many.
const MOST_AT_ONCE = 100;
const MOST_ELEMENTS = 5000;
const LONGEST_VALUE = 500;

type Attributes = { class?: string | null; style?: string | null };

const empty = emptyObject();
const scratch = document.createElement("div").style as CSSStyleDeclaration | undefined;
const names = new WeakMap<Element, string>();
const addedBy = new WeakMap<Node, Cause>();
const before = new Map<Element, Attributes>();
let named = 0;

export function watch(): void {
  onMutations(absorb);
  addSource({ root: "style", read: () => empty, takeEdits });
}

function absorb(records: MutationRecord[]): void {
  if (!isActor(here().cause)) return;
  for (const { attributeName: name, target, oldValue, addedNodes } of records) {
    for (const node of addedNodes) addedBy.set(node, current);
    if (name !== "class" && name !== "style") continue;
    before.set(target as Element, { [name]: oldValue, ...before.get(target as Element) });
  }
}

function takeEdits(): Edit[] {
  const edits: Edit[] = [];
  for (const [element, old] of before) {
    if (!element.isConnected || isNew(element)) continue;
    const now = { class: element.getAttribute("class"), style: element.getAttribute("style") };
    const [was, is] = [styleOf({ ...now, ...old }), styleOf(now)];
    if (equal(was, is)) continue;
    if (edits.length === MOST_AT_ONCE) break;
    if (!names.has(element) && exceeds(++named, MOST_ELEMENTS, "restyled elements")) break;
    if (!names.has(element))
      names.set(element, element === document.documentElement ? ":root" : cssSelector(element));
    edits.push(["replace", ["style", names.get(element) ?? ""], was, is]);
  }
  before.clear();
  return edits;
}

/** How a new element looks is part of its being added. */
function isNew(element: Element): boolean {
  for (let node: Node | null = element; node; node = node.parentNode)
    if (addedBy.get(node) === current) return true;
  return false;
}

function styleOf(attributes: Attributes): PlainObject {
  const style = emptyObject();
  const classes = tidy(attributes.class ?? "");
  if (classes) style.class = classes;
  if (!scratch || !attributes.style) return style;
  scratch.cssText = attributes.style;
  // The browser's own spelling keeps a shorthand such as `background` in one piece.
  for (const [, name = "", value = ""] of scratch.cssText.matchAll(/([\w-]+): ((?:"[^"]*"|[^;])*);/g)) {
    style[name] = value.length > LONGEST_VALUE ? "[a long value]" : value;
  }
  return style;
}
