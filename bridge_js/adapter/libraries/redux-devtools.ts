/** Stands in for the page API of the Redux DevTools extension, and passes everything on to a real one. */

import { apply } from "../natives";

export interface DevtoolsAction {
  type?: unknown;
}

export interface DevtoolsConfig {
  name?: string;
  stateSanitizer?(state: unknown, index: number): unknown;
  actionSanitizer?(action: DevtoolsAction, index: number): DevtoolsAction;
  predicate?(state: unknown, action: DevtoolsAction): boolean;
  actionsDenylist?: string | string[];
  actionsAllowlist?: string | string[];
}

export interface Listener {
  update(state: unknown, action?: DevtoolsAction): void;
  close(): void;
}

/** An `enhanced` store is a Redux store. Any other only sends its states. */
export type Listen = (config: DevtoolsConfig, enhanced: boolean) => Listener;

interface Store {
  getState(): unknown;
  dispatch(action: DevtoolsAction, ...rest: unknown[]): unknown;
  subscribe(listener: () => void): unknown;
}
type CreateStore = (...args: unknown[]) => Store;
type Enhancer = (create: CreateStore) => CreateStore;
type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;
type Extension = ((config: DevtoolsConfig) => Enhancer) & Methods;

const EXTENSION = "__REDUX_DEVTOOLS_EXTENSION__";
const COMPOSE = "__REDUX_DEVTOOLS_EXTENSION_COMPOSE__";
const PASSED_ON = ["open", "listen", "disconnect", "notifyErrors", "updateStore"];

let real: Extension | undefined;

export function standInForDevtools(listen: Listen): void {
  real = Reflect.get(window, EXTENSION);
  const enhancer = (config: DevtoolsConfig = {}) =>
    chain([observing(listen, config), ...(real ? [real(config)] : [])]);
  let lastConnected: Listener | undefined;
  const methods = {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, (...args: unknown[]) => real?.[name]?.(...args)])),
    connect(config: DevtoolsConfig = {}) {
      lastConnected = listen(config, false);
      return connection(lastConnected, real?.connect?.(config) as Methods | undefined);
    },
    send(action: unknown, state: unknown, ...rest: unknown[]) {
      lastConnected ??= listen((rest[0] as DevtoolsConfig | undefined) ?? {}, false);
      receive(lastConnected, action, state);
      return real?.send?.(action, state, ...rest);
    },
  };
  // An extension that arrives after us assigns itself to the global, and then its methods to that.
  const standIn = new Proxy(Object.assign(enhancer, methods), {
    set: (own, name, value) => Reflect.set(real ?? own, name, value),
  });
  const compose = (...args: unknown[]) =>
    args.length === 1 && typeof args[0] === "object"
      ? (...enhancers: Enhancer[]) => chain([...enhancers, enhancer((args[0] as DevtoolsConfig) ?? {})])
      : chain([...(args as Enhancer[]), enhancer()]);
  Reflect.defineProperty(window, EXTENSION, {
    configurable: true,
    get: () => standIn,
    set(extension) {
      if (extension !== standIn) real = typeof extension === "function" ? extension : undefined;
    },
  });
  Reflect.defineProperty(window, COMPOSE, { configurable: true, get: () => compose, set() {} });
}

function chain(enhancers: Enhancer[]): Enhancer {
  return (create) => enhancers.reduceRight((inner, enhance) => enhance(inner), create);
}

function observing(listen: Listen, config: DevtoolsConfig): Enhancer {
  return (create) =>
    (...args) => {
      const store = create(...args);
      const listener = listen(config, true);
      let dispatched: DevtoolsAction | undefined;
      listener.update(store.getState());
      // As the first subscriber, we see each state before another subscriber can dispatch again.
      store.subscribe(() => {
        const action = dispatched;
        dispatched = undefined;
        listener.update(store.getState(), action);
      });
      const dispatch: Store["dispatch"] = (...passed) => {
        dispatched = passed[0];
        return apply(store.dispatch, store, passed);
      };
      return { ...store, dispatch };
    };
}

/** Some libraries call these methods unbound. */
function connection(listener: Listener, chained: Methods | undefined): Methods {
  return {
    init(state, ...rest) {
      if (state !== undefined) listener.update(state);
      return chained?.init?.(state, ...rest);
    },
    send(action, state, ...rest) {
      receive(listener, action, state);
      return chained?.send?.(action, state, ...rest);
    },
    subscribe: (subscriber) => chained?.subscribe?.(subscriber) ?? (() => {}),
    unsubscribe() {
      listener.close();
      return chained?.unsubscribe?.();
    },
    error: (message) => chained?.error?.(message),
  };
}

function receive(listener: Listener, action: unknown, state: unknown): void {
  if (action === null) {
    // A lifted state: the whole history, and the place in it.
    const lifted = state as { computedStates?: { state: unknown }[]; currentStateIndex?: number } | null;
    const computed = lifted?.computedStates?.at?.(lifted.currentStateIndex ?? -1);
    if (computed) listener.update(computed.state);
    return;
  }
  const sent = (typeof action === "object" ? action : { type: action }) as { action?: DevtoolsAction };
  const { type } = sent as DevtoolsAction;
  listener.update(state, type === "PERFORM_ACTION" && sent.action ? sent.action : (sent as DevtoolsAction));
}
