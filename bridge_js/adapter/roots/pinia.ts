/** The `pinia` root: each store's state by its id. Pinia is found on the element that Vue is mounted on. */

import { apply } from "../natives";
import type { Plain, PlainObject } from "../protocol";
import { Capturer, emptyObject } from "../state/capture";
import { addSource, reportAction, type Source, stateChanged } from "../state/reporting";
import { structureVersion } from "./ui";

interface ActionCall {
  name: string;
  after(callback: () => void): void;
  onError(callback: () => void): void;
}
interface Store {
  $id: string;
  $onAction(listener: (call: ActionCall) => void, detached: boolean): void;
}
interface Pinia {
  _s: Map<string, Store>;
  state: { constructor: new (value: unknown) => { value: unknown[] } };
  use(plugin: (context: { store: Store }) => void): void;
}
interface Mount extends Element {
  __vue_app__?: { config: { globalProperties: { $pinia?: Pinia } } };
}
interface Reactive {
  __v_raw?: object;
  __v_isRef?: boolean;
  value?: unknown;
}

// A hydrated app's element has no mark.
const MOUNTS = "[data-v-app], body, body > *";

const pinias = new Set<Pinia>();
const watched = new WeakMap<Store, { capturer: Capturer; value?: Plain; stale: boolean }>();
let searchedAt = -1;

const source: Source = {
  root: "pinia",
  read(thorough) {
    if ("__VUE__" in window && searchedAt !== structureVersion && (thorough || pinias.size === 0)) search();
    let value: PlainObject | undefined;
    for (const pinia of pinias) {
      for (const [id, store] of pinia._s) {
        const seen = watchStore(store);
        // Nothing announces a change made outside an action; `$subscribe` would walk the state on each write.
        if (seen.stale || thorough) {
          seen.value = untracked(pinia, () => seen.capturer.capture(stateOf(pinia, id)));
        }
        seen.stale = false;
        value ??= emptyObject();
        value[id] = seen.value ?? null;
      }
    }
    return value;
  },
};

export function watch(): void {
  addSource(source);
}

function search(): void {
  searchedAt = structureVersion;
  for (const mount of document.querySelectorAll<Mount>(MOUNTS)) {
    const pinia = mount.__vue_app__?.config.globalProperties.$pinia;
    if (!pinia || pinias.has(pinia)) continue;
    pinias.add(pinia);
    pinia.use(({ store }) => {
      watchStore(store);
      stateChanged();
    });
  }
}

function watchStore(store: Store) {
  const known = watched.get(store);
  if (known) return known;
  const seen = {
    capturer: new Capturer(false, unwrapped),
    value: undefined as Plain | undefined,
    stale: true,
  };
  watched.set(store, seen);
  store.$onAction(({ name, after, onError }) => {
    const ended = () => {
      seen.stale = true;
      reportAction(source, { action: `${store.$id}/${name}` });
    };
    after(ended);
    onError(ended);
  }, true);
  return seen;
}

function stateOf(pinia: Pinia, id: string): unknown {
  return Reflect.get(unwrapped(unwrapped(pinia.state as object) as object) as object, id);
}

/**
 * Keeps a running effect from coming to depend on what is read. A page does not expose Vue's `pauseTracking`,
 * but the `push` of a reactive array pauses tracking while it calls the `push` of its receiver.
 */
function untracked<Value>(pinia: Pinia, read: () => Value): Value {
  const reactiveArray = new pinia.state.constructor([]).value;
  return apply(reactiveArray.push, { push: read }, []) as Value;
}

/** Raw objects are faster to walk than Vue's proxies. A ref has to be asked, since many compute their value. */
function unwrapped(raw: Reactive): unknown {
  return raw.__v_raw ?? (raw.__v_isRef ? raw.value : raw);
}
