/** Tells the inspector that something was cut at a limit. */

import { report } from "./causes";

const told = new Set<string>();

/** Says nothing about a subject a second time. */
export function reportCut(
  code: "limit-reached" | "limit-reached/state",
  subject: string,
  most?: number,
): void {
  if (told.has(subject)) return;
  told.add(subject);
  report({ type: "problem", code, detail: most ? `${most.toLocaleString("en")} ${subject}` : subject });
}

/** For a list in which no marker can stand. Returns whether there are more than `most`. */
export function exceeds(count: number, most: number, what: string): boolean {
  if (count > most) reportCut("limit-reached", what, most);
  return count > most;
}
