/** Hears of React's commits through the hook that its DevTools use, and finds the components that rendered. */

import { intercept } from "../natives";

export interface Hook {
  memoizedState: unknown;
  queue: { lastRenderedReducer?: unknown; dispatch?: unknown; getSnapshot?: unknown } | null;
  next: Hook | null;
}

export interface ContextUse {
  memoizedValue?: unknown;
  next: ContextUse | null;
}

export interface Fiber {
  tag: number;
  key: string | null;
  type: { displayName?: string; name?: string; render?: Fiber["type"] };
  elementType?: { WrappedComponent?: unknown };
  stateNode: unknown;
  memoizedProps: unknown;
  memoizedState: unknown;
  dependencies?: { firstContext: ContextUse | null } | null;
  return: Fiber | null;
  child: Fiber | null;
  sibling: Fiber | null;
  alternate: Fiber | null;
}

export interface FiberListener {
  rendered(fiber: Fiber): void;
  unmounted(fiber: Fiber): void;
}

export interface RenderListener {
  repeatEnded(): void;
  committed(): void;
}

interface Root {
  current: Fiber;
}

export const CLASS_COMPONENT = 1;
// Function, class, forwardRef and memo.
const COMPONENTS = new Set([0, CLASS_COMPONENT, 11, 15]);
const GLOBAL = "__REACT_DEVTOOLS_GLOBAL_HOOK__";

const joined = new WeakSet<object>();
const mountedRoots = new Set<Root>();
let renderListener: RenderListener | undefined;
let repeats = 0;

export function onRenderEvents(listener: RenderListener): void {
  renderListener = listener;
}

/** Whether StrictMode is running a component, an initializer or an effect for the second time. */
export function isRepeating(): boolean {
  return repeats > 0;
}

export function* mountedFibers(): Generator<Fiber> {
  const waiting = [...mountedRoots].map((root) => root.current);
  for (let fiber = waiting.pop(); fiber; fiber = waiting.pop()) {
    yield fiber;
    if (fiber.sibling) waiting.push(fiber.sibling);
    if (fiber.child) waiting.push(fiber.child);
  }
}

/** On the prototype, because the real extension installs nothing where the window has a hook of its own. */
export function supplyHook(): void {
  if (GLOBAL in window) return;
  const renderers = new Map<number, unknown>();
  const hook = {
    renderers,
    supportsFiber: true,
    inject: (renderer: unknown) => renderers.set(renderers.size + 1, renderer).size,
    onScheduleFiberRoot() {},
    onCommitFiberRoot() {},
    onCommitFiberUnmount() {},
  };
  Object.defineProperty(Window.prototype, GLOBAL, { value: hook, configurable: true, writable: true });
}

/** Listens on whichever hook is in place now. */
export function joinHook(listener: FiberListener): void {
  const hook: unknown = Reflect.get(window, GLOBAL);
  if (typeof hook !== "object" || hook === null || joined.has(hook)) return;
  joined.add(hook);
  // React catches what these throw, so the earlier listener goes first.
  intercept(hook, "onCommitFiberRoot", (earlier, args) => {
    earlier(...args);
    walk(args[1], listener);
    renderListener?.committed();
  });
  if (!("setStrictMode" in hook)) Reflect.set(hook, "setStrictMode", () => {});
  intercept(hook, "setStrictMode", (earlier, args) => {
    repeats = Math.max(0, repeats + (args[1] ? 1 : -1));
    if (repeats === 0) renderListener?.repeatEnded();
    earlier(...args);
  });
  intercept(hook, "onCommitFiberUnmount", (earlier, args) => {
    earlier(...args);
    if (COMPONENTS.has(args[1].tag)) listener.unmounted(args[1]);
  });
}

/** A subtree that React skipped still has the same first child as before. */
function walk(root: Root, listener: FiberListener): void {
  const whole = !mountedRoots.has(root);
  if (root.current.child) mountedRoots.add(root);
  else mountedRoots.delete(root);
  const waiting = [root.current];
  for (let fiber = waiting.pop(); fiber; fiber = waiting.pop()) {
    const before = whole ? null : fiber.alternate;
    const { memoizedState, sibling, child } = fiber;
    if (memoizedState && memoizedState !== before?.memoizedState && COMPONENTS.has(fiber.tag)) {
      listener.rendered(fiber);
    }
    if (sibling) waiting.push(sibling);
    if (child && child !== before?.child) waiting.push(child);
  }
}
