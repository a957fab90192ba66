import type { JsonObject } from "../json.js";
import { observeScreen } from "../parity.js";
import type { AgentContext } from "../types.js";
import { nextTask } from "../webmcp.js";
import { builtIn, type ExposedApp } from "./builtin.js";

export function currentContext<State, Extra>(app: ExposedApp<State, Extra>): AgentContext {
  const { options, runner, map } = app;
  const id = app.screen();
  const actions = Object.entries(options.actions).map(([name, action]) => ({
    name,
    reason: runner.checkAvailable(name, action)?.error,
  }));
  const available = actions.filter(({ reason }) => !reason).map(({ name }) => name);
  const { title, description } = map.screens.find((declared) => declared.id === id) ?? {};
  return {
    screen: id === null ? null : { id, title, description },
    ui: options.ui?.observe ? options.ui.observe() : observeScreen(),
    can_go_to: map.edges
      .filter(({ from, action }) => from === id && !actions.find(({ name }) => name === action)?.reason)
      .map(({ to, action }) => ({ screen: to, action })),
    available_actions: available,
    unavailable_actions: actions.filter(({ reason }) => reason),
    next: map.workflows.flatMap(({ name, steps }) => {
      // The workflow goes on after its last step that leads to this screen.
      const reached = steps.findLastIndex((step) => options.actions[step]?.to === id);
      const call = steps.slice(reached + 1).find((step) => available.includes(step));
      return call ? [{ workflow: name, call }] : [];
    }),
  };
}

function forbidden<State, Extra>({ options }: ExposedApp<State, Extra>): string[] {
  const confirmed = Object.entries(options.actions).filter(([, action]) => action.confirm);
  return [
    "Writing state directly: it changes only through the listed tools.",
    ...confirmed.map(([name]) => `Approving ${name} yourself: only a person can.`),
    ...(options.redact?.length ? [`Reading redacted values: ${options.redact.join(", ")}.`] : []),
    ...(options.map?.forbidden ?? []),
  ];
}

export function contextTools<State, Extra>(app: ExposedApp<State, Extra>) {
  const { prefix, options, map, recorder } = app;
  const afterRender = (build: () => object) => async () => {
    await nextTask();
    return recorder.sanitizer()(build()) as JsonObject;
  };
  return [
    builtIn({
      name: `${prefix}_initialize_agent`,
      description: `Start here. Tells what ${options.name} is for, what is on screen, what can be done now, what is forbidden and what to call next.`,
      answer: afterRender(() => ({
        name: options.name,
        purpose: options.description,
        ...currentContext(app),
        workflows: map.workflows,
        forbidden: forbidden(app),
        advice: `Call ${prefix}_get_context when the screen changes, and ${prefix}_assert_state to check what an action did.`,
      })),
    }),
    builtIn({
      name: `${prefix}_get_application_map`,
      description:
        "List every screen with its tools, the actions that lead between screens, and the workflows.",
      answer: () => ({ current_screen: app.screen(), ...map }),
    }),
    builtIn({
      name: `${prefix}_get_context`,
      description:
        "Tell which screen and fields are showing, where one can go, and which actions can be used now.",
      answer: afterRender(() => currentContext(app)),
    }),
  ];
}
