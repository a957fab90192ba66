/**
 * Tracing keeps a clock out of a call, except where the two cannot be read apart: in one React render, or in one
 * scan of a mutable object. There, a value that the page's timers keep changing is left to the page.
 */

import { activeCauses, current, entries, hooks, isActor, PAGE } from "../causes";
import { now } from "../natives";
import { config, type Edit } from "../protocol";

const RESTLESS_AFTER = 3;
const MOST_PATHS = 2000;
// A value has come to rest once it has missed this many of its beats, with some grace for a busy page.
const MISSED_BEATS = 3;
const GRACE_MS = 1000;
const UNTRACED_MEMORY_MS = 10_000;

interface Beat {
  count: number;
  tick: number;
  at: number;
  interval: number;
}

const beats = new Map<string, Beat>();
let ticksAtRender: number | undefined;
let mixed: { isDoubtful: boolean; untilScan: boolean } | undefined;
let untraced: number[] = [];
let tasksAtRead = 0;

hooks.hasUntracedActivity = () => untraced.length > 1 && now() - (untraced[0] ?? 0) < UNTRACED_MEMORY_MS;

const pageTasks = () => entries.page + entries.frames;

/** The next reading holds the page's changes as well as a step's. Animation frames alone are not `isDoubtful`. */
export function noteMixed(isDoubtful: boolean, untilScan = false): void {
  mixed = {
    isDoubtful: isDoubtful || Boolean(mixed?.isDoubtful),
    untilScan: untilScan || Boolean(mixed?.untilScan),
  };
}

export function isMixed(): boolean {
  return mixed?.untilScan === true && activeCauses().some(isActor);
}

/** React shows a tick only with its next render, so a tick that came after this one is still to be seen. */
export function noteRender(): void {
  ticksAtRender = pageTasks();
}

export function separateNoise(edits: Edit[], thorough: boolean) {
  const mix = mixed;
  if (thorough || !mix?.untilScan) mixed = undefined;
  const tasks = pageTasks() + entries.actor;
  if (current === PAGE && !thorough && edits.length > 0 && tasks === tasksAtRead)
    untraced = [...untraced.slice(-1), now()];
  tasksAtRead = tasks;
  const ticking: Edit[] = [];
  const caused = edits.length > 0 && (current === PAGE || mix) ? withoutTicks(edits, ticking) : edits;
  // A scan that was put off leaves no doubt about what a store or the screen announced meanwhile.
  const isShared = current !== PAGE && mix !== undefined && (thorough || !mix.untilScan);
  const isDoubtful =
    isShared &&
    ((mix.isDoubtful && ticking.length === 0) || caused.some((edit) => beats.has(edit[1].join("\n"))));
  return { ticking, caused, isDoubtful };
}

function withoutTicks(edits: Edit[], ticking: Edit[]): Edit[] {
  const ticks = pageTasks();
  const at = now();
  const drawn = (edit: Edit) => /component|screen/.test(config.roots[edit[1][0] as string] ?? "");
  const ticksDrawn = ticksAtRender ?? ticks;
  if (edits.some(drawn)) ticksAtRender = undefined;
  return edits.filter((edit) => {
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
}
