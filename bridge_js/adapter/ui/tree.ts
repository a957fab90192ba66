/**
 * The `ui` root: what the screen shows, as a tree of readable keys. Each element's reading is kept, so a
 * change costs a new reading of that element alone.
 */

import type { PlainObject } from "../protocol";
import { emptyObject } from "../state/capture";
import { type Control, controlStamp, controlValue, isControl } from "./controls";
import {
  type Entry,
  elementBehind,
  group,
  inlineText,
  isShown,
  named,
  SKIPPED,
  shownChildren,
} from "./entries";
import { controlKey, ITEMS, isRow, keyOf, TEXT, tidy } from "./naming";

const DEEPEST_ELEMENT = 400;
const DEEPEST_KEY = 40;

export enum Staleness {
  Fresh,
  /** Only some of its children. */
  Below,
  /** Its own text, or which children it has. */
  Content,
  /** Anything within it may have been shown or hidden. */
  Deep,
}

class Reading {
  staleness = Staleness.Deep;
  staleChildren: Reading[] = [];
  /** What its children and text come to, and what it hands to its parent in turn. */
  inner: Entry[] = [];
  outer: Entry[] = [];
  key: string | null = null;
  /** Counts the scans of its children. A child from an earlier scan is no longer in the tree. */
  scans = 0;
  parentScan = 0;
  offset = 0;
  shown = false;
  stamp: unknown;
  readonly depth: number;
  readonly keyDepth: number;

  constructor(
    readonly element: Element,
    readonly parent: Reading | undefined,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
    this.keyDepth = parent ? parent.keyDepth + (parent.key === null ? 0 : 1) : 0;
  }
}

function keyFor({ element, parent, keyDepth }: Reading): string | null {
  if (!parent || keyDepth >= DEEPEST_KEY) return null;
  return isRow(element) ? ITEMS : keyOf(element);
}

/** A key can depend on the element's neighbours: on a like one beside it, or on the text around a link. */
function keepsKey(reading: Reading): boolean {
  if (reading.key === ITEMS || !reading.shown || isControl(reading.element)) return true;
  return reading.key === keyFor(reading);
}

export class UiTree {
  private readonly readings = new WeakMap<Node, Reading>();
  private readonly controls = new Set<Reading>();
  private readonly suspects = new Set<Element>();
  private root: Reading | undefined;
  private value = emptyObject();
  /** How many elements the last whole reading took in. */
  size = 0;

  constructor(private readonly onShadowRoot: (root: ShadowRoot) => void) {}

  read(): PlainObject {
    if (!document.body) return this.value;
    if (this.root?.element !== document.body) this.root = this.newReading(document.body, undefined);
    for (const element of this.suspects) {
      const reading = this.readings.get(element);
      const differs =
        reading && (reading.shown !== isShown(element) || (reading.shown && !keepsKey(reading)));
      // An element with no reading was part of its parent's line.
      if (reading ? differs : element.isConnected && inlineText(element) === undefined) {
        this.invalidate(element, Staleness.Deep);
      }
    }
    this.suspects.clear();
    if (this.root.staleness === Staleness.Fresh) return this.value;
    if (this.root.staleness === Staleness.Deep) this.size = 0;
    this.refresh(this.root);
    this.value = group(this.root.inner);
    return this.value;
  }

  elementAt(path: (string | number)[]): Element | undefined {
    return elementBehind(this.root?.inner ?? [], path);
  }

  /** A node that was moved is read anew, since it may look different in its new place. */
  forget(node: Node): void {
    if (node !== this.root?.element) this.readings.delete(node);
  }

  invalidate(node: Node, staleness: Staleness): void {
    let reading = this.nearestReading(node);
    // A host's children show up inside its shadow tree, wherever the slots are.
    let level = reading?.element.shadowRoot ? Staleness.Deep : staleness;
    for (; reading; reading = reading.parent, level = Staleness.Below) {
      const wasFresh = reading.staleness === Staleness.Fresh;
      reading.staleness = Math.max(reading.staleness, level);
      if (!wasFresh) return;
      reading.parent?.staleChildren.push(reading);
    }
  }

  /** Costs no style calculation now: the element is looked at when the tree is next read. */
  suspect(element: Element): void {
    this.suspects.add(element);
  }

  invalidateAll(): void {
    if (this.root) this.root.staleness = Staleness.Deep;
  }

  /** A value that a script sets fires no event and is no mutation. Returns whether any had changed. */
  pollControls(): boolean {
    let changed = false;
    for (const reading of this.controls) {
      if (!reading.element.isConnected) this.controls.delete(reading);
      else if (reading.stamp !== controlStamp(reading.element as Control)) {
        this.controls.delete(reading);
        this.invalidate(reading.element, Staleness.Deep);
        changed = true;
      }
    }
    return changed;
  }

  private nearestReading(start: Node): Reading | undefined {
    for (
      let node: Node | null = start;
      node;
      node = node instanceof ShadowRoot ? node.host : node.parentNode
    ) {
      const reading = this.readings.get(node);
      let link = reading;
      while (link?.parent && link.parent.scans === link.parentScan) link = link.parent;
      if (link && link === this.root) return reading;
    }
    return undefined;
  }

  private newReading(element: Element, parent: Reading | undefined): Reading {
    const previous = this.readings.get(element);
    if (previous) this.controls.delete(previous);
    const reading = new Reading(element, parent);
    this.readings.set(element, reading);
    this.size++;
    return reading;
  }

  private refresh(reading: Reading): void {
    const { element, staleness, staleChildren } = reading;
    reading.staleness = Staleness.Fresh;
    reading.staleChildren = [];
    if (staleness !== Staleness.Below) reading.shown = isShown(element);
    if (staleness === Staleness.Below && reading.shown) {
      const patched = staleChildren.map((child) => this.patchInPlace(reading, child)).every(Boolean);
      if (!patched) this.scan(reading, false);
    } else if (reading.depth > DEEPEST_ELEMENT || !reading.shown) {
      reading.scans++;
      reading.inner = [];
      reading.outer = reading.depth > DEEPEST_ELEMENT ? [{ key: TEXT, value: "[cut: nested too deep]" }] : [];
      return;
    } else if (isControl(element)) {
      reading.stamp = controlStamp(element);
      reading.outer = [{ key: controlKey(element), value: controlValue(element), element }];
      this.controls.add(reading);
      return;
    } else {
      reading.key = keyFor(reading);
      this.scan(reading, staleness === Staleness.Deep);
    }
    reading.outer = reading.key === null ? reading.inner : named(element, reading.key, reading.inner);
  }

  private patchInPlace(parent: Reading, child: Reading): boolean {
    if (inlineText(child.element) !== undefined) return false;
    const count = child.outer.length;
    this.refresh(child);
    if (child.outer.length !== count) return false;
    child.outer.forEach((entry, index) => {
      parent.inner[child.offset + index] = entry;
    });
    return true;
  }

  private scan(reading: Reading, deep: boolean): void {
    const inner: Entry[] = [];
    const previousScan = reading.scans++;
    let text = "";
    const endText = () => {
      const value = tidy(text);
      if (value) inner.push({ key: TEXT, value, element: reading.element });
      text = "";
    };
    if (reading.element.shadowRoot) this.onShadowRoot(reading.element.shadowRoot);
    for (const node of shownChildren(reading.element)) {
      if (node instanceof Text) text += node.data;
      if (!(node instanceof Element) || SKIPPED.has(node.localName)) continue;
      let child = deep ? undefined : this.readings.get(node);
      if (child?.parent !== reading || child.parentScan !== previousScan || !keepsKey(child))
        child = undefined;
      const inline = child?.staleness === Staleness.Fresh ? undefined : inlineText(node);
      if (inline !== undefined) {
        this.readings.delete(node);
        text += inline;
        continue;
      }
      child ??= this.newReading(node, reading);
      endText();
      child.parentScan = reading.scans;
      child.offset = inner.length;
      if (child.staleness !== Staleness.Fresh) this.refresh(child);
      for (const entry of child.outer) inner.push(entry);
    }
    endText();
    reading.inner = inner;
  }
}
