import { ActionRunner, schemaOf } from "./action-runner.js";
import { buildAppMap } from "./app-map.js";
import { type AppView, buildAppView } from "./app-view.js";
import { type DeclaredMap, READY_EVENT } from "./hook.js";
import { type JsonObject, own } from "./json.js";
import { type Refusal, refuse } from "./refusal.js";
import { truncate } from "./size-limits.js";
import { StateRecorder } from "./state-recorder.js";
import { ToolRegistry } from "./tool-registry.js";
import { assertionTools } from "./tools/assertions.js";
import { contextTools } from "./tools/context.js";
import { stateTools } from "./tools/state.js";
import type { Action, App, AppOptions, Cause } from "./types.js";
import type { Tool } from "./webmcp.js";

/** What a kind of store adds to the core. */
export interface StoreAdapter<State, Extra> {
  /** Begins the name of each built-in tool. */
  prefix: string;
  getState(): State;
  context(cause: Cause): Extra;
  storeState?(): unknown;
  tools?(exposed: ExposedApp<State, Extra>): Tool[];
}

/** An app in developer mode, as its tools see it. */
export interface ExposedApp<State, Extra> {
  options: AppOptions<State, Extra>;
  prefix: string;
  map: DeclaredMap;
  recorder: StateRecorder;
  runner: ActionRunner<State, Extra>;
  getState(): State;
  screen(): string | null;
  /** Run an action for an agent, and redact its result. */
  call(name: string, action: Action<State, Extra>, input: unknown, signal: AbortSignal): Promise<JsonObject>;
}

// By name. A hot reload exposes an app again, and the earlier one would keep its tools and its old state.
const running = new Map<string, App>();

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
    if (running.get(options.name) !== app) running.get(options.name)?.dispose();
    running.set(options.name, app);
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
        return truncate(
          log.sanitizer()({
            ...result,
            ...(options.screen && !("screen" in result) && { screen: screen() }),
          }) as JsonObject,
        );
      },
    };
    view = () => buildAppView(exposed, registry.offered());
    const builtIn = [
      contextTools(exposed),
      stateTools(exposed),
      assertionTools(exposed),
      store.tools?.(exposed) ?? [],
    ];
    for (const tool of builtIn.flat()) registry.add(tool);
    for (const [name, action] of Object.entries(options.actions)) {
      registry.add(
        actionTool(exposed, name, action),
        () => !action.hideWhenUnavailable || !runner.checkAvailable(name, action),
      );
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
      if (running.get(options.name) === app) running.delete(options.name);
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
