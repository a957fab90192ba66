/** Runs around a tool's `execute`, whoever calls it, and sees what the browser never reports. */

import {
  begin,
  type Cause,
  context,
  current,
  enter,
  enterLikeliest,
  handOver,
  openCauses,
  report,
} from "../causes";
import { CallCancelled, CallRefused } from "../forms/form-call-errors";
import { isThenable, listen, messageOf, now, stringify } from "../natives";
import { deliver, reassign } from "../outbox";
import type { Report } from "../protocol";
import { quiet, settle } from "../settling";
import { capture } from "../state/capture";
import { readState } from "../state/reporting";

export type Execute = (input: unknown, options?: { signal?: AbortSignal }) => unknown;

const toolOf = new WeakMap<Cause, string>();

export function observed(name: string, execute: Execute): Execute {
  return function (this: unknown, ...args) {
    const [input, options] = args;
    const cause = begin("call");
    toolOf.set(cause, name);
    report({ type: "call", tool: name, args: capture(input) });
    if (options?.signal) listen(options.signal, "abort", () => cause.settling ?? cancelled(cause));
    return answering(cause, () => execute.apply(this, args));
  };
}

export function isRunning(name: string): boolean {
  return [...openCauses].some((cause) => toolOf.get(cause) === name && !cause.dormant && !cause.settling);
}

/** Reports what `run` returns or throws as the answer to a call, and passes it on. */
export function answering(cause: Cause, run: () => unknown): unknown {
  const started = now();
  const returned = (result: unknown) =>
    answer(cause, { type: "answer", ms: now() - started, ...outcomeOf(result) });
  const threw = (error: unknown) =>
    error instanceof CallCancelled
      ? cancelled(cause, error.message)
      : answer(cause, { type: "answer", ms: now() - started, ...failureOf(error) });
  try {
    const result = run();
    if (isThenable(result)) {
      const promise = Promise.resolve(result);
      promise.then(returned, threw);
      return promise;
    }
    returned(result);
    return result;
  } catch (error) {
    threw(error);
    throw error;
  }
}

export function waitForPerson(reason: string): () => void {
  const cause = current.kind === "call" ? current : [...openCauses].findLast((open) => open.kind === "call");
  return cause ? waitWith(cause, reason) : () => {};
}

/** Returns the way to say that the person has answered. */
export function waitWith(cause: Cause, reason: string): () => void {
  if (cause.settling) return () => {};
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
    deliver();
  };
}

/** With a reason, it is the end of the tool's own code too. */
function cancelled(cause: Cause, reason?: string): void {
  if (reason === undefined) enter(cause);
  report({ type: "cancelled", reason }, cause);
  deliver();
  if (reason !== undefined) settle(cause);
}

/** When a person's click lets a call go on, what follows is the call's doing. */
function resume(cause: Cause): void {
  if (cause.abandoned) return;
  cause.dormant = false;
  if (current.kind === "gesture" && !context.uncertain) handOver(cause);
  enter(cause);
}

function answer(cause: Cause, message: Report): void {
  // The tool ran on within the gesture's task, where the two cannot be told apart.
  if (current.kind === "gesture" && !context.uncertain && !cause.abandoned) reassign(current.id, cause.id);
  resume(cause);
  report(message, cause);
  // One batch with `settled` would be quicker, but the page may close, go back or fall into a loop first.
  deliver();
  settle(cause);
}

function outcomeOf(result: unknown) {
  try {
    if (typeof result === "object") stringify(result);
    return { result: capture(result) };
  } catch (error) {
    return { result: capture(result), error: `The result has no JSON form: ${messageOf(error)}` };
  }
}

function failureOf(failure: unknown): { error: string; stack?: string; told?: string } {
  if (failure instanceof CallRefused) {
    return {
      ...("cause" in failure ? failureOf(failure.cause) : { error: failure.message }),
      told: failure.message,
    };
  }
  return { error: messageOf(failure), stack: failure instanceof Error ? failure.stack : undefined };
}
