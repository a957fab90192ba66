/** The `app` root: the expression that the user gave, or else what the site hands over through the hook. */

import {
  type AppLink,
  type AttachedApp,
  HOOK_NAME,
  type InspectorHook,
  READY_EVENT,
} from "../../sdk/src/hook";
import { report } from "../causes";
import { reportThreads } from "../chat-threads";
import { noteStored, storeChanged } from "../libraries/store-objects";
import { defineHidden, messageOf } from "../natives";
import type { Plain } from "../protocol";
import { Capturer } from "../state/capture";
import { addSource, afterRead, readState, reportAction, type Source, stateChanged } from "../state/reporting";
import { waitForPerson } from "../tools/calls";

// Set by a script of its own, so that a mistake in the expression cannot break the adapter.
const EXPRESSION = Symbol.for("webmcp-inspector.state");

export let attachedApp: AttachedApp | undefined;

let snapshots = new Capturer(false);
const evaluations = new Capturer(false);
let value: Plain | undefined;
let stale = false;
let screen: string | null = null;
let complained = false;

const source: Source = {
  root: "app",
  read(thorough) {
    const expression: (() => unknown) | undefined =
      window === top ? Reflect.get(window, EXPRESSION) : undefined;
    // Nothing says when a mutable object changes, and finding out costs a walk through all of it.
    if (expression && thorough) value = evaluate(expression);
    else if (!expression && (stale || thorough)) value = snapshots.capture(attachedApp?.snapshot());
    stale = false;
    return value;
  },
};

export function watch(): void {
  addSource(source);
  afterRead(reportScreen);
  afterRead((thorough) => reportThreads(attachedApp, thorough));
  const hook: InspectorHook = { version: 1, attach, waitForPerson };
  defineHidden(window, HOOK_NAME, hook);
  window.dispatchEvent(new Event(READY_EVENT));
}

function evaluate(expression: () => unknown): Plain | undefined {
  let problem = "it is undefined";
  try {
    const captured = evaluations.capture(expression());
    if (captured !== undefined) return captured;
  } catch (error) {
    problem = messageOf(error);
  }
  if (!complained && document.readyState === "complete") {
    complained = true;
    report({ type: "problem", code: "state-unreadable", detail: problem });
  }
  return undefined;
}

function attach(app: AttachedApp): AppLink {
  attachedApp = app;
  // Only a store promises not to change its objects in place.
  snapshots = new Capturer(app.storeState !== undefined, noteStored);
  report({ type: "app", name: String(app.name), map: app.map, redact: app.redact ?? [] });
  stale = true;
  stateChanged();
  return {
    transition({ action, rejected }) {
      if (attachedApp !== app) return;
      stale = true;
      storeChanged();
      reportAction(source, { action: String(action), rejected });
      reportThreads(app, false, String(action));
    },
    detach() {
      if (attachedApp !== app) return;
      attachedApp = undefined;
      readState(true);
    },
  };
}

function reportScreen(): void {
  let showing: string | null;
  try {
    showing = attachedApp?.screen?.() ?? null;
  } catch {
    return;
  }
  if (showing !== screen) report({ type: "screen", screen: showing === null ? null : String(showing) });
  screen = showing;
}
