/** The `redux` root: every store that speaks to the Redux DevTools. */

import {
  type DevtoolsAction,
  type DevtoolsConfig,
  type Listener,
  standInForDevtools,
} from "../libraries/redux-devtools";
import { noteStored, storeChanged } from "../libraries/store-objects";
import { StorePlaces } from "../libraries/store-places";
import { messageOf } from "../natives";
import type { Plain } from "../protocol";
import { Capturer, emptyObject } from "../state/capture";
import { addSource, reportAction, type Source, stateChanged } from "../state/reporting";
import { attachedApp } from "./app";

const places = new StorePlaces<WatchedStore>();

const source: Source = {
  root: "redux",
  read() {
    const listed = places.shown().filter(([, store]) => store.state !== undefined && !store.belongsToApp());
    if (listed.length <= 1) return listed[0]?.[1].read();
    const value = emptyObject();
    for (const [name, store] of listed) value[name] = store.read() ?? null;
    return value;
  },
};

export function watch(): void {
  addSource(source);
  places.watchRenders();
  standInForDevtools((config, enhanced) => new WatchedStore(config, enhanced));
}

/** Whether this is the whole state of a store that `app` or `redux` shows. */
export function isKnownState(state: unknown): boolean {
  return state === appState() || places.shown().some(([, store]) => store.state === state);
}

/** The states of the known stores that are not Redux's, and so cannot be recognised by their provider. */
export function looseStates(): unknown[] {
  const all = places.shown().map(([, store]) => store);
  const loose = all.filter((store) => !store.enhanced).map((store) => store.state);
  const app = appState();
  return app === undefined || all.some((store) => store.state === app) ? loose : [...loose, app];
}

function appState(): unknown {
  try {
    return attachedApp?.storeState?.();
  } catch {
    return undefined;
  }
}

class WatchedStore implements Listener {
  state: unknown;
  readonly givenName: string;
  private capturer = new Capturer(true, noteStored);
  private value: Plain | undefined;
  private stale = false;
  private actions = 0;
  private attached = false;

  constructor(
    private readonly config: DevtoolsConfig,
    readonly enhanced: boolean,
  ) {
    this.givenName = config.name ? String(config.name) : "";
    places.add(this);
  }

  update(state: unknown, action?: DevtoolsAction): void {
    // A library that sends the same object again has changed it in place.
    if (state === this.state && !this.enhanced) this.capturer = new Capturer(true, noteStored);
    this.state = state;
    this.stale = true;
    if (!places.acted(this)) return;
    storeChanged();
    // The SDK names the transitions of its own store.
    const name = action && !this.belongsToApp() ? this.nameOf(action) : undefined;
    if (name === undefined) stateChanged();
    else reportAction(source, { action: name });
  }

  close(): void {
    places.remove(this);
    stateChanged();
  }

  /** For good: the app's secrets must not come to light here when it detaches. */
  belongsToApp(): boolean {
    this.attached ||= this.state !== undefined && this.state === appState();
    return this.attached;
  }

  read(): Plain | undefined {
    if (!this.stale) return this.value;
    this.stale = false;
    const { stateSanitizer = (state) => state } = this.config;
    try {
      this.value = this.capturer.capture(stateSanitizer(this.state, this.actions));
    } catch (error) {
      this.value = `[threw: ${messageOf(error)}]`;
    }
    return this.value;
  }

  /** Undefined for an action that the app keeps from the DevTools. What it changes is still shown. */
  private nameOf(action: DevtoolsAction): string | undefined {
    const { actionSanitizer, predicate, actionsAllowlist, actionsDenylist } = this.config;
    this.actions++;
    try {
      const listedIn = (list: string | string[]) =>
        [list].flat().some((pattern) => String(action.type).match(pattern));
      if (predicate && !predicate(this.state, action)) return undefined;
      if (actionsAllowlist ? !listedIn(actionsAllowlist) : listedIn(actionsDenylist ?? [])) return undefined;
      return String((actionSanitizer ? actionSanitizer(action, this.actions) : action).type);
    } catch {
      return undefined;
    }
  }
}
