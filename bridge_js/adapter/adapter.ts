/** Injected into every document before its own scripts. It observes, and leaves the page's behaviour alone. */

import { watchBindings } from "./bindings";
import { begin, onCauseBoundary, report, settle } from "./causes";
import { control } from "./control";
import { fixClock, seedRandom } from "./determinism";
import { interruptTyping, watchGestures } from "./gestures";
import { defineHidden, listen } from "./natives";
import { deliver } from "./outbox";
import { config } from "./protocol";
import { followRequests } from "./requests";
import { watchScheduling } from "./scheduling";
import { watchApp } from "./sources/app";
import { watchStorage, watchUrl } from "./sources/browser";
import { watchPinia } from "./sources/pinia";
import { watchReact } from "./sources/react";
import { watchRedux } from "./sources/redux";
import { pollState, readState } from "./state";
import { followTasks } from "./tasks";
import { api, watchTools } from "./tools";
import { watchUi } from "./ui/watch";

const CONTROL = "__webmcpInspector";

function frameName(): string {
  const element = window.frameElement;
  const file = location.pathname
    .split("/")
    .findLast(Boolean)
    ?.replace(/\.html?$/, "");
  const given = window.name || element?.id || element?.getAttribute("title");
  return given || `${file || location.hostname}${element ? ordinalOf(element) : ""}`;
}

/** Unnamed frames of one file are numbered as they stand in the page, since they load in any order. */
function ordinalOf(element: Element): string {
  const fileOf = (frame: Element) => frame.getAttribute("src")?.split(/[?#]/)[0]?.split("/").at(-1);
  const unnamed = [...element.ownerDocument.querySelectorAll("iframe:not([name], [id], [title])")];
  const place = unnamed.filter((frame) => fileOf(frame) === fileOf(element)).indexOf(element);
  return place > 0 && fileOf(element) ? ` ${place + 1}` : "";
}

function start(): void {
  defineHidden(window, CONTROL, control);
  const load = begin("load");
  report({ type: "hello", url: location.href, api, name: frameName(), late: config.late });
  deliver();
  onCauseBoundary((thorough, next) => {
    interruptTyping(next);
    readState(thorough);
  });

  if (config.clock !== null) fixClock(config.clock);
  if (config.seed !== null) seedRandom(config.seed);
  followTasks();
  followRequests();
  watchScheduling();
  watchTools();
  watchGestures();
  watchApp();
  watchRedux();
  watchPinia();
  // After the stores, so that it can leave out what they hold.
  watchReact();
  // Frames of one origin share their storage, so the top one speaks for them.
  if (window === top) watchStorage();
  watchUrl();
  watchUi();
  watchBindings();
  pollState();

  if (document.readyState === "complete") settle(load);
  else listen(window, "load", () => settle(load));
}

// A new frame's first document can take over the window of the blank one before it.
const earlier: typeof control | undefined = Reflect.get(window, CONTROL);
if (earlier?.document !== document || config.late) {
  earlier?.detach();
  start();
}
