/** Waits for what a cause has started, and says what is still pending when the wait ends. */

import { type Cause, close, current, enter, hooks, isLatest, openCauses, report } from "./causes";
import { afterTurn, clearTimer, now, setTimer } from "./natives";
import { deliver } from "./outbox";
import { config } from "./protocol";

const MOST_LISTED = 20;

const turn = () => new Promise<void>(afterTurn);

export function pendingOf(cause: Cause): string[] {
  return [...new Set([...cause.work].flatMap(({ what }) => what ?? []))].slice(0, MOST_LISTED);
}

export function isBusy(cause: Cause, deadline: number, patient: boolean): boolean {
  for (const { due = 0, slow } of cause.work) if (due <= deadline && (patient || !slow)) return true;
  return false;
}

/** Closes the cause once nothing that it started is pending. A cause that started nothing waits two turns. */
export function settle(cause: Cause): Promise<void> {
  cause.settling ??= (async () => {
    cause.deadline ??= now() + config.settle * 1000;
    // Reading can bring more work to light, such as an animation that a new class has started.
    do await quietThenRead(cause, cause.deadline);
    while (now() < cause.deadline && isBusy(cause, cause.deadline, config.patient));
    close(cause);
    if (tell(cause)) reportLateEnd(cause);
  })();
  return cause.settling;
}

/** Opens a cause that has settled, to wait once more. */
export function reopen(cause: Cause): void {
  if (!openCauses.has(cause)) cause.settling = undefined;
  openCauses.add(cause);
  settle(cause);
}

/** Carries on with a gesture that has settled, unless somebody else has acted since. */
export function continueGesture(cause: Cause): void {
  if (!isLatest(cause)) return;
  cause.deadline = undefined;
  reopen(cause);
  enter(cause);
}

/** Resolves to false if the time ran out first. */
export async function quiet(
  cause: Cause,
  deadline = now() + config.settle * 1000,
  patient = false,
): Promise<boolean> {
  let spareTurns = 2;
  for (let quietTurns = 0; quietTurns < 2; ) {
    if (now() >= deadline && spareTurns-- === 0) return false;
    if (now() < deadline && isBusy(cause, deadline, patient)) {
      const timer = setTimer(() => cause.wake(), Math.ceil(deadline - now()));
      await released(cause);
      clearTimer(timer);
      quietTurns = 0;
      if (isBusy(cause, deadline, patient)) continue;
    }
    cause.stirred = false;
    await turn();
    quietTurns = cause.stirred || isBusy(cause, deadline, patient) ? 0 : quietTurns + 1;
  }
  return true;
}

const released = (cause: Cause) => new Promise<void>((resolve) => cause.onRelease.push(resolve));

async function quietThenRead(cause: Cause, deadline: number): Promise<void> {
  await quiet(cause, deadline, config.patient);
  if (current === (cause.successor ?? cause)) hooks.boundary(current, true);
}

/** Returns whether anything is pending. */
function tell(cause: Cause): boolean {
  const pending = pendingOf(cause);
  report({ type: "settled", pending }, cause);
  deliver();
  return pending.length > 0;
}

async function reportLateEnd(cause: Cause): Promise<void> {
  const wait = cause.settling;
  while (pendingOf(cause).length > 0) {
    await released(cause);
    if (pendingOf(cause).length === 0) await quietThenRead(cause, now() + config.settle * 1000);
  }
  if (cause.settling === wait) tell(cause);
}
