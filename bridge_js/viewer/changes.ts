/** A step's changes: the point first, then what went and came back, then what came late. */

import { type Line, type NetChange, type Remark, recording, type Step } from "./data";
import { el, paged, tree } from "./dom";

const SIDE_CLASSES = { old: "before", new: "after", plain: "", aside: "aside" };

export function changes(step: Step): HTMLElement {
  const { interim, late } = recording.titles;
  const none = step.number === 1 ? "The page loaded. State shows what it began with." : step.without_changes;
  return el(
    "div",
    "",
    step.lines.length > 0 ? paged(el("div", "rows code"), step.lines, line) : el("p", "empty", none),
    step.interim.length > 0 && el("h3", "", interim),
    step.interim.length > 0 && paged(el("div", "rows code"), step.interim, passing),
    step.late.length > 0 && el("h3", "", late),
    step.late.length > 0 && paged(el("div", "rows code"), step.late, line),
  );
}

function line({ changes, path, phrases }: Line): HTMLElement {
  if (!phrases) return change(changes[0] as NetChange);
  const words = phrases.map(([text, side]) => el("span", `phrase ${SIDE_CLASSES[side]}`, text));
  const told = el("div", "change", el("div", "path", path), el("div", "sides", ...words));
  const folded = el("details", "told", el("summary", "", told));
  folded.addEventListener("toggle", () => folded.append(paged(el("div", "members"), changes, change)), {
    once: true,
  });
  return folded;
}

function change({ path, before, after }: NetChange): HTMLElement {
  const replaced = before !== undefined && after !== undefined;
  const sides = el(
    "div",
    "sides",
    before !== undefined && el("div", "before", !replaced && el("b", "", "removed"), tree(before)),
    replaced && "→",
    after !== undefined && el("div", "after", !replaced && el("b", "", "added"), tree(after)),
  );
  return el("div", "change", el("div", "path", path), sides);
}

function passing([label, text, concern]: Remark): HTMLElement {
  return el("div", "change", el("div", "path", label), el("span", `phrase ${concern}`, text));
}
