import type { JsonObject } from "../json.js";
import { EXPECTATIONS_SCHEMA, expectationsProblem, findFailures } from "../matchers.js";
import { compareBinding } from "../parity.js";
import { refuse } from "../result.js";
import { objectSchema } from "../schema.js";
import { nextTask } from "../webmcp.js";
import { builtIn, type ExposedApp } from "./builtin.js";
import { scenarioTool } from "./scenario.js";

export function checkParity<State, Extra>({ recorder, options, getState }: ExposedApp<State, Extra>) {
  const [snapshot, sanitize] = [recorder.snapshot(), recorder.sanitizer()];
  const declared = options.ui?.bindings?.(getState()) ?? [];
  const bindings = declared.map((binding) => compareBinding(binding, snapshot, sanitize));
  const count = (status: string) => bindings.filter((binding) => binding.status === status).length;
  const mismatches = count("mismatch");
  const hasVerdict = mismatches || (count("match") && !count("unknown"));
  // Mismatches come first, so that they outlast a cut.
  bindings.sort((a, b) => Number(b.status === "mismatch") - Number(a.status === "mismatch"));
  return { in_sync: hasVerdict ? !mismatches : null, mismatches, bindings };
}

export function assertionTools<State, Extra>(app: ExposedApp<State, Extra>) {
  const { prefix, recorder } = app;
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
        const failed = findFailures(recorder.snapshot(), state);
        return { passed: !failed.length, failures: failed };
      },
    }),
    builtIn({
      name: `${prefix}_compare_ui_state`,
      description: "Compare the values drawn on screen with the state that they should show.",
      async answer() {
        await nextTask();
        return checkParity(app);
      },
    }),
  ];
}
