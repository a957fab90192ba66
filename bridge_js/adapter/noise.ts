/**
 * Tracing keeps a clock out of a call, except where the two cannot be read apart: in one React render, or in one
 * scan of a mutable object. There, a value that the page's timers keep changing is left to the page.
 */

import { current, PAGE } from "./causes";
import { now } from "./natives";
import { config, type Edit } from "./protocol";

const RESTLESS_AFTER = 3;
const MOST_PATHS = 2000;
// A value has come to rest once it has missed this many of its beats, with some grace for a busy page.
const MISSED_BEATS = 3;
const GRACE_MS = 1000;

interface Beat {
  count: number;
  tick: number;
  at: number;
  interval: number;
}

const beats = new Map<string, Beat>();
let ticks = 0;
let ticksAtRender: number | undefined;

export function countTick(): void {
  ticks++;
}

/** React shows a tick only with its next render, so a tick that came after this one is still to be seen. */
export function noteRender(): void {
  ticksAtRender = ticks;
}

export function separateNoise(edits: Edit[]): { ticking: Edit[]; caused: Edit[] } {
  const ticking: Edit[] = [];
  if (ticks === 0 || (current !== PAGE && beats.size === 0)) return { ticking, caused: edits };
  const at = now();
  const drawn = (edit: Edit) => /component|screen/.test(config.roots[edit[1][0] as string] ?? "");
  const ticksDrawn = ticksAtRender ?? ticks;
  if (edits.some(drawn)) ticksAtRender = undefined;
  const caused = edits.filter((edit) => {
    // An edit with a position adds a key, which no clock does.
    if (edit[0] !== "set" || edit.length > 3) return true;
    const path = edit[1].join("\n");
    const beat = beats.get(path);
    // No timer has run since the value last changed, so this is somebody's doing.
    if (beat?.tick === ticks) return true;
    const going = beat && at - beat.at < beat.interval * MISSED_BEATS + GRACE_MS ? beat : undefined;
    if (current !== PAGE && (going?.count ?? 0) < RESTLESS_AFTER) return true;
    if (!beat && beats.size >= MOST_PATHS) beats.delete(beats.keys().next().value ?? "");
    const tick = drawn(edit) ? ticksDrawn : ticks;
    beats.set(path, { count: (going?.count ?? 0) + 1, tick, at, interval: at - (beat?.at ?? at) });
    if (current !== PAGE) ticking.push(edit);
    return current === PAGE;
  });
  return { ticking, caused };
}
