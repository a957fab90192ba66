/** Decides how much to read when the cause changes. A mutable object announces nothing, and must be scanned. */

import { type Cause, current, entries, hooks, isActor, openCauses, PAGE } from "../causes";
import { now } from "../natives";
import { isMixed, noteMixed } from "../state/noise";
import { isPaused, readState } from "../state/reporting";
import { interruptTyping } from "../typing";
import { claimAll } from "./animations";

// Scans between a step and the page's own tasks take at most this share of the time, once they are slow.
const TIME_SHARE = 1 / 4;
const FREE_SCAN_MS = 3;

let nextScanAt = 0;
let durations = [0, 0, 0, 0];
let scanned = { ...entries };

export function readAtBoundaries(): void {
  hooks.boundary = read;
}

/** Returns whether a traced task has run since the last scan. */
export function hasUnreadTask(): boolean {
  return (
    scanned.page !== entries.page || scanned.actor !== entries.actor || scanned.frames !== entries.frames
  );
}

function read(next: Cause, wanted?: boolean): void {
  interruptTyping(next);
  const leavesPage = current === PAGE;
  const isNeeded = isActor(current) || isActor(next) || next === current;
  // An open step is scanned when it ends, so it can afford to share a scan with the page.
  const canShare =
    leavesPage || ((next === PAGE || next === current) && openCauses.has(current) && !current.dormant);
  const isDeferred = canShare && (now() < nextScanAt || (leavesPage && isMixed()));
  const thorough = !isPaused() && (wanted ?? (isNeeded && !isDeferred));
  const started = now();
  readState(thorough);
  if (isActor(next) && !openCauses.has(next) && next !== current) claimAll();
  if (thorough) {
    scanned = { ...entries };
    // On a busy machine any one scan can be slow, whatever the size of the state.
    durations = [...durations.slice(1), now() - started];
    const spent = Math.min(...durations);
    nextScanAt = spent > FREE_SCAN_MS ? started + spent / TIME_SHARE : 0;
  } else if (
    leavesPage &&
    isActor(next) &&
    (scanned.page !== entries.page || scanned.frames !== entries.frames)
  ) {
    noteMixed(wanted === undefined && scanned.page !== entries.page, true);
  }
}
