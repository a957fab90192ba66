import { pathProblem, valueAt } from "../json.js";
import { refuse } from "../result.js";
import { objectSchema } from "../schema.js";
import { builtIn, type ExposedApp } from "./builtin.js";

export function stateTools<State, Extra>({ prefix, recorder }: ExposedApp<State, Extra>) {
  return [
    builtIn({
      name: `${prefix}_get_state`,
      description:
        "Read the application's state, with private values redacted. Give a path to read one part.",
      inputSchema: objectSchema({
        path: {
          type: "string",
          maxLength: 200,
          description: "A JSONPath, such as items[0]. By default, everything.",
        },
      }),
      answer({ path }: { path?: string }) {
        const problem = pathProblem(path || "$");
        if (problem) return refuse("INVALID_INPUT", problem);
        const state = valueAt(recorder.snapshot(), path || "$");
        if (state === undefined) return refuse("NOT_FOUND", `Nothing is at ${path}.`);
        return { state, cursor: recorder.history.latest };
      },
    }),
    builtIn({
      name: `${prefix}_get_transitions`,
      description:
        "Page through accepted and rejected transitions, oldest first. `dropped` counts those after the cursor that are no longer kept.",
      inputSchema: objectSchema({
        cursor: {
          type: "integer",
          minimum: 0,
          default: 0,
          description: "The next_cursor of the previous page.",
        },
        limit: { type: "integer", minimum: 1, maximum: 100, default: 20, description: "The most to return." },
      }),
      answer({ cursor = 0, limit = 20 }: { cursor?: number; limit?: number }) {
        const { history } = recorder;
        if (cursor <= history.latest) return history.page(cursor, limit, recorder.sanitizer());
        const error = `The latest transition is ${history.latest}. If the page was reloaded, start again from 0.`;
        return refuse("INVALID_INPUT", error);
      },
    }),
  ];
}
