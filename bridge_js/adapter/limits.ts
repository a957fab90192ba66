/** For a list that is cut where no marker can stand in its place. */

import { report } from "./causes";

const told = new Set<string>();

/** Returns whether there are more than `most`, and says so once. */
export function exceeds(count: number, most: number, what: string): boolean {
  if (count > most && !told.has(what)) {
    told.add(what);
    report({ type: "problem", code: "limit-reached", detail: `${most.toLocaleString("en")} ${what}` });
  }
  return count > most;
}
