/** The `react` root: hook and class state by component. A commit notes what rendered; a read captures only that. */

import { type Fiber, type FiberListener, joinHook, supplyHook } from "../libraries/react-fibers";
import { ComponentState } from "../libraries/react-hooks";
import { keys } from "../natives";
import type { PlainObject } from "../protocol";
import { emptyObject } from "../state/capture";
import { noteRender } from "../state/noise";
import { addSource, stateChanged } from "../state/reporting";
import { keyOf } from "../ui/naming";

const MINIFIED = /^(?![A-Z][a-z]{2}$).{0,3}$/;

interface Instance {
  fiber: Fiber;
  committed: unknown;
  state: ComponentState;
  place?: { family: Family; label: string };
}

/** The instances that go by one name. The first without a key has the label "", and its state stands directly there. */
class Family {
  readonly members = new Map<string, PlainObject | undefined>();
  private lowestFree = 2;

  constructor(readonly name: string) {}

  admit(key: string | null): string {
    let label = key === null ? "" : `#${key}`;
    while (this.members.has(label)) label = `#${this.lowestFree++}`;
    this.members.set(label, undefined);
    return label;
  }

  dismiss(label: string): void {
    this.members.delete(label);
    this.lowestFree = 2;
  }

  value(): PlainObject | undefined {
    const value = Object.assign(emptyObject(), this.members.get(""));
    for (const [label, member] of this.members) if (label && member) value[label] = member;
    return keys(value).length > 0 ? value : undefined;
  }
}

const instances = new WeakMap<Fiber, Instance>();
const families = new Map<string, Family>();
const rendered = new Set<Instance>();
const changed = new Set<Family>();
let root: PlainObject | undefined;

const listener: FiberListener = {
  rendered(fiber) {
    noteRender();
    let instance = instanceOf(fiber);
    if (!instance) {
      instance = { fiber, committed: null, state: new ComponentState() };
      instances.set(fiber, instance);
    }
    if (instance.state.inert) return;
    instance.fiber = fiber;
    instance.committed = fiber.memoizedState;
    rendered.add(instance);
    stateChanged();
  },
  unmounted(fiber) {
    const instance = instanceOf(fiber);
    if (instance) rendered.delete(instance);
    if (!instance?.place) return;
    instance.place.family.dismiss(instance.place.label);
    changed.add(instance.place.family);
    stateChanged();
  },
};

export function watch(): void {
  supplyHook();
  joinHook(listener);
  addSource({ root: "react", read });
}

function instanceOf(fiber: Fiber): Instance | undefined {
  return instances.get(fiber) ?? (fiber.alternate ? instances.get(fiber.alternate) : undefined);
}

function read(): PlainObject | undefined {
  joinHook(listener);
  for (const instance of rendered) {
    rendered.delete(instance);
    const value = instance.state.read(instance.fiber, instance.committed);
    if (value) instance.place ??= placeOf(instance.fiber);
    if (!instance.place) continue;
    instance.place.family.members.set(instance.place.label, value);
    changed.add(instance.place.family);
  }
  if (changed.size === 0) return root;
  root = Object.assign(emptyObject(), root);
  for (const family of changed) {
    const value = family.value();
    if (value) root[family.name] = value;
    else delete root[family.name];
    if (family.members.size === 0) families.delete(family.name);
  }
  changed.clear();
  return root;
}

function placeOf(fiber: Fiber): Instance["place"] {
  const name = nameOf(fiber);
  const family = families.get(name) ?? new Family(name);
  families.set(name, family);
  // A row's key is often on the element just around it.
  const wrapper = fiber.return?.stateNode instanceof Element ? fiber.return : undefined;
  return { family, label: family.admit(fiber.key ?? wrapper?.key ?? null) };
}

/** A minified name says nothing and changes with each build, so the element that it draws stands in. */
function nameOf(fiber: Fiber): string {
  const { displayName, name, render } = fiber.type;
  const own = String(displayName ?? name ?? render?.displayName ?? render?.name ?? "");
  if (!MINIFIED.test(own)) return own;
  let drawn = fiber.child;
  while (drawn && !(drawn.stateNode instanceof Element)) drawn = drawn.child;
  const element = drawn?.stateNode as Element | undefined;
  return element ? (keyOf(element) ?? element.localName) : "component";
}
