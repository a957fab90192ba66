/** One component's state, without what is only machinery or is already under another root. */

import { keys } from "../natives";
import type { Plain, PlainObject } from "../protocol";
import { isKnownState, looseStates } from "../roots/redux";
import { Capturer, emptyObject, isPlainObject } from "../state/capture";
import { CLASS_COMPONENT, type Fiber, type Hook } from "./react-fibers";
import { isStored, storesVersion } from "./store-objects";

const IN_STORE = "[from a store]";
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const MOST_SEARCHED_VALUES = 2000;
// What tool hooks keep about their own calls and registration.
const BOOKKEEPING = [
  ["isExecuting", "executionCount"],
  ["supported", "registered"],
];

interface Slot {
  capturer: Capturer;
  raw: unknown;
  changed?: boolean;
  version: number;
  /** Selects from a store that another root shows. What only seems to is shown once it changes by itself. */
  echo: "certain" | "presumed" | "no";
}

export class ComponentState {
  /** Nothing in it will ever be shown. */
  inert = false;
  private readonly slots: Slot[] = [];

  /** `state` is the fiber's as it was committed: React may be reusing the fiber for a render by now. */
  read(fiber: Fiber, state: unknown): PlainObject | undefined {
    let value: Plain | undefined;
    if (fiber.tag === CLASS_COMPONENT) value = this.capture(0, state, () => "no");
    else value = this.readHooks(fiber, state as Hook);
    return isPlainObject(value) && keys(value).length > 0 ? value : undefined;
  }

  private readHooks(fiber: Fiber, first: Hook): PlainObject {
    const values = emptyObject();
    let index = 0;
    for (let hook: Hook | null = first; hook; hook = hook.next) {
      const external = hook.queue?.getSnapshot !== undefined;
      // The pending flag of useTransition is state that has no dispatch.
      if (!external && !(hook.queue?.lastRenderedReducer && hook.queue.dispatch)) continue;
      const held = hook;
      const value = this.capture(index++, settled(hook.memoizedState), () =>
        external ? echoOf(fiber, held) : "no",
      );
      if (value !== undefined) values[`state${index}`] = value;
    }
    this.inert = this.slots.every((slot) => slot.echo === "certain");
    return values;
  }

  private capture(index: number, raw: unknown, echo: () => Slot["echo"]): Plain | undefined {
    this.slots[index] ??= { capturer: new Capturer(true, asData), raw, version: storesVersion, echo: echo() };
    const slot = this.slots[index];
    if (slot.echo === "presumed" && slot.raw !== raw && slot.version === storesVersion) slot.echo = "no";
    slot.changed ||= slot.raw !== raw;
    slot.raw = raw;
    slot.version = storesVersion;
    if (slot.echo !== "no" || isBookkeeping(raw)) return undefined;
    // An id that a component made up for itself.
    if (!slot.changed && typeof raw === "string" && UUID.test(raw)) return undefined;
    const value = slot.capturer.capture(raw);
    const onlyMachinery = isPlainObject(value) && keys(value).length === 0 && keys(raw as object).length > 0;
    return onlyMachinery ? undefined : value;
  }
}

/** useActionState keeps a promise of its state. */
function settled(state: unknown): unknown {
  const thenable = state as { then?: unknown; value?: unknown } | null | undefined;
  return typeof thenable?.then === "function" ? thenable.value : state;
}

function isBookkeeping(raw: unknown): boolean {
  return (
    typeof raw === "object" && raw !== null && BOOKKEEPING.some((names) => names.every((name) => name in raw))
  );
}

/** Leaves out elements, refs and services, through which the whole application could be reached. */
function asData(raw: object): unknown {
  if (isStored(raw)) return IN_STORE;
  if (Array.isArray(raw)) return isRelayedEvent(raw) ? undefined : raw;
  if (raw instanceof EventTarget || "$$typeof" in raw) return undefined;
  const members = Object.entries(Object.getOwnPropertyDescriptors(raw));
  if (members.length === 1 && members[0]?.[0] === "current" && typeof members[0][1].value === "object") {
    return undefined;
  }
  const prototype = Object.getPrototypeOf(raw);
  const isService =
    prototype !== Object.prototype &&
    members.some(([name, { value }]) => name.startsWith("_") || typeof value === "function");
  return isService && !("toJSON" in raw) ? undefined : raw;
}

/** A sender and its message, or the empty place for them, kept only to cause a render. */
function isRelayedEvent(pair: unknown[]): boolean {
  const [sender, message] = pair;
  if (pair.length !== 2 || Array.isArray(sender)) return false;
  if (sender === undefined) return message === undefined;
  return typeof sender === "object" && sender !== null && asData(sender) === undefined;
}

function echoOf(fiber: Fiber, hook: Hook): Slot["echo"] {
  // The effect that subscribes comes right after the hook, and depends on the subscribing function alone.
  const subscribe = (hook.next?.memoizedState as { deps?: unknown[] } | undefined)?.deps?.[0];
  for (let use = fiber.dependencies?.firstContext; use; use = use.next) {
    const provided = use.memoizedValue as
      | { store?: { getState?(): unknown }; subscription?: { addNestedSub?: unknown } }
      | undefined;
    if (!provided?.subscription || !isKnownState(provided.store?.getState?.())) continue;
    // react-redux's `connect` subscribes through a function of its own.
    const connected = fiber.elementType?.WrappedComponent !== undefined;
    if (connected || subscribe === provided.subscription.addNestedSub) return "certain";
  }
  const selected = hook.memoizedState;
  if (isStored(selected)) return "certain";
  return holds(looseStates(), selected) ? "presumed" : "no";
}

function holds(states: unknown[], wanted: unknown): boolean {
  const values = [...states];
  for (const value of values) {
    if (value === wanted) return true;
    if (typeof value === "object" && value !== null && values.length < MOST_SEARCHED_VALUES) {
      values.push(...Object.values(value).slice(0, MOST_SEARCHED_VALUES));
    }
  }
  return false;
}
