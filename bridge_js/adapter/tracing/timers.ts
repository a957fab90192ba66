/** Follows a cause into its timers and animation frames, and leaves the page's own polls and clocks to it. */

import { type Cause, type Context, here, isActor, ownerOf, PAGE, resume } from "../causes";
import { apply, intercept, now, sourceOf } from "../natives";
import { config } from "../protocol";

const SLOW_FROM_MS = 1000;
// A longer timer is an expiry, such as a session's or a cache's, and nobody counts it as unfinished work.
const EXPIRY_FROM_MS = 60_000;
// A timer this long that the page sets and each step puts off measures idleness.
const IDLE_FROM_MS = 10_000;
// A clock or an animation that starts with the page never ends, so loading owns only its first few rounds.
const ROUNDS_OWNED_BY_LOAD = 4;
const REMEMBERED_ROUNDS = 6;

interface Timer {
  callback: unknown;
  signature: string;
  /** It is a poll, a clock or an idle timer of the page's own. */
  isBackground: boolean;
  release(): void;
}

/** The page's background timers that each step has cancelled. */
const cancelled = new WeakMap<Cause, Set<string>>();
/** The signature under which a function is waiting to run as one of the page's background timers. */
const background = new WeakMap<object, string>();

export function followTimers(): void {
  const timers = new Map<number, Timer>();
  followScheduler("setTimeout", timers, ["clearTimeout", "clearInterval"]);
  followScheduler("setInterval", timers, []);
  followScheduler("requestAnimationFrame", new Map(), ["cancelAnimationFrame"]);
  followScheduler("requestIdleCallback", new Map(), ["cancelIdleCallback"]);
}

function followScheduler(name: string, timers: Map<number, Timer>, cancellers: string[]): void {
  const isInterval = name === "setInterval";
  const isFrame = name === "requestAnimationFrame";
  const takesDelay = name.startsWith("set");
  const forget = (id: number) => {
    const timer = timers.get(id);
    timers.delete(id);
    timer?.release();
    if (timer?.isBackground) background.delete(timer.callback as object);
    return timer;
  };
  intercept(window, name, (schedule, args) => {
    const [callback, ...rest] = args;
    if (typeof callback !== "function") return schedule(...args);
    const delay = takesDelay ? Math.max(0, Number(rest[0]) || 0) : 0;
    const signature = `${delay} ${sourceOf(callback)}`;
    const context = contextFor(callback, signature, delay, isInterval, isFrame);
    const { cause, repeats } = context;
    const id: number = schedule(
      function (this: unknown, ...passed: unknown[]) {
        resume(context);
        if (!isInterval) forget(id);
        else if (ownerOf(context) === PAGE) keepInBackground();
        return apply(callback, this, passed);
      },
      ...rest,
    );
    const timer: Timer = { callback, signature, isBackground: false, release() {} };
    const keepInBackground = () => {
      timer.release();
      timer.isBackground = true;
      // One loop of frames often serves all of a library's animations, whoever starts them.
      if (takesDelay) background.set(callback, signature);
    };
    timers.set(id, timer);
    if (cause === PAGE && (repeats || delay >= IDLE_FROM_MS)) keepInBackground();
    else if (
      cause !== PAGE &&
      delay < Math.max(EXPIRY_FROM_MS, config.settle * 1000) &&
      !(isFrame && document.hidden)
    ) {
      const what = takesDelay
        ? describe(delay, isInterval)
        : isFrame
          ? "animation frames"
          : "an idle callback";
      timer.release = cause.hold({
        what,
        due: now() + delay,
        slow: delay >= SLOW_FROM_MS || !(takesDelay || isFrame),
      });
    }
    return id;
  });
  for (const canceller of cancellers) {
    intercept(window, canceller, (cancel, args) => {
      const timer = forget(args[0]);
      const { cause } = here();
      if (timer?.isBackground && isActor(cause))
        cancelled.set(cause, (cancelled.get(cause) ?? new Set<string>()).add(timer.signature));
      return cancel(...args);
    });
  }
}

function contextFor(
  callback: object,
  signature: string,
  delay: number,
  isInterval: boolean,
  isFrame: boolean,
): Context {
  const parent = here();
  const earlier = parent.timers ?? [];
  const timers = [...earlier.slice(1 - REMEMBERED_ROUNDS), signature];
  const outlivesLoad =
    parent.cause.kind === "load" &&
    (isInterval || delay >= SLOW_FROM_MS || timers.length > ROUNDS_OWNED_BY_LOAD);
  // A render often cancels the page's clock and sets it again, which does not make it the step's.
  const restarted = cancelled.get(parent.cause)?.delete(signature) || background.get(callback) === signature;
  const repeats = restarted || isInterval || parent.repeats || earlier.includes(signature);
  const cause = outlivesLoad || restarted ? PAGE : ownerOf({ cause: parent.cause, repeats });
  return { cause, uncertain: parent.uncertain && cause !== PAGE, timers, repeats, isFrame };
}

function describe(delay: number, isInterval: boolean): string {
  return `a timer ${isInterval ? "that repeats every" : "of"} ${Math.round(delay)} ms`;
}
