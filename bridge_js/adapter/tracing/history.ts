/** Follows a cause back and forward in the history, which the browser does in a later task. */

import { type Context, here, isActor, resume } from "../causes";
import { clearTimer, intercept, listen, setTimer } from "../natives";

// The move may be a frame's, and then this window never hears of it.
const PATIENCE_MS = 5000;

let move: { context: Context; end(): void } | undefined;

export function followHistory(): void {
  const distances: Record<string, (given: unknown) => number> = {
    back: () => -1,
    forward: () => 1,
    go: (delta) => Math.trunc(Number(delta)),
    traverseTo: (key) => navigation.entries().findIndex((entry) => entry.key === key) - place(),
  };
  for (const [method, distanceOf] of Object.entries(distances)) {
    for (const owner of [History.prototype, Navigation.prototype]) {
      intercept(owner, method, (go, args) => {
        const result = go(...args);
        expectMove(distanceOf(args[0]));
        return result;
      });
    }
  }
  listen<NavigateEvent>(navigation, "navigate", ({ navigationType, destination }) => {
    if (!move || navigationType !== "traverse") return;
    resume(move.context);
    // From here on it is a navigation like any other.
    if (!destination.sameDocument) move.end();
  });
  listen<NavigationCurrentEntryChangeEvent>(navigation, "currententrychange", ({ navigationType }) => {
    if (!move || navigationType !== "traverse") return;
    resume(move.context);
    move.end();
  });
  listen(navigation, "navigateerror", () => move?.end());
}

const place = () => navigation.currentEntry?.index ?? 0;

function expectMove(distance: number): void {
  const context = here();
  if (!isActor(context.cause) || !distance || !navigation.entries()[place() + distance]) return;
  move?.end();
  const release = context.cause.hold({ what: "a move in the history", slow: true });
  const end = () => {
    move = undefined;
    clearTimer(timer);
    release();
  };
  const timer = setTimer(end, PATIENCE_MS);
  move = { context, end };
}
