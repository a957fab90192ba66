/**
 * Who is acting right now. A cause is entered when its code starts to run, and stays current through the
 * microtasks that follow. What changed is read whenever the cause changes, so nothing is credited to the next.
 */

import { afterTurn, clearTimer, setTimer } from "./natives";
import { deliver, post } from "./outbox";
import { config, type Report } from "./protocol";

let lastId = -1;

export class Cause {
  readonly id = ++lastId;
  /** Waiting for a person, or given up on: it no longer explains changes that nobody else claims. */
  dormant = false;
  /** Cancelled or timed out, though its code may run on. */
  abandoned = false;
  /** Set when a gesture turns out to be the answer that a call was waiting for. */
  successor: Cause | undefined;
  settling: Promise<void> | undefined;
  stirred = false;
  pending = 0;
  readonly onIdle: (() => void)[] = [];

  constructor(readonly kind: "page" | "load" | "call" | "gesture") {}

  /** Keeps the cause from settling until the returned function is called. */
  hold(): () => void {
    let held = true;
    this.pending++;
    return () => {
      if (held && --this.pending === 0) this.wake();
      held = false;
    };
  }

  wake(): void {
    for (const waiter of this.onIdle.splice(0)) waiter();
  }
}

export const PAGE = new Cause("page");

/** The most recently active comes last. */
export const openCauses = new Set<Cause>();
export let current = PAGE;
/** The current cause is a guess among several. */
export let uncertain = false;
/** Counts entries of calls and gestures, to tell whether one ran between two moments. */
export let entries = 0;

let readChanges: (thorough: boolean, next: Cause) => void = () => {};
let returning = false;

export function onCauseBoundary(read: typeof readChanges): void {
  readChanges = read;
}

export function report(message: Report, cause: Cause = current): void {
  post({ ...message, cause: cause.id });
}

/** With `begunAlready`, the browser has changed a control before telling us, and that belongs to this cause. */
export function begin(kind: Cause["kind"], begunAlready = false): Cause {
  const cause = new Cause(kind);
  readChanges(!begunAlready, cause);
  current = cause;
  uncertain = false;
  openCauses.add(cause);
  enter(cause);
  return cause;
}

export function enter(wanted: Cause, guessed = false): void {
  const heir = wanted.successor ?? wanted;
  const cause = openCauses.has(heir) ? heir : PAGE;
  switchTo(cause, guessed);
  if (cause !== PAGE) {
    entries++;
    openCauses.delete(cause);
    openCauses.add(cause);
  }
  // The next task may be one that we cannot trace, such as a socket's message.
  if (!returning && (cause.dormant || openCauses.size > (cause === PAGE ? 0 : 1))) {
    returning = true;
    afterTurn(() => {
      returning = false;
      enterLikeliest();
    });
  }
}

export function activeCauses(): Cause[] {
  return [...openCauses].filter((cause) => !cause.dormant);
}

export function enterLikeliest(): void {
  const active = activeCauses();
  switchTo(active.at(-1) ?? PAGE, active.length > 1);
}

export function isActor(cause: Cause): boolean {
  return cause.kind === "call" || cause.kind === "gesture";
}

/** Enters a cause again after it has settled, unless somebody else has acted since. */
export function reopen(cause: Cause): void {
  if (cause.id !== lastId) return;
  if (!openCauses.has(cause)) cause.settling = undefined;
  openCauses.add(cause);
  enter(cause);
  settle(cause);
}

function switchTo(cause: Cause, guessed: boolean): void {
  // Where causes overlap, what a quick read misses would later be credited to the wrong one.
  const overlapping = isActor(current) && (current.dormant || isActor(cause));
  if (cause !== current || guessed !== uncertain) readChanges(overlapping, cause);
  current = cause;
  uncertain = guessed;
}

/** Lets `heir` take over from the current cause, with the changes that have not been read yet. */
export function handOver(heir: Cause): void {
  current.successor = heir;
  current = heir;
}

const turn = () => new Promise<void>(afterTurn);

/** Closes the cause once nothing that it started is pending. A cause that started nothing waits two turns. */
export function settle(cause: Cause): Promise<void> {
  cause.settling ??= quiet(cause).then((complete) => {
    if (current === cause || activeCauses().length === 1) {
      switchTo(cause.successor ?? cause, uncertain);
      readChanges(true, current);
    }
    openCauses.delete(cause);
    enterLikeliest();
    report({ type: "settled", complete }, cause);
    deliver();
  });
  return cause.settling;
}

/** Resolves to false if work was still pending when the time for settling ran out. */
export async function quiet(cause: Cause): Promise<boolean> {
  let expired = false;
  const deadline = setTimer(() => {
    expired = true;
    cause.wake();
  }, config.settle * 1000);
  for (let quietTurns = 0; quietTurns < 2 && !expired; ) {
    if (cause.pending > 0) await new Promise<void>((resolve) => cause.onIdle.push(resolve));
    cause.stirred = false;
    await turn();
    quietTurns = cause.stirred || cause.pending > 0 ? 0 : quietTurns + 1;
  }
  clearTimer(deadline);
  return cause.pending === 0;
}
