/** Reads the state's sources and reports what changed, under the current cause. */

import { context, current, here, PAGE, report } from "../causes";
import { reportCut } from "../limits";
import { clearTimer, messageOf, now, setTimer } from "../natives";
import { isBacklogged, isConnected } from "../outbox";
import { config, type Edit, type Plain } from "../protocol";
import { cuts } from "./capture";
import { diff } from "./diff";
import { isMixed, separateNoise } from "./noise";

export interface Source {
  readonly root: string;
  /**
   * The root's value, or undefined while there is none. Called often, so it must return the very same
   * objects for what has not changed. Changes that nothing announces are looked for only when `thorough`.
   */
  read(thorough: boolean): Plain | undefined;
  /** For a source that knows its changes and not its whole value. */
  takeEdits?(): Edit[];
  /** The texts that have entered a live region since it was last read. */
  takeAnnouncements?(): string[];
}

export interface Action {
  action: string;
  rejected?: string;
}

const SOONEST_READ_MS = 50;
const POLL_MS = 500;
// Reading and polling each take at most this share of the page's time, however large the page.
const TIME_SHARE = 1 / 25;

const published = new Map<Source, Plain | undefined>();
const afterEachRead: ((thorough: boolean) => void)[] = [];
let scheduled: number | undefined;
let lastReadMs = 0;
let byTimer = false;
let unlistedActions = 0;
let paused: { action?: Action } | undefined;

export function addSource(source: Source): void {
  published.set(source, undefined);
}

export function afterRead(callback: (thorough: boolean) => void): void {
  afterEachRead.push(callback);
}

/** Asks for a read soon. One comes sooner if the cause changes. */
export function stateChanged(): void {
  byTimer ||= Boolean(context.timers || context.pushed);
  scheduled ??= setTimer(
    () => here() && readState(false),
    Math.max(SOONEST_READ_MS, lastReadMs / TIME_SHARE),
  );
}

/** Reads one source at once, so that its changes carry the action's name. In a flood, the next read has them. */
export function reportAction(source: Source, action: Action): void {
  if (paused) paused.action = action;
  else if (isBacklogged() || unlistedActions > 0) unlistedActions++;
  else if (isConnected() && here()) publish([source], false, action);
  stateChanged();
}

export function readState(thorough: boolean, action?: Action): void {
  clearTimer(scheduled);
  scheduled = undefined;
  if (paused || !isConnected()) return;
  const started = now();
  const flood = unlistedActions > 0 ? { action: `[cut: ${unlistedActions} actions as one]` } : undefined;
  unlistedActions = 0;
  publish(published.keys(), thorough, flood ?? action);
  for (const callback of afterEachRead) callback(thorough);
  byTimer = false;
  lastReadMs = now() - started;
}

/** Within a read that is not thorough, catches up with the changes that nothing announces. */
export function readUnannounced(): void {
  publish(
    [...published.keys()].filter((source) => config.roots[source.root] !== "screen"),
    true,
    undefined,
  );
}

/** While a person types, nothing is read: half a secret is not one that the inspector could recognise. */
export function pauseReading(): void {
  paused = {};
}

export function isPaused(): boolean {
  return paused !== undefined;
}

export function resumeReading(): void {
  const action = paused?.action;
  paused = undefined;
  readState(true, action);
}

export function pollState(): void {
  setTimer(
    () => {
      here();
      readState(true);
      pollState();
    },
    Math.max(POLL_MS, lastReadMs / TIME_SHARE),
  );
}

function publish(sources: Iterable<Source>, thorough: boolean, action: Action | undefined): void {
  const edits: Edit[] = [];
  let announced: string[] | undefined;
  // What a step has changed unannounced must wait for that step's own scan.
  const scanning = thorough && (current !== PAGE || !isMixed());
  for (const source of sources) {
    const value = readSafely(source, scanning);
    diff(published.get(source), value, [source.root], edits);
    published.set(source, value);
    if (source.takeEdits) edits.push(...source.takeEdits());
    announced = source.takeAnnouncements?.() ?? announced;
  }
  const { ticking, caused, isDoubtful } = separateNoise(edits, scanning);
  if (ticking.length > 0)
    report({ type: "transition", edits: ticking, uncertain: false, byTimer: true }, PAGE);
  if (caused.length === 0 && !action) return;
  current.transitions++;
  byTimer ||= Boolean(context.timers || context.pushed);
  const uncertain = Boolean(context.uncertain || isDoubtful);
  report({ type: "transition", edits: caused, ...action, uncertain, byTimer, announced });
}

function readSafely(source: Source, thorough: boolean): Plain | undefined {
  const cutsBefore = cuts;
  try {
    return source.read(thorough);
  } catch (error) {
    return `[threw: ${messageOf(error)}]`;
  } finally {
    // Hooks often hold a library's whole object graph, and nobody expects all of that.
    if (cuts > cutsBefore && config.roots[source.root] !== "component")
      reportCut("limit-reached/state", source.root);
  }
}
