/** Follows a cause into the timers, frames, renders and navigations that it starts. */

import { activeCauses, type Cause, current, enter, entries, PAGE } from "./causes";
import { apply, intercept, listen, setTimer } from "./natives";
import { deliver, deliverEagerly } from "./outbox";
import { notePageTimer, readState } from "./state-reporting";

const LONGEST_AWAITED_TIMER_MS = 1000;
// A clock or an animation that starts with the page never ends, so loading owns only its first few rounds.
const ROUNDS_OWNED_BY_LOAD = 4;
// A submitted form starts to navigate in a later task.
const SUBMIT_GRACE_MS = 50;

let round = 0;

export function followTasks(): void {
  const timers = new Map<number, () => void>();
  followScheduler("setTimeout", timers, ["clearTimeout", "clearInterval"]);
  followScheduler("setInterval", timers, []);
  followScheduler("requestAnimationFrame", new Map(), ["cancelAnimationFrame"]);
  followMessageChannels();
  followDatabases();
  followNavigations();
  followFrames();
  followDialogs();
}

function followScheduler(name: string, holds: Map<number, () => void>, cancellers: string[]): void {
  const repeats = name === "setInterval";
  const release = (id: number) => {
    holds.get(id)?.();
    holds.delete(id);
  };
  intercept(window, name, (schedule, args) => {
    const [callback, ...rest] = args;
    if (typeof callback !== "function") return schedule(...args);
    const nextRound = round + 1;
    const endless = current.kind === "load" && (repeats || nextRound > ROUNDS_OWNED_BY_LOAD);
    const cause = endless ? PAGE : current;
    const id: number = schedule(
      function (this: unknown, ...passed: unknown[]) {
        enter(cause);
        if (current === PAGE) notePageTimer();
        if (!repeats) release(id);
        round = current.kind === "load" ? nextRound : round;
        return apply(callback, this, passed);
      },
      ...rest,
    );
    const stalled = name === "requestAnimationFrame" && document.hidden;
    if (cause !== PAGE && !stalled && !(rest[0] >= LONGEST_AWAITED_TIMER_MS)) holds.set(id, cause.hold());
    return id;
  });
  for (const canceller of cancellers) {
    intercept(window, canceller, (cancel, args) => {
      release(args[0]);
      return cancel(...args);
    });
  }
}

/** React and others schedule their renders by posting to a channel of their own. */
function followMessageChannels(): void {
  const inFlight = new WeakMap<MessagePort, { cause: Cause; entries: number }[]>();
  const connect = (sender: MessagePort, receiver: MessagePort) => {
    inFlight.set(sender, []);
    listen(receiver, "message", () => {
      const posted = inFlight.get(sender)?.shift();
      if (!posted) return;
      // A render that the page had already asked for also shows what a call has changed since.
      const joined = posted.cause === PAGE && posted.entries !== entries ? activeCauses().at(-1) : undefined;
      enter(joined ?? posted.cause, joined !== undefined);
      current.stirred = true;
    });
  };
  window.MessageChannel = new Proxy(MessageChannel, {
    construct(target, args, newTarget) {
      const channel: MessageChannel = Reflect.construct(target, args, newTarget);
      connect(channel.port1, channel.port2);
      connect(channel.port2, channel.port1);
      return channel;
    },
  });
  intercept(MessagePort.prototype, "postMessage", (send, args, port) => {
    // A port whose other end went to a worker is never heard again.
    if ((inFlight.get(port)?.push({ cause: current, entries }) ?? 0) > 100) inFlight.delete(port);
    current.stirred = true;
    return send(...args);
  });
}

/** The same promise, but the cause waits for it and is current again when it settles. */
export function follow<T>(promise: Promise<T>): Promise<T> {
  const cause = current;
  const release = cause.hold();
  return promise.finally(() => {
    enter(cause);
    release();
  });
}

/** Holds the current cause until one of the events fires, and enters it for that event's listeners. */
export function followUntil(target: EventTarget, ...types: string[]): void {
  const cause = current;
  const release = cause.hold();
  for (const type of types) {
    listen(target, type, () => {
      enter(cause);
      release();
    });
  }
}

function followDatabases(): void {
  intercept(IDBDatabase.prototype, "transaction", (open, args) => {
    const transaction: IDBTransaction = open(...args);
    if (current !== PAGE) followUntil(transaction, "complete", "abort");
    return transaction;
  });
}

/** A frame that a call or a gesture adds may bring tools, so its load is waited for. */
function followFrames(): void {
  new MutationObserver((records) => {
    if (current.kind !== "call" && current.kind !== "gesture") return;
    for (const added of records.flatMap((record) => [...record.addedNodes])) {
      if (!(added instanceof Element) || !added.isConnected) continue;
      for (const frame of added instanceof HTMLIFrameElement ? [added] : added.querySelectorAll("iframe")) {
        if ((/^https?:/.test(frame.src) || frame.srcdoc) && frame.loading !== "lazy")
          followUntil(frame, "load");
      }
    }
  }).observe(document, { subtree: true, childList: true });
}

/** A dialog stops the page, so whatever led up to it is sent first. */
function followDialogs(): void {
  for (const name of ["alert", "confirm", "prompt"]) {
    intercept(window, name, (show, args) => {
      readState(true);
      deliver();
      return show(...args);
    });
  }
}

let releaseNavigation = () => {};

/** A navigation is over, and this document is still here. */
export function stay(): void {
  releaseNavigation();
  deliverEagerly(false);
}

function followNavigations(): void {
  listen<NavigateEvent>(navigation, "navigate", (event) => {
    if (event.destination.sameDocument || event.downloadRequest !== null) return;
    // Never released if the page does go: the inspector carries the cause over to the next document.
    releaseNavigation = current.hold();
    readState(true);
    deliverEagerly(true);
  });
  listen(navigation, "navigateerror", stay);
  listen(navigation, "navigatesuccess", stay);
  listen(window, "submit", (event) => {
    const submitted = current.hold();
    setTimer(() => (event.defaultPrevented ? submitted() : setTimer(submitted, SUBMIT_GRACE_MS)));
  });
  listen(window, "pagehide", () => deliverEagerly(true));
}
