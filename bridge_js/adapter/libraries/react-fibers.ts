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

export const CLASS_COMPONENT = 1;
// Function, class, forwardRef and memo.
const COMPONENTS = new Set([0, CLASS_COMPONENT, 11, 15]);
const GLOBAL = "__REACT_DEVTOOLS_GLOBAL_HOOK__";

const joined = new WeakSet<object>();
const knownRoots = new WeakSet<object>();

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
  });
  intercept(hook, "onCommitFiberUnmount", (earlier, args) => {
    earlier(...args);
    if (COMPONENTS.has(args[1].tag)) listener.unmounted(args[1]);
  });
}

/** A subtree that React skipped still has the same first child as before. */
function walk(root: { current: Fiber }, listener: FiberListener): void {
  const whole = !knownRoots.has(root);
  knownRoots.add(root);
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
