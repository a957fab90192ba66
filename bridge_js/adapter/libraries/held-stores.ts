/** Finds the stores that React's mounted components hold, which tells them from those that a render threw away. */

import { keys } from "../natives";
import { CLASS_COMPONENT, type Hook, mountedFibers } from "./react-fibers";

// Zustand's hook has its store this deep, among the dependencies of a callback.
const DEEPEST = 3;
const MOST_MEMBERS = 30;

/** Each held store's state, by its `getState`. Copies of a store share that function, so they count once. */
export function heldStates(): Map<unknown, unknown> {
  const states = new Map<unknown, unknown>();
  const search = (value: unknown, depth: number) => {
    if (Object(value) !== value) return;
    try {
      // Descriptors keep the page's getters from running.
      const own = (name: string) => Object.getOwnPropertyDescriptor(value, name)?.value;
      const getState = own("getState");
      if (getState && own("subscribe")) states.set(getState, getState());
      else if (depth < DEEPEST && !own("$$typeof") && !(value instanceof Node)) {
        for (const name of keys(value as object).slice(0, MOST_MEMBERS)) search(own(name), depth + 1);
      }
    } catch {
      // What cannot be read is not a store that we watch.
    }
  };
  for (const fiber of mountedFibers()) {
    search(fiber.memoizedProps, 1);
    if (fiber.tag === CLASS_COMPONENT) continue;
    for (let hook = fiber.memoizedState as Hook | null; hook; hook = hook.next) search(hook.memoizedState, 0);
  }
  return states;
}
