/** Injected into every document before its own scripts. It observes, and leaves the page's behaviour alone. */

import { begin, report } from "./causes";
import { control } from "./control";
import { fixClock, seedRandom } from "./fixed-clock-and-seed";
import { watchGestures } from "./gestures";
import { defineHidden, keys, listen } from "./natives";
import { deliver } from "./outbox";
import { watchBindings } from "./parity-bindings";
import { config } from "./protocol";
import { watchScheduling } from "./race-scheduling";
import { followRequests } from "./requests";
import { settle } from "./settling";
import { pollState } from "./state/reporting";
import { api, watchTools } from "./tools";
import { followAnimations } from "./tracing/animations";
import { readAtBoundaries } from "./tracing/boundaries";
import { attributeErrors } from "./tracing/errors";
import { followHistory } from "./tracing/history";
import { followDialogs, followFrames, followNavigations } from "./tracing/navigation";
import { followScripts } from "./tracing/scripts";
import { expectPush, followSockets } from "./tracing/sockets";
import { followTimers } from "./tracing/timers";
import { followWebApis } from "./tracing/web-apis";
import { followWorkers } from "./tracing/workers";

declare function require(file: string): { watch(): void };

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
  readAtBoundaries();

  if (config.clock !== null) fixClock(config.clock);
  if (config.seed !== null) seedRandom(config.seed);
  followTimers();
  followWebApis();
  followWorkers();
  followSockets();
  followScripts();
  followAnimations();
  // This comes first, so that a navigation finds its cause entered.
  followHistory();
  followNavigations();
  followFrames();
  followDialogs();
  attributeErrors();
  followRequests(expectPush);
  watchScheduling();
  watchTools();
  watchGestures();
  // The bundler takes in every file of that folder.
  for (const name of keys(config.roots)) require(`./roots/${name}.ts`).watch();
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
