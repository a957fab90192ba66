import type { Exposed } from "../app.js";
import { EXPECTATIONS_SCHEMA, expectationsProblem, failures } from "../assertions.js";
import type { JsonObject } from "../json.js";
import { refuse } from "../refusal.js";
import { objectSchema } from "../schema.js";
import { compareBinding } from "../screen.js";
import { nextTask, type Tool } from "../webmcp.js";
import { builtIn } from "./builtin.js";
import { scenarioTool } from "./scenario.js";

export function compareScreen<State, Extra>({ journal, options, getState }: Exposed<State, Extra>) {
  const [snapshot, sanitize] = [journal.snapshot(), journal.sanitizer()];
  const declared = options.ui?.bindings?.(getState()) ?? [];
  const bindings = declared.map((binding) => ({
    ...compareBinding(binding, snapshot, sanitize),
    selector: sanitize(binding.selector),
    path: sanitize(binding.path),
  })) as JsonObject[];
  const count = (status: string) => bindings.filter((binding) => binding.status === status).length;
  const [matches, mismatches] = [count("match"), count("mismatch")];
  // Mismatches come first, so that they outlast a cut.
  bindings.sort((a, b) => Number(b.status === "mismatch") - Number(a.status === "mismatch"));
  return { in_sync: matches + mismatches ? !mismatches : null, mismatches, bindings };
}

export function verifyTools<State, Extra>(app: Exposed<State, Extra>): Tool[] {
  const { prefix, journal } = app;
  return [
    scenarioTool(app),
    builtIn({
      name: `${prefix}_assert_state`,
      description:
        "Check values in the application's state, and list those that differ from what you expect.",
      inputSchema: objectSchema({ state: EXPECTATIONS_SCHEMA }, ["state"]),
      answer({ state }: { state: JsonObject }) {
        const problem = expectationsProblem(state);
        if (problem) return refuse("INVALID_INPUT", problem);
        const failed = failures(journal.snapshot(), state);
        return { passed: !failed.length, failures: failed };
      },
    }),
    builtIn({
      name: `${prefix}_compare_ui_state`,
      description: "Compare the values drawn on screen with the state that they should show.",
      async answer() {
        await nextTask();
        return compareScreen(app);
      },
    }),
  ];
}
