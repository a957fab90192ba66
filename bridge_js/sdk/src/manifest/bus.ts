import { isObject, own } from "../json.js";
import { isRefusal, refuse } from "../refusal.js";
import { checkInput, type Schema } from "../schema.js";
import type { Result } from "../types.js";

export interface ManifestAction {
  description: string;
  /** Each is required, unless its schema has a `default`. */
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
  /** All of it is shown to agents. */
  getState(): object;
  /** One for each action. It refuses by returning `{ok: false, error}`. */
  handlers: Record<string, (params: never, by: Actor) => unknown>;
}

export type Actor = "human" | "agent" | "page";

/** An action that has ended, or a change that the app made by itself. */
export interface Move {
  actor: Actor;
  action: string;
  params?: object;
  result?: Result;
  /** What the handler threw. */
  error?: string;
  /** The id of the hub's event that asked for it. */
  ack?: string;
}

export function inputSchemaOf({ params = {} }: ManifestAction): Schema {
  const required = Object.keys(params).filter((name) => !("default" in (params[name] ?? {})));
  return { type: "object", properties: params, required, additionalProperties: false };
}

/** The one way in which an action runs, whoever asks and however the request travels. */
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

  /** Run an action for a person's gesture. */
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

  /** For transports. */
  async dispatch(move: Move): Promise<Result> {
    let result: Result;
    let error: string | undefined;
    try {
      let value = this.#handle(move);
      // A plain handler is announced within the gesture's own task.
      if (value instanceof Promise) value = await value;
      if (isRefusal(value)) result = refuse("REFUSED", "The action was refused.", value);
      else result = { ok: true, ...(isObject(value) ? value : value === undefined ? {} : { value }) };
    } catch (thrown) {
      console.error(thrown);
      error = thrown instanceof Error ? thrown.message : String(thrown);
      result = refuse("FAILED", error);
    }
    this.#notify({ ...move, ...(error === undefined ? { result } : { error }) });
    return result;
  }

  #handle({ action, params = {}, actor }: Move): unknown {
    const declared = own(this.manifest.actions, action);
    if (!declared) return refuse("UNKNOWN_ACTION", `There is no action named ${action}.`);
    const defaults = Object.entries(declared.params ?? {}).map(([name, schema]) => [name, schema.default]);
    return (
      checkInput(inputSchemaOf(declared), params) ??
      this.#handlers[action]?.(
        { ...structuredClone(Object.fromEntries(defaults)), ...params } as never,
        actor,
      )
    );
  }

  #notify(move: Move): void {
    for (const listener of this.#listeners) listener(move);
  }
}
