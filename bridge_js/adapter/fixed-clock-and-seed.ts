/** The one thing that the adapter alters, and only when asked: the clock and the random numbers. */

import { intercept } from "./natives";

/** Timers still run; only the date stands still. */
export function fixClock(time: number): void {
  Date.now = () => time;
  window.Date = new Proxy(Date, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [time], newTarget),
    apply: (target) => new target(time).toString(),
  });
}

export function seedRandom(seed: number): void {
  let state = seed >>> 0;
  // A Weyl sequence through a multiply-and-shift mixer: small, and even enough for ids.
  const next = () => {
    state = (state + 0x9e3779b9) >>> 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const remixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((remixed ^ (remixed >>> 16)) >>> 0) / 2 ** 32;
  };
  const below = (limit: number) => Math.floor(next() * limit);
  Math.random = next;
  intercept(Crypto.prototype, "getRandomValues", (fill, [array]) => {
    const bytes = new Uint8Array(fill(array).buffer, array.byteOffset, array.byteLength);
    bytes.set(bytes.map(() => below(256)));
    return array;
  });
  intercept(Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx".replace(/x/g, () => below(16).toString(16)),
  );
}
