/**
 * For the race search alone: holds back the timers and responses of the lane that is moving, so that another
 * lane can go first. Until a lane is named, everything passes through. inspector/core/page/scheduling_control.py is the caller.
 */

import { begin, type Cause, current, enter, openCauses } from "./causes";
import { apply, intercept, now } from "./natives";
import { config } from "./protocol";
import { isBusy, quiet, settle } from "./settling";
import { refresh } from "./state/flush";

// A longer timer is a toast or a deadline. It stays parked unless a call has nothing else to wait for.
const PARKED_FROM_MS = 1000;
const MOST_TIDYING_ROUNDS = 100;
const HASTE = 50;
const TIMER = "a timer";
// Far from the ids that the browser gives out.
let lastTimerId = 2 ** 30;

interface Held {
  lane: string;
  cause: Cause;
  what: string;
  /** On a clock that advances only as timers are released. */
  due: number;
  parked: boolean;
  immediate: boolean;
  resume(): void;
}

const held = new Map<number, Held>();
const callers = new Map<Cause, string | null>();
let mover: string | null = null;
let clock = 0;

const holding = () => mover !== null && (current.kind === "call" || current.kind === "gesture");

/** A lane's timers are not sat out, and neither is an animation that its step would wait for. */
export function hasten(animation: Animation, leftMs: number): void {
  if (mover !== null && leftMs < config.settle * 1000) animation.playbackRate *= HASTE;
}

/** Notes who is acting now, and returns the way to hold that lane's work once it is ready. */
function claim(what: string, delay = 0): (resume: () => void) => number {
  const id = ++lastTimerId;
  const work = {
    lane: mover ?? "",
    cause: current,
    what,
    due: clock + delay,
    parked: delay >= PARKED_FROM_MS,
    immediate: what === TIMER && delay === 0,
  };
  return (goOn) => {
    held.set(id, { ...work, resume: goOn });
    return id;
  };
}

function isAnswering(lane: string): boolean {
  return [...openCauses].some((cause) => callers.get(cause) === lane && !cause.settling && !cause.dormant);
}

function nextOf(lane: string): [number, Held] | undefined {
  const own = [...held].filter(([, work]) => work.lane === lane);
  const ready = own.filter(([, work]) => !work.parked || (!work.cause.settling && isAnswering(lane)));
  return ready.sort(
    ([firstId, first], [secondId, second]) => first.due - second.due || firstId - secondId,
  )[0];
}

function resume(id: number, work: Held): void {
  held.delete(id);
  clock = Math.max(clock, work.due);
  if (openCauses.has(work.cause)) enter(work.cause);
  else settle(begin("gesture"));
  try {
    work.resume();
  } catch (error) {
    reportError(error);
  }
}

/** Resolves once only held work is left, or the time for settling has run out. */
async function idle(): Promise<void> {
  const deadline = now() + config.settle * 1000;
  for (let busy = [...openCauses]; busy.length > 0; ) {
    const finished = await Promise.all(busy.map((cause) => quiet(cause, deadline, true)));
    busy = finished.includes(false) ? [] : [...openCauses].filter((cause) => isBusy(cause, deadline, true));
  }
}

function noteCallers(): void {
  for (const cause of openCauses) if (cause.kind === "call" && !callers.has(cause)) callers.set(cause, mover);
}

export const scheduling = {
  /** What starts from now on is this lane's. With null, nothing is held. */
  move(lane: string | null): void {
    noteCallers();
    mover = lane;
  },

  /** Lets the lane's earliest held work go on. With `last`, what that starts is not held. */
  release(lane: string, last: boolean): void {
    scheduling.move(last ? null : lane);
    const next = nextOf(lane);
    if (next) resume(...next);
  },

  /** Waits until only held work is left, reports the state, and says where each lane stands. */
  async rest(lanes: string[]) {
    for (let round = 0; round < MOST_TIDYING_ROUNDS; round++) {
      await idle();
      // Tidying up right after an answer, as frameworks do, leaves no gap for anyone to act in.
      const tidying = [...held].find(([, work]) => work.immediate && work.cause.settling);
      if (!tidying) break;
      resume(...tidying);
    }
    noteCallers();
    refresh();
    return lanes.map((lane) => ({ held: nextOf(lane)?.[1].what ?? null, answering: isAnswering(lane) }));
  },

  /** Leaves only `local` in storage, and keeps the page from saving more as it unloads. */
  async forget(local: Record<string, Record<string, string>>): Promise<string | null> {
    mover = null;
    try {
      sessionStorage.clear();
      localStorage.clear();
      for (const [key, value] of Object.entries(local[location.origin] ?? {}))
        localStorage.setItem(key, value);
      Storage.prototype.setItem = () => {};
      window.name = window === top ? "" : window.name;
      return (await indexedDB.databases()).length > 0 ? location.origin : null;
    } catch {
      // A sandboxed frame has no storage.
      return null;
    }
  },
};

export function watchScheduling(): void {
  intercept(window, "setTimeout", (schedule, args) => {
    const [callback, delay, ...rest] = args;
    if (!holding() || typeof callback !== "function") return schedule(...args);
    return claim(TIMER, Math.max(0, Number(delay) || 0))(() => apply(callback, window, rest));
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    intercept(window, name, (clear, args) => (held.delete(args[0]) ? undefined : clear(...args)));
  }
  intercept(window, "fetch", (fetch, args) => {
    if (!holding()) return fetch(...args);
    const hold = claim("a response");
    return fetch(...args).finally(() => new Promise<void>((goOn) => hold(goOn)));
  });
  holdXmlHttp();
}

/** Its events reach the page's listeners before ours, so it is the sending that is held. */
function holdXmlHttp(): void {
  const blocking = new WeakSet<XMLHttpRequest>();
  const unsent = new WeakMap<XMLHttpRequest, number>();
  intercept(XMLHttpRequest.prototype, "open", (open, args, xhr) => {
    held.delete(unsent.get(xhr) ?? 0);
    if (args.length > 2 && !args[2]) blocking.add(xhr);
    return open(...args);
  });
  intercept(XMLHttpRequest.prototype, "abort", (abort, _, xhr) => {
    // Only a request that has been sent tells its listeners that it was aborted.
    const id = unsent.get(xhr) ?? 0;
    held.get(id)?.resume();
    held.delete(id);
    return abort();
  });
  intercept(XMLHttpRequest.prototype, "send", (send, args, xhr) => {
    if (!holding() || blocking.has(xhr)) return send(...args);
    unsent.set(
      xhr,
      claim("a request")(() => send(...args)),
    );
  });
}
