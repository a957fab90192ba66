import type { ActionRunner } from "../action-runner.js";
import type { DeclaredMap } from "../hook.js";
import { type JsonObject, toJson } from "../json.js";
import { checkInput, objectSchema, type Schema } from "../schema.js";
import { truncate } from "../size-limits.js";
import type { StateRecorder } from "../state-recorder.js";
import type { Action, AppOptions } from "../types.js";
import type { Tool } from "../webmcp.js";

export interface ExposedApp<State, Extra> {
  options: AppOptions<State, Extra>;
  prefix: string;
  map: DeclaredMap;
  recorder: StateRecorder;
  runner: ActionRunner<State, Extra>;
  getState(): State;
  screen(): string | null;
  /** Runs an action for an agent, and redacts its result. */
  call(name: string, action: Action<State, Extra>, input: unknown, signal: AbortSignal): Promise<JsonObject>;
}

interface BuiltIn<Input> {
  name: string;
  description: string;
  inputSchema?: Schema;
  writes?: true;
  /**
   * Builds its answer from redacted parts. The whole is not scrubbed afterwards: it may repeat the caller's
   * words, and hiding those would confirm a guess at a secret.
   */
  answer(input: Input, signal: AbortSignal): object | Promise<object>;
}

export function builtIn<Input>(definition: BuiltIn<Input>): Tool {
  const { answer, writes, inputSchema = objectSchema(), ...tool } = definition;
  return {
    ...tool,
    inputSchema,
    annotations: { readOnlyHint: !writes },
    async execute(input, signal) {
      const result = checkInput(inputSchema, input) ?? (await answer(input, signal));
      return truncate(toJson({ ok: true, ...result }) as JsonObject);
    },
  };
}
