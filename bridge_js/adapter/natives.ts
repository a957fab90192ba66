/** Built-in functions as they were before any page script ran, and the way to watch one without changing it. */

export const setTimer = globalThis.setTimeout.bind(globalThis);
export const clearTimer = globalThis.clearTimeout.bind(globalThis);
export const microtask = globalThis.queueMicrotask.bind(globalThis);
export const now = performance.now.bind(performance);
export const ownOrigin = window.origin;
export const { stringify, parse } = JSON;
export const { apply } = Reflect;
export const { keys, hasOwn } = Object;

const addListener = EventTarget.prototype.addEventListener;

/** Listens in the capture phase, which on `window` is ahead of every listener of the page. */
export function listen<E extends Event>(
  target: EventTarget,
  type: string,
  listener: (event: E) => void,
): void {
  apply(addListener, target, [type, listener, { capture: true, passive: true }]);
}

const turns: (() => void)[] = [];
const channel = new MessageChannel();
const postTurn = channel.port2.postMessage.bind(channel.port2, null);
channel.port1.onmessage = () => turns.shift()?.();

/** Runs in a task of its own, without a timer's delay. */
export function afterTurn(callback: () => void): void {
  turns.push(callback);
  postTurn();
}

const postTask = scheduler.postTask.bind(scheduler);

/** Runs right after the present task and its microtasks, ahead of the page's timers and messages. */
export function afterTask(callback: () => void): void {
  postTask(callback, { priority: "user-blocking" });
}

const { toString: functionSource } = Function.prototype;

export function sourceOf(callback: object): string {
  return apply(functionSource, callback, []);
}

// biome-ignore lint/suspicious/noExplicitAny: a stand-in takes whatever the method that it wraps takes
type Untyped = any;

/** Replaces a method by a proxy, so that its name, length and native-looking source stay as they were. */
export function intercept<Self extends object>(
  owner: Self,
  name: string,
  standIn: (call: (...args: Untyped[]) => Untyped, args: Untyped[], self: Self) => unknown,
): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const proxy = new Proxy(original, {
    apply: (target, self, args) => standIn((...passed) => apply(target, self, passed), args, self),
  });
  Reflect.set(owner, name, proxy);
}

/** Sees each new instance of a class before the page does, and so can be its first listener. */
export function onConstruct(name: string, made: (instance: Untyped, args: unknown[]) => void): void {
  const original = Reflect.get(window, name);
  if (typeof original !== "function") return;
  const proxy = new Proxy(original, {
    construct(target, args, newTarget) {
      const instance = Reflect.construct(target, args, newTarget);
      made(instance, args);
      return instance;
    },
  });
  Reflect.set(window, name, proxy);
  original.prototype.constructor = proxy;
}

export function defineHidden(owner: object, name: PropertyKey, value: unknown): void {
  Object.defineProperty(owner, name, { value, configurable: true, writable: true, enumerable: false });
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === "object" && value !== null && typeof Reflect.get(value, "then") === "function";
}

export function messageOf(error: unknown): string {
  try {
    if (typeof error !== "object" || error === null) return String(error);
    return "message" in error ? String(error.message) : stringify(error);
  } catch {
    return "an error that cannot be read";
  }
}
