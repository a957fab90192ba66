import type { DeclaredMap } from "./hook.js";
import type { AppOptions } from "./types.js";
import { guarded } from "./version-guard.js";

/** Returns the site's map, with each screen's tools and the edges that its actions imply. */
export function buildAppMap<State, Extra>({ map, actions }: AppOptions<State, Extra>): DeclaredMap {
  const screens = map?.screens ?? [];
  const ids = screens.map(({ id }) => id);
  const named = Object.entries(actions).map(([name, { screens = ids, to }]) => ({ name, screens, to }));
  for (const { name, screens, to } of map ? named : []) {
    const unknown = [...screens, to].find((id) => id !== undefined && !ids.includes(id));
    if (unknown)
      throw new TypeError(`The action ${name} names the screen "${unknown}", which is not on the map.`);
  }
  const implied = named.flatMap(({ name, screens, to }) =>
    to ? screens.filter((from) => from !== to).map((from) => ({ from, to, action: name })) : [],
  );
  const operations = Object.entries(actions)
    .filter(([, { reads, writes }]) => reads || writes)
    .map(([name, { reads = [], writes = [], run }]) => ({ name, reads, writes, guarded: guarded.has(run) }));
  return {
    screens: screens.map((screen) => ({
      ...screen,
      tools: named.filter(({ screens }) => screens.includes(screen.id)).map(({ name }) => name),
    })),
    edges: [...implied, ...(map?.edges ?? [])],
    workflows: map?.workflows ?? [],
    ...(operations.length > 0 && { operations }),
  };
}
