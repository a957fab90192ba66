/** The words that have entered a live region, which the `ui` tree cannot tell from any others. */

import { tidy } from "./naming";

const LIVE = "[role=status], [role=alert], [role=log], output, [aria-live]:not([aria-live=off])";
const MOST_AT_ONCE = 20;
const LONGEST_TEXT = 1000;

const touched = new Set<Element>();

/** Takes an element that was added or shown, or whose text changed. */
export function noteIfLive(element: Element): void {
  if (touched.size < MOST_AT_ONCE && element.closest(LIVE)) touched.add(element);
}

export function takeAnnouncements(): string[] {
  const texts = [...touched].map((element) => tidy(element.textContent ?? "").slice(-LONGEST_TEXT));
  touched.clear();
  return texts.filter(Boolean);
}
