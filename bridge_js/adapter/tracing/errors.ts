/** The inspector hears of console messages and errors from the browser. This tells it whose they are. */

import { type Cause, here, lastRan, report } from "../causes";
import { intercept, listen, now } from "../natives";
import { deliver } from "../outbox";
import { isPaused } from "../state/reporting";

const METHODS = "log info debug warn error assert trace dir table count timeLog timeEnd group groupCollapsed";
// A rejection is reported in a task of its own, soon after the one that made it.
const REJECTION_MS = 10;

let told = "";

export function attributeErrors(): void {
  for (const method of METHODS.split(" ")) {
    intercept(console, method, (log, args) => {
      tell(here().cause);
      return log(...args);
    });
  }
  listen(window, "error", () => tell(here().cause));
  listen(window, "unhandledrejection", () => tell(rejecter()));
}

function rejecter(): Cause {
  const { actor, any } = lastRan;
  return now() - actor.at < REJECTION_MS
    ? actor.cause
    : now() - any.at < 10 * REJECTION_MS
      ? any.cause
      : here().cause;
}

function tell(cause: Cause): void {
  const typing = isPaused();
  if (told === `${cause.id} ${typing}`) return;
  told = `${cause.id} ${typing}`;
  report({ type: "running", typing }, cause);
  deliver();
}
