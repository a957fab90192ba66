/**
 * Who is acting right now. A cause is entered when a task that it started begins to run, and left when that
 * task ends. What changed is read at each such boundary, so nothing is credited to the next cause.
 */

import { afterTask, now } from "./natives";
import { post } from "./outbox";
import type { Report } from "./protocol";

// A poll or a clock that a step started becomes the page's own this long after the step.
const REPEATS_OWNED_MS = 30_000;
// The inspector tells of a script that a step asked for only just after the step has ended.
const WATCHFUL_AFTER_STEP_MS = 300;
const MOST_REMEMBERED = 2000;

/** Something that a cause has started and that has not finished. */
export interface Work {
  /** How a person is told of it. Without this it may never come, and so it is never called pending. */
  what?: string;
  /** When it will finish, if that is known. */
  due?: number;
  /** A load, a confirmation and a replay of a version 1 recording do not wait for it. */
  slow?: boolean;
}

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
  deadline: number | undefined;
  closedAt: number | undefined;
  stirred = false;
  transitions = 0;
  readonly work = new Set<Work>();
  readonly onRelease: (() => void)[] = [];

  constructor(readonly kind: "page" | "load" | "call" | "gesture") {}

  /** Keeps the cause from settling until the returned function is called. */
  hold(work: Work): () => void {
    if (this.kind === "page" || (this.kind === "load" && work.slow)) return () => {};
    this.work.add(work);
    return () => this.work.delete(work) && this.wake();
  }

  wake(): void {
    for (const waiter of this.onRelease.splice(0)) waiter();
  }
}

/** What a task hands on to the tasks that it starts. */
export interface Context {
  cause: Cause;
  uncertain?: boolean;
  /** The latest timers that led here, by which one that sets itself again is recognised. */
  timers?: readonly string[];
  repeats?: boolean;
  isFrame?: boolean;
  /** Nobody asked for this, so no step in another frame can be behind it either. */
  pushed?: boolean;
}

export const PAGE = new Cause("page");
/** The most recently active comes last. */
export const openCauses = new Set<Cause>();
export let context: Context = { cause: PAGE };
export let current = PAGE;
/** Count the traced tasks of steps and of the page, to tell whether one ran between two moments. */
export const entries = { actor: 0, page: 0, frames: 0 };

/** The last traced task of a step, and of anybody. */
export const lastRan = { actor: { cause: PAGE, at: 0 }, any: { cause: PAGE, at: 0 } };

export const hooks = {
  /** Reads what has changed so far. Left undefined, `thorough` is decided by who leaves and who comes. */
  boundary(_next: Cause, _thorough?: boolean): void {},
  /** Looks for a clue to who is behind a task that nothing has traced. */
  untraced(): void {},
  /** Returns who is likeliest to be behind such a task, if there is a better guess than the open steps. */
  expected: (): Context | undefined => undefined,
  /** Returns whether the page has lately been changing itself in tasks that nothing traced. */
  hasUntracedActivity: () => false,
};

const history: { at: number; cause: Cause }[] = [];
const recent = new Map<number, Cause>();
let inTask = false;
let leaving = false;
let watchfulUntil = 0;

export function report(message: Report, cause: Cause = current): void {
  post({ ...message, cause: cause.id });
}

export function isActor(cause: Cause): boolean {
  return cause.kind === "call" || cause.kind === "gesture";
}

export function activeCauses(): Cause[] {
  return [...openCauses].filter((cause) => !cause.dormant);
}

export function causeWithId(id: number | null): Cause | undefined {
  return recent.get(id ?? -1);
}

/** Returns who was running at a moment. The clock is coarse, so a step wins a tie. */
export function causeAt(time: number): Cause {
  const last = history.findLastIndex(({ at }) => at <= time);
  const tied = history[last]?.at === time ? history.slice(Math.max(0, last - 1), last + 1) : [];
  return (tied.find(({ cause }) => isActor(cause)) ?? history[last])?.cause ?? PAGE;
}

/** Returns the context in which to run work that is being started now. */
export function here(): Context {
  if (!inTask) hooks.untraced();
  return context;
}

/** With `begunAlready`, the browser has changed a control before telling us, and that belongs to this cause. */
export function begin(kind: Cause["kind"], begunAlready = false): Cause {
  const cause = new Cause(kind);
  here();
  hooks.boundary(cause, !begunAlready);
  recent.set(cause.id, cause);
  if (recent.size > MOST_REMEMBERED) recent.delete(recent.keys().next().value ?? 0);
  openCauses.add(cause);
  become({ cause });
  enter(cause);
  return cause;
}

export function isLatest(cause: Cause): boolean {
  return cause.id === lastId;
}

export function close(cause: Cause): void {
  openCauses.delete(cause);
  cause.closedAt = now();
  if (isActor(cause)) watchFor(WATCHFUL_AFTER_STEP_MS);
  enterLikeliest();
}

/** Has the page's tasks read one by one for a while, although no step is open. */
export function watchFor(ms: number): void {
  watchfulUntil = Math.max(watchfulUntil, now() + ms);
}

export function enter(cause: Cause): void {
  resume({ cause });
}

/** Enters a task's context, also long after its step has ended. */
export function resume(wanted: Context): void {
  here();
  const cause = ownerOf(wanted);
  switchTo(
    cause === wanted.cause ? wanted : { ...wanted, cause, uncertain: wanted.uncertain && cause !== PAGE },
  );
  entries[isActor(cause) ? "actor" : wanted.isFrame ? "frames" : "page"]++;
  lastRan.any = { cause, at: now() };
  if (isActor(cause)) lastRan.actor = lastRan.any;
  if (openCauses.delete(cause)) openCauses.add(cause);
  inTask = true;
  if (leaving || (cause === PAGE && openCauses.size === 0 && now() > watchfulUntil)) return;
  leaving = true;
  afterTask(leave);
}

export function ownerOf({ cause, repeats }: Context): Cause {
  const heir = cause.successor ?? cause;
  if (openCauses.has(heir)) return heir;
  return isActor(heir) && !(repeats && now() - (heir.closedAt ?? 0) > REPEATS_OWNED_MS) ? heir : PAGE;
}

function leave(): void {
  leaving = inTask = false;
  lastRan.any.at = now();
  const next = likeliest();
  // A step that is about to end is read then, and a load is the page's anyway.
  const isReadSoon = current.kind === "load" || (current.settling && current.work.size === 0);
  if (next.cause === current && !next.uncertain === !context.uncertain && !isReadSoon)
    hooks.boundary(current, undefined);
  switchTo(next);
}

/** Between traced tasks, whatever happens is credited to the step that was last active. */
function likeliest(): Context {
  const active = activeCauses();
  const cause = active.at(-1) ?? PAGE;
  const uncertain = active.length > 1 || (isActor(cause) && hooks.hasUntracedActivity());
  return hooks.expected() ?? { cause, uncertain };
}

export function enterLikeliest(): void {
  switchTo(likeliest());
}

function switchTo(next: Context): void {
  if (next.cause !== current || !next.uncertain !== !context.uncertain) hooks.boundary(next.cause, undefined);
  become(next);
}

/** Makes a context current with no reading first, so that it gets the changes that have not been read yet. */
export function become(next: Context, since = 0): void {
  if (next.cause !== current) {
    history.push({ at: since ? Math.max(since, history.at(-1)?.at ?? 0) : now(), cause: next.cause });
    if (history.length > 2 * MOST_REMEMBERED) history.splice(0, MOST_REMEMBERED);
  }
  context = next;
  current = next.cause;
}

/** Lets `heir` take over from the current cause. */
export function handOver(heir: Cause): void {
  current.successor = heir;
  become({ cause: heir });
}
