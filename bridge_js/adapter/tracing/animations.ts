/** Waits for the animations and view transitions that a step starts, if they end. */

import { type Context, context, here, isActor, openCauses, PAGE, resume } from "../causes";
import { clearTimer, intercept, listen, now, setTimer } from "../natives";
import { hasten } from "../race-scheduling";
import { mutations, roots } from "../roots/ui";
import { afterRead } from "../state/reporting";
import { awaiting, preceded } from "./follow";

// One that is paused, or whose frames never come, is given up on this long after it should have ended.
const GRACE_MS = 1000;
const EVENTS =
  "transitionrun transitionstart transitionend transitioncancel animationstart animationiteration animationend animationcancel";

const claimed = new WeakSet<Animation>();
const byTarget = new WeakMap<EventTarget, Context>();
let searchedAt = 0;

export function followAnimations(): void {
  intercept(Element.prototype, "animate", (animate, args) => {
    const animation: Animation = animate(...args);
    claim(animation, here(), true);
    return animation;
  });
  intercept(Document.prototype, "startViewTransition", (start, [update, ...rest]) => {
    const starter = here();
    const entering = (callback: unknown) => preceded(callback, () => resume(starter));
    const given =
      typeof update?.update === "function"
        ? { ...update, update: entering(update.update) }
        : entering(update);
    const transition: ViewTransition = start(given, ...rest);
    const ended = awaiting({ what: "a view transition", slow: true });
    // Only `ready` is left alone, since the page must still hear of its rejection.
    transition.finished.then(ended, ended);
    return transition;
  });
  for (const type of EVENTS.split(" ")) {
    listen(window, type, ({ target }) =>
      resume(byTarget.get(target ?? window) ?? { cause: PAGE, isFrame: true }),
    );
  }
  afterRead(claimNew);
}

/** A change of style starts its animations unannounced, so they are looked for around a step. */
function claimNew(): void {
  if (searchedAt === mutations || ![context.cause, ...openCauses].some(isActor)) return;
  claimAll();
}

/** Whatever is running and unclaimed belongs to the current cause. */
export function claimAll(): void {
  if (searchedAt === mutations) return;
  searchedAt = mutations;
  for (const root of roots) for (const animation of root.getAnimations()) claim(animation, context, false);
}

function claim(animation: Animation, starter: Context, isScripted: boolean): void {
  if (claimed.has(animation)) return;
  claimed.add(animation);
  const effect = animation.effect as KeyframeEffect | null;
  const left = Number(effect?.getComputedTiming().endTime) - Number(animation.currentTime);
  const isSteps =
    isActor(starter.cause) && Number.isFinite(left) && animation.playState === "running" && !document.hidden;
  if (effect?.target && isSteps) byTarget.set(effect.target, starter);
  else if (effect?.target && !isActor(starter.cause)) byTarget.delete(effect.target);
  if (!isSteps && !isScripted) return;
  const work = { what: "an animation", slow: true, due: now() + left };
  const release = isSteps ? starter.cause.hold(work) : () => {};
  const timer = isSteps ? setTimer(release, left + GRACE_MS) : undefined;
  if (isSteps) hasten(animation, left);
  const entering = () => resume(starter);
  animation.finished.then(entering, () => {});
  for (const type of ["finish", "cancel"]) {
    listen(animation, type, () => {
      if (type === "finish") entering();
      clearTimer(timer);
      release();
    });
  }
}
