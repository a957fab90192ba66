import { ActionRunner, schemaOf } from "./action-runner.js";
import { buildAppMap } from "./app-map.js";
import { READY_EVENT } from "./hook.js";
import { type JsonObject, own } from "./json.js";
import { type Refusal, refuse } from "./result.js";
import { truncate } from "./size-limits.js";
import { StateRecorder } from "./state-recorder.js";
import { ToolRegistry } from "./tool-registry.js";
import { assertionTools, checkParity } from "./tools/assertions.js";
import type { ExposedApp } from "./tools/builtin.js";
import { contextTools, currentContext } from "./tools/context.js";
import { stateTools } from "./tools/state.js";
import type { Action, App, AppOptions, AppView, Cause } from "./types.js";
import { findModelContext, type Tool } from "./webmcp.js";

export interface StoreAdapter<State, Extra> {
  /** The name of each built-in tool begins with this prefix. */
  prefix: string;
  getState(): State;
  context(cause: Cause): Extra;
  storeState?(): unknown;
  tools?(exposed: ExposedApp<State, Extra>): Tool[];
}

const VIEW_TRANSITIONS = 30;
// A hot reload exposes an app again, and the earlier one would keep its tools and its old state.
const appsByName = new Map<string, App>();

export function createApp<State, Extra>(
  options: AppOptions<State, Extra>,
  store: StoreAdapter<State, Extra>,
) {
  const { getState } = store;
  const screen = () => options.screen?.(getState()) ?? null;
  const map = buildAppMap(options);
  const lifetime = new AbortController();
  const registry = new ToolRegistry(lifetime.signal);
  const logged = new WeakSet<Cause>();
  const listeners = new Set<() => void>();
  let recorder: StateRecorder | undefined;
  let view: (() => AppView) | undefined;

  function commit(cause: Cause, refusal?: Refusal): void {
    logged.add(cause);
    recorder?.record(cause, refusal);
    runner.stateChanged();
    registry.update();
    for (const listener of listeners) listener();
  }

  const runner = new ActionRunner<State, Extra>({
    getState,
    screen,
    context: store.context,
    finished(cause, action, refusal) {
      // A store has logged the action's changes as they came. One that changed nothing is still a transition.
      const silent = !logged.has(cause) && !action?.annotations?.readOnlyHint;
      if (refusal || silent || recorder?.hasUnrecordedChanges()) commit(cause, refusal);
    },
  });

  function start(): void {
    if (options.mode !== "developer" || typeof window === "undefined") return;
    if (appsByName.get(options.name) !== app) appsByName.get(options.name)?.dispose();
    appsByName.set(options.name, app);
    const log = new StateRecorder({
      name: options.name,
      snapshot: () => (options.snapshot ? options.snapshot(getState()) : getState()),
      redact: options.redact,
      screen,
      map,
      bindings: () => options.ui?.bindings?.(getState()) ?? [],
      ...(options.threads && { threads: () => options.threads?.(getState()) ?? [] }),
      storeState: store.storeState,
    });
    recorder = log;
    const exposed: ExposedApp<State, Extra> = {
      options,
      prefix: store.prefix,
      map,
      recorder: log,
      runner,
      getState,
      screen,
      async call(name, action, input, signal) {
        const cause: Cause = { action: name, source: "tool" };
        const result = await runner.run(cause, action, input, AbortSignal.any([signal, lifetime.signal]));
        const located = options.screen && !("screen" in result) ? { ...result, screen: screen() } : result;
        return truncate(log.sanitizer()(located) as JsonObject);
      },
    };
    view = () => buildAppView(exposed, registry.offered());
    for (const toolsOf of [contextTools, stateTools, assertionTools, store.tools])
      for (const tool of toolsOf?.(exposed) ?? []) registry.add(tool);
    for (const [name, action] of Object.entries(options.actions)) {
      const wanted = () => !action.hideWhenUnavailable || !runner.checkAvailable(name, action);
      registry.add(actionTool(exposed, name, action), wanted);
    }
    const connect = () => {
      log.attach();
      registry.update();
    };
    connect();
    window.addEventListener(READY_EVENT, connect, { signal: lifetime.signal });
  }

  const app: App = {
    confirmer: { current: runner.confirmer.current, subscribe: runner.confirmer.subscribe },
    async perform(name, input = {}) {
      const cause: Cause = { action: name, source: "ui" };
      const action = own(options.actions, name);
      if (!action) return runner.reject(cause, refuse("UNKNOWN_ACTION", `There is no action named ${name}.`));
      return runner.run(cause, action, input, new AbortController().signal);
    },
    view: () => view?.() ?? null,
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    dispose() {
      if (appsByName.get(options.name) === app) appsByName.delete(options.name);
      lifetime.abort();
      recorder?.detach();
      recorder = undefined;
      view = undefined;
    },
  };
  return { app, start, commit };
}

function actionTool<State, Extra>(
  app: ExposedApp<State, Extra>,
  name: string,
  action: Action<State, Extra>,
): Tool {
  return {
    name,
    description: action.confirm ? `${action.description} Waits for a person to confirm.` : action.description,
    inputSchema: schemaOf(action),
    annotations: {
      readOnlyHint: false,
      ...(action.confirm && { consequentialHint: true }),
      ...action.annotations,
    },
    execute: (input, signal) => app.call(name, action, input, signal),
  };
}

function buildAppView<State, Extra>(app: ExposedApp<State, Extra>, tools: readonly Tool[]): AppView {
  const sanitize = app.recorder.sanitizer();
  return {
    webmcp: findModelContext() !== undefined,
    map: app.map,
    context: sanitize(currentContext(app)) as unknown as AppView["context"],
    tools: tools.map(({ name, description, annotations }) => ({ name, description, annotations })),
    transitions: sanitize(app.recorder.history.recent(VIEW_TRANSITIONS)) as unknown as AppView["transitions"],
    parity: checkParity(app),
  };
}
