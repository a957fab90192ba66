import type { Dispatch, Middleware, MiddlewareAPI, UnknownAction } from "redux";
import { createApp } from "../app.js";
import { isObject, own } from "../json.js";
import { refuse } from "../result.js";
import { objectSchema, type Schema } from "../schema.js";
import { builtIn, type ExposedApp } from "../tools/builtin.js";
import type { Action, App, AppOptions, Cause, Rules } from "../types.js";
import type { Tool } from "../webmcp.js";

interface StoreContext<AppDispatch> {
  dispatch: AppDispatch;
}

export interface ReduxAction<State, AppDispatch = Dispatch> extends Action<State, StoreContext<AppDispatch>> {
  /** Only this action may dispatch these Redux action types, so that its checks cannot be skipped. */
  owns?: readonly string[];
}

/** Describes a Redux action that agents may dispatch as it is. Its rules get `{payload}` as their input. */
export interface RawAction<State> extends Rules<State> {
  description: string;
  /** The action takes a payload only if it has this schema. */
  payloadSchema?: Schema;
}

export interface ReduxOptions<State, AppDispatch = Dispatch>
  extends AppOptions<State, StoreContext<AppDispatch>> {
  actions: Record<string, ReduxAction<State, AppDispatch>>;
  /** Agents may dispatch only these action types directly. */
  rawActions?: Record<string, RawAction<State>>;
}

/** Offers a Redux store to agents. The tools appear once `middleware` is part of a store. */
export function exposeStore<State, AppDispatch = Dispatch>(
  options: ReduxOptions<State, AppDispatch>,
): App & { middleware: Middleware<object, State> } {
  let store: MiddlewareAPI<Dispatch, State> | undefined;
  let running: Cause | undefined;
  const owners = ownersOf(options);

  function connected(): MiddlewareAPI<Dispatch, State> {
    if (!store) throw new Error(`Add the middleware of ${options.name} to the store first.`);
    return store;
  }

  /** Returns a dispatch that names its cause, also for what a thunk dispatches later. */
  function dispatchFor(cause: Cause) {
    const dispatch = (action: unknown): unknown => {
      const outer = running;
      running = cause;
      try {
        const thunk = (_: unknown, ...rest: unknown[]) => (action as CallableFunction)(dispatch, ...rest);
        return connected().dispatch((typeof action === "function" ? thunk : action) as UnknownAction);
      } finally {
        running = outer;
      }
    };
    return dispatch as AppDispatch;
  }

  const getState = () => connected().getState();
  const { app, start, commit } = createApp(options, {
    prefix: "redux",
    getState,
    storeState: getState,
    context: (cause) => ({ dispatch: dispatchFor(cause) }),
    tools: (exposed) => (options.rawActions ? [rawTool(exposed, options.rawActions)] : []),
  });

  const middleware: Middleware<object, State> = (api) => {
    store = api;
    start();
    return (next) => (action) => {
      if (!isObject(action) || typeof action.type !== "string") return next(action);
      const cause = running ?? { action: action.type, source: "page" };
      const owner = owners.get(action.type);
      if (owner && owner !== running?.action) {
        const refusal = refuse("NOT_ALLOWED", `${action.type} can only be dispatched by ${owner}.`);
        commit({ ...cause, action: action.type }, refusal);
        return refusal;
      }
      const result = next(action);
      commit(cause);
      return result;
    };
  };
  return { ...app, middleware };
}

function ownersOf<State, AppDispatch>({ actions, rawActions = {} }: ReduxOptions<State, AppDispatch>) {
  const owners = new Map(
    Object.entries(actions).flatMap(([name, { owns = [] }]) => owns.map((type) => [type, name] as const)),
  );
  for (const [type, name] of owners) {
    if (own(rawActions, type))
      throw new TypeError(`${type} belongs to ${name}, so it cannot be a raw action too.`);
  }
  return owners;
}

function rawTool<State, AppDispatch>(
  app: ExposedApp<State, StoreContext<AppDispatch>>,
  allowed: Record<string, RawAction<State>>,
): Tool {
  const types = Object.keys(allowed);
  const list = Object.entries(allowed).map(
    ([type, { description, payloadSchema }]) =>
      `${type}: ${description} ${payloadSchema ? `Payload: ${JSON.stringify(payloadSchema)}` : "No payload."}`,
  );
  const inputSchema = (type: Schema) =>
    objectSchema(
      {
        type: { type: "string", description: "The action's type.", ...type },
        payload: { description: "The payload, if the type takes one." },
      },
      ["type"],
    );
  const name = "redux_dispatch_action";
  const tool = builtIn({
    name,
    description: `Dispatch a raw Redux action. Only these are allowed. ${list.join(" ")}`,
    writes: true,
    // Any type passes here, so that an unlisted one is logged as a refused transition.
    inputSchema: inputSchema({ maxLength: 200 }),
    answer({ type, ...input }: { type: string; payload?: unknown }, signal) {
      const raw = own(allowed, type);
      if (!raw) {
        const refusal = refuse("NOT_ALLOWED", `This action is not on the allow-list: ${types.join(", ")}.`);
        return app.runner.reject({ action: type, source: "tool" }, refusal);
      }
      const action: Action<State, StoreContext<AppDispatch>> = {
        ...raw,
        inputSchema: raw.payloadSchema && objectSchema({ payload: raw.payloadSchema }, ["payload"]),
        run: (_, { dispatch }) => void (dispatch as Dispatch)({ type, ...input }),
      };
      return app.call(type, action, input, signal);
    },
  });
  return { ...tool, inputSchema: inputSchema({ enum: types }) };
}
