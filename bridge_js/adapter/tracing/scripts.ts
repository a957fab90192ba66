/**
 * Follows a cause into the scripts that it loads. `import()` cannot be wrapped, so the inspector tells us what
 * is being fetched, and the browser's resource timing tells who asked for it.
 */

import {
  become,
  type Cause,
  type Context,
  causeAt,
  causeWithId,
  current,
  enterLikeliest,
  hooks,
  isActor,
  ownerOf,
  watchFor,
} from "../causes";
import { now, setTimer } from "../natives";
import { reopen } from "../settling";
import { noteMixed } from "../state/noise";
import { hasUnreadTask } from "./boundaries";

// A script runs a few tasks after its last byte. Several short timers stretch on a busy page, as those tasks do.
const RUNS_WITHIN_ROUNDS = 6;
const ROUND_MS = 4;
// A hidden tab's timers are slow although it is not busy.
const RUNS_AT_LATEST_MS = 500;
const WATCH_MS = 30_000;
const AS_SCRIPT = /^(script|link|other)$/;

const loading = new Map<string, (() => void)[]>();
let arrived: { context: Context; until: number } | undefined;

export function followScripts(): void {
  const observer = new PerformanceObserver((list) => absorb(list.getEntries()));
  observer.observe({ type: "resource" });
  hooks.untraced = () => absorb(observer.takeRecords());
  hooks.expected = () => (arrived && now() < arrived.until ? arrived.context : undefined);
}

/** Makes a step that has just settled wait for these, and for those that have arrived and have yet to run. */
export function awaitScripts(id: number, urls: string[]): boolean {
  const cause = causeWithId(id);
  if (!cause) return false;
  for (const url of urls) {
    loading.set(url, [...(loading.get(url) ?? []), cause.hold({ what: `the script ${url}`, slow: true })]);
  }
  linger(cause.hold({ slow: true }));
  if (urls.length > 0) watchFor(WATCH_MS);
  reopen(cause);
  enterLikeliest();
  return true;
}

export function scriptLoaded(url: string): void {
  loading.get(url)?.forEach(linger);
  loading.delete(url);
}

function linger(release: () => void): void {
  const until = now() + RUNS_AT_LATEST_MS;
  let rounds = 0;
  const next = () => (rounds++ < RUNS_WITHIN_ROUNDS && now() < until ? setTimer(next, ROUND_MS) : release());
  next();
}

function absorb(entries: PerformanceEntryList): void {
  for (const entry of entries as PerformanceResourceTiming[]) {
    if (
      !AS_SCRIPT.test(entry.initiatorType) ||
      !/script|css/.test(Reflect.get(entry, "contentType") || "script")
    )
      continue;
    const asker = ownerOf({ cause: causeAt(entry.startTime) });
    if (isActor(asker) || isActor(current)) adopt(asker, entry.responseEnd);
  }
}

/** The script may have run already, so what has not been read yet is its doing. */
function adopt(cause: Cause, since: number): void {
  const rival = hooks.expected();
  const uncertain = rival && (rival.cause !== cause || rival.uncertain);
  if (cause !== current && hasUnreadTask()) noteMixed(true);
  const context = { cause, uncertain };
  arrived = { context, until: now() + RUNS_AT_LATEST_MS };
  become(context, since);
  linger(() => {
    if (arrived?.context === context) arrived = undefined;
    enterLikeliest();
  });
}
