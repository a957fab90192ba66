import { own } from "../json.js";
import { asResult, messageOf, type Result, refuse } from "../result.js";
import { checkInput, type Schema } from "../schema.js";

export interface ManifestAction {
  description: string;
  /** A parameter is required unless its schema has a `default`. */
  params?: Record<string, Schema>;
  constraints?: unknown;
  effects?: unknown;
  domain_knowledge?: unknown;
  read_only?: boolean;
}

export interface Manifest {
  name: string;
  description?: string;
  domain_knowledge?: unknown;
  actions: Record<string, ManifestAction>;
  state?: Record<string, { type: string; dimensions?: readonly number[] | string; description?: string }>;
}

export interface BusOptions {
  /** Returns the state, all of which is shown to agents. */
  getState(): object;
  /** Each action needs a handler, which refuses by returning `{ok: false, error}`. */
  handlers: Record<string, (params: never, by: Actor) => unknown>;
}

export type Actor = "human" | "agent" | "page";

/** Describes an action that has ended, or a change that the app made by itself. */
export interface Move {
  actor: Actor;
  action: string;
  params?: object;
  result?: Result;
  /** Holds the message of an error that the handler threw. */
  error?: string;
  /** Holds the id of the hub's event that asked for the action. */
  ack?: string;
}

export function inputSchemaOf({ params = {} }: ManifestAction): Schema {
  const required = Object.keys(params).filter((name) => !("default" in (params[name] ?? {})));
  return { type: "object", properties: params, required, additionalProperties: false };
}

/** Runs every action, whoever asks and however the request travels. */
export class Bus {
  readonly manifest: Manifest;
  readonly getState: () => object;
  readonly #handlers: BusOptions["handlers"];
  readonly #listeners = new Set<(move: Move) => void>();

  constructor(manifest: Manifest, { getState, handlers }: BusOptions) {
    const unhandled = Object.keys(manifest.actions).filter((name) => !own(handlers, name));
    if (unhandled.length) throw new Error(`These actions have no handler: ${unhandled.join(", ")}.`);
    this.manifest = manifest;
    this.getState = getState;
    this.#handlers = handlers;
  }

  /** Runs an action for a person's gesture. */
  perform(action: string, params: object = {}): Promise<Result> {
    return this.dispatch({ actor: "human", action, params });
  }

  /** Call after each change of state that no action made. */
  changed(label: string): void {
    this.#notify({ actor: "page", action: label });
  }

  subscribe(listener: (move: Move) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** A transport calls this to run an action for an agent. */
  async dispatch(move: Move): Promise<Result> {
    let result: Result;
    let error: string | undefined;
    try {
      const returned = this.#handle(move);
      // Listeners hear of a plain handler within the gesture's own task.
      result = asResult(returned instanceof Promise ? await returned : returned);
    } catch (thrown) {
      console.error(thrown);
      error = messageOf(thrown);
      result = refuse("FAILED", error);
    }
    this.#notify({ ...move, ...(error === undefined ? { result } : { error }) });
    return result;
  }

  #handle({ action, params = {}, actor }: Move): unknown {
    const declared = own(this.manifest.actions, action);
    if (!declared) return refuse("UNKNOWN_ACTION", `There is no action named ${action}.`);
    const defaults = Object.entries(declared.params ?? {}).map(([name, schema]) => [name, schema.default]);
    const filled = { ...structuredClone(Object.fromEntries(defaults)), ...params };
    return checkInput(inputSchemaOf(declared), params) ?? this.#handlers[action]?.(filled as never, actor);
  }

  #notify(move: Move): void {
    for (const listener of this.#listeners) listener(move);
  }
}
