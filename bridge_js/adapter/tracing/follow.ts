/** The ways to carry a cause into a promise, a callback or an event. */

import { type Context, here, resume, type Work } from "../causes";
import { apply, listen } from "../natives";

/** Returns a promise that settles as this one does. The cause waits for it, and is current again then. */
export function follow<T>(promise: Promise<T>, work: Work): Promise<T> {
  return promise.finally(awaiting(work));
}

/** Holds the current cause, and returns the way to enter it and let go. */
export function awaiting(work: Work, context: Context = here()): () => void {
  const release = context.cause.hold(work);
  return () => {
    resume(context);
    release();
  };
}

/** Holds the current cause until one of the events fires, and enters it for that event's listeners. */
export function followUntil(target: EventTarget, types: string[], work: Work): void {
  const arrived = awaiting(work);
  for (const type of types) listen(target, type, arrived);
}

export function preceded(callback: unknown, before: () => void): unknown {
  if (typeof callback !== "function") return callback;
  return function (this: unknown, ...args: unknown[]) {
    before();
    return apply(callback, this, args);
  };
}
