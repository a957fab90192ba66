/** Follows a cause into the navigations, frames and dialogs that it starts. */

import { here, isActor } from "../causes";
import { intercept, listen, setTimer } from "../natives";
import { deliver, deliverEagerly } from "../outbox";
import { readState } from "../state/reporting";
import { followUntil } from "./follow";

// A submitted form starts to navigate in a later task.
const SUBMIT_GRACE_MS = 50;

/** A frame that a call or a gesture adds may bring tools, so its load is waited for. */
export function followFrames(): void {
  new MutationObserver((records) => {
    if (!isActor(here().cause)) return;
    for (const added of records.flatMap((record) => [...record.addedNodes])) {
      if (!(added instanceof Element) || !added.isConnected) continue;
      for (const frame of added instanceof HTMLIFrameElement ? [added] : added.querySelectorAll("iframe")) {
        if ((/^https?:/.test(frame.src) || frame.srcdoc) && frame.loading !== "lazy")
          followUntil(frame, ["load"], { what: "the loading of a frame" });
      }
    }
  }).observe(document, { subtree: true, childList: true });
}

/** A dialog stops the page, so whatever led up to it is sent first. */
export function followDialogs(): void {
  for (const name of ["alert", "confirm", "prompt"]) {
    intercept(window, name, (show, args) => {
      readState(true);
      deliver();
      return show(...args);
    });
  }
}

let releaseNavigation = () => {};

/** A navigation is over, and this document is still here. */
export function stay(): void {
  releaseNavigation();
  deliverEagerly(false);
}

export function followNavigations(): void {
  listen<NavigateEvent>(navigation, "navigate", (event) => {
    if (event.destination.sameDocument || event.downloadRequest !== null) return;
    // Never released if the page does go: the inspector carries the cause over to the next document.
    releaseNavigation();
    releaseNavigation = here().cause.hold({ what: `the navigation to ${event.destination.url}` });
    readState(true);
    deliverEagerly(true);
  });
  listen(navigation, "navigateerror", stay);
  listen(navigation, "navigatesuccess", stay);
  listen(window, "submit", (event) => {
    const submitted = here().cause.hold({ what: "the submitting of a form" });
    setTimer(() => (event.defaultPrevented ? submitted() : setTimer(submitted, SUBMIT_GRACE_MS)));
  });
  listen(window, "pagehide", () => deliverEagerly(true));
}
