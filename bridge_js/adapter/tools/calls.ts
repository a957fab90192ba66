/** Runs around a tool's `execute`, whoever calls it, and sees what the browser never reports. */

import { capture } from "../capture";
import {
  begin,
  type Cause,
  current,
  enter,
  enterLikeliest,
  handOver,
  openCauses,
  quiet,
  report,
  settle,
} from "../causes";
import { listen, messageOf, NativePromise, now, stringify } from "../natives";
import { deliver, undelivered } from "../outbox";
import type { Report } from "../protocol";
import { readState } from "../state";

export type Execute = (input: unknown, options?: { signal?: AbortSignal }) => unknown;

/** Names of tools that a script of the page is calling through executeTool. */
export const calledInPage: string[] = [];

export function observed(name: string, execute: Execute): Execute {
  return function (this: unknown, ...args) {
    const [input, options] = args;
    const index = calledInPage.indexOf(name);
    if (index >= 0) calledInPage.splice(index, 1);
    const cause = begin("call");
    const started = now();
    report({ type: "call", tool: name, args: capture(input), inPage: index >= 0 });
    if (options?.signal) listen(options.signal, "abort", () => cause.settling ?? cancelled(cause));
    const returned = (result: unknown) =>
      answer(cause, { type: "answer", ms: now() - started, ...outcomeOf(result) });
    const threw = (error: unknown) =>
      answer(cause, { type: "answer", ms: now() - started, ...failureOf(error) });
    try {
      const result = execute.apply(this, args);
      if (isThenable(result)) {
        const promise = NativePromise.resolve(result);
        promise.then(returned, threw);
        return promise;
      }
      returned(result);
      return result;
    } catch (error) {
      threw(error);
      throw error;
    }
  };
}

export function waitForPerson(reason: string): () => void {
  const cause = current.kind === "call" ? current : [...openCauses].findLast((open) => open.kind === "call");
  if (!cause || cause.settling) return () => {};
  let waiting = true;
  // The question is on screen before anyone hears that there is one.
  quiet(cause).then(() => {
    if (!waiting || cause.settling) return;
    readState(true);
    cause.dormant = true;
    enterLikeliest();
    report({ type: "waiting", reason: String(reason) }, cause);
    deliver();
  });
  return () => {
    if (waiting && cause.dormant) report({ type: "waiting", reason: null }, cause);
    waiting = false;
    resume(cause);
  };
}

function cancelled(cause: Cause): void {
  enter(cause);
  report({ type: "cancelled" }, cause);
  deliver();
}

/** When a person's click lets a call go on, what follows is the call's doing. */
function resume(cause: Cause): void {
  cause.dormant = false;
  if (current.kind === "gesture") handOver(cause);
  enter(cause);
}

function answer(cause: Cause, message: Report): void {
  if (current.kind === "gesture") {
    // The tool ran on within the gesture's task, where the two cannot be told apart.
    for (const earlier of undelivered) {
      if (earlier.type === "transition" && earlier.cause === current.id) {
        Object.assign(earlier, { cause: cause.id, uncertain: true });
      }
    }
  }
  resume(cause);
  report(message, cause);
  settle(cause);
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === "object" && value !== null && typeof Reflect.get(value, "then") === "function";
}

function outcomeOf(result: unknown) {
  try {
    if (typeof result === "object") stringify(result);
    return { result: capture(result) };
  } catch (error) {
    return { result: capture(result), error: `The result has no JSON form: ${messageOf(error)}` };
  }
}

function failureOf(error: unknown) {
  return { error: messageOf(error), stack: error instanceof Error ? error.stack : undefined };
}
