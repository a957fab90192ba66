import { schemaOf } from "../action-runner.js";
import { type JsonObject, own } from "../json.js";
import { EXPECTATIONS_SCHEMA, expectationsProblem, findFailures } from "../matchers.js";
import { refuse } from "../result.js";
import { checkInput, objectSchema } from "../schema.js";
import { builtIn, type ExposedApp } from "./builtin.js";

interface Step {
  call?: string;
  args?: JsonObject;
  expect?: { outcome?: "completed" | "rejected"; state?: JsonObject };
}

const STEP_SCHEMA = objectSchema({
  call: { type: "string", maxLength: 128, description: "The name of an action." },
  args: { type: "object", maxProperties: 50, description: "Its input." },
  expect: objectSchema({
    outcome: { type: "string", enum: ["completed", "rejected"], default: "completed" },
    state: EXPECTATIONS_SCHEMA,
  }),
});

function stepProblem<State, Extra>({ options }: ExposedApp<State, Extra>, step: Step): string | undefined {
  const { call, args = {}, expect } = step;
  if (call === undefined) {
    if (!expect?.state || step.args) return "A step needs a call, or else only state to expect.";
  } else {
    const action = own(options.actions, call);
    if (!action) return `There is no action named ${call}.`;
    if (action.confirm)
      return `${call} needs a person's confirmation. Call it by itself, after the scenario.`;
    const invalid = checkInput(schemaOf(action), args);
    if (invalid) return invalid.error;
  }
  return expectationsProblem(expect?.state ?? {});
}

async function runStep<State, Extra>(app: ExposedApp<State, Extra>, step: Step, signal: AbortSignal) {
  const { call, args = {}, expect: { outcome = "completed", state = {} } = {} } = step;
  const action = call && app.options.actions[call];
  const result = action ? await app.call(call, action, args, signal) : undefined;
  const actual = result?.code === "FAILED" ? "failed" : result?.ok ? "completed" : "rejected";
  const failed = findFailures(app.recorder.snapshot(), state);
  return {
    ...(result && { call, outcome: actual }),
    ...(result?.ok === false && { reason: result.error }),
    passed: (!result || actual === outcome) && !failed.length,
    ...(failed.length && { failures: failed }),
  };
}

export function scenarioTool<State, Extra>(app: ExposedApp<State, Extra>) {
  const { reset: resetState } = app.options;
  const name = `${app.prefix}_run_scenario`;
  return builtIn({
    name,
    description:
      "Run actions in order and check the state after each, stopping at the first failure. The whole scenario is validated before anything is reset or run.",
    writes: true,
    inputSchema: objectSchema(
      {
        steps: {
          type: "array",
          minItems: 1,
          maxItems: 50,
          items: STEP_SCHEMA,
          description: "What to do and expect.",
        },
        reset: {
          type: "boolean",
          default: Boolean(resetState),
          description: "First go back to the starting state.",
        },
      },
      ["steps"],
    ),
    async answer({ steps, reset = Boolean(resetState) }: { steps: Step[]; reset?: boolean }, signal) {
      const problems = steps.flatMap((step, index) => {
        const problem = stepProblem(app, step);
        return problem ? [`Step ${index + 1}: ${problem}`] : [];
      });
      if (reset && !resetState) problems.push("This site cannot be reset.");
      if (problems.length) {
        // The log gets none of the caller's words.
        const refusal = refuse("INVALID_SCENARIO", "The scenario is invalid, so nothing was reset or run.");
        app.runner.reject({ action: name, source: "tool" }, refusal);
        return { ...refusal, error: `${refusal.error} ${problems[0]}`, problems };
      }
      if (reset && resetState) {
        const run = (_: never, context: Parameters<typeof resetState>[0]) => resetState(context);
        const result = await app.call("reset", { description: "", run }, {}, signal);
        if (!result.ok) return result;
      }
      const results = [];
      for (const step of steps) {
        if (signal.aborted) return refuse("CANCELLED", "The scenario was cancelled.", { steps: results });
        results.push(await runStep(app, step, signal));
        if (!results.at(-1)?.passed) return { passed: false, failed_step: results.length, steps: results };
      }
      return { passed: true, steps: results };
    },
  });
}
