import { type AppLink, findHook, READY_EVENT } from "../hook.js";
import { objectSchema } from "../schema.js";
import { register, type Tool } from "../webmcp.js";
import { type Bus, inputSchemaOf, type ManifestAction } from "./bus.js";

function describe({ description, constraints, effects }: ManifestAction): string {
  const notes = Object.entries({ Constraints: constraints, Effects: effects })
    .filter(([, note]) => note)
    .map(([title, note]) => {
      const parts = [note].flat().map((part) => (typeof part === "string" ? part : JSON.stringify(part)));
      return `${title}: ${parts.join(" ")}`;
    });
  return [description, ...notes].join("\n");
}

/** Offers the actions, `get_manifest` and `get_state` as tools. Returns a function that removes them. */
export function registerTools(bus: Bus): () => void {
  const { manifest } = bus;
  const lifetime = new AbortController();
  const reader = (name: string, description: string, execute: () => unknown): Tool => ({
    name,
    description,
    inputSchema: objectSchema(),
    annotations: { readOnlyHint: true },
    execute,
  });
  const about = "Read what this app is, its rules, its actions and its state's shape.";
  const readers = [
    reader("get_manifest", about, () => manifest),
    reader("get_state", "Read the app's current state, which the manifest describes.", () => bus.getState()),
  ].filter(({ name }) => !(name in manifest.actions));
  const actions = Object.entries(manifest.actions).map(
    ([name, action]): Tool => ({
      name,
      description: describe(action),
      inputSchema: inputSchemaOf(action),
      annotations: { readOnlyHint: action.read_only === true },
      execute: (params: object) => bus.dispatch({ actor: "agent", action: name, params }),
    }),
  );
  for (const tool of [...actions, ...readers]) register(tool, lifetime.signal);

  let link: AppLink | undefined;
  const attach = () => {
    link?.detach();
    link = findHook()?.attach({ name: manifest.name, snapshot: bus.getState });
  };
  attach();
  window.addEventListener(READY_EVENT, attach, { signal: lifetime.signal });
  const unsubscribe = bus.subscribe(({ action, result, error }) => {
    const rejected = result?.ok === false ? result.error : error;
    link?.transition({ action, ...(rejected && { rejected }) });
  });
  return () => {
    lifetime.abort();
    unsubscribe();
    link?.detach();
  };
}
