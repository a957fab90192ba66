/** The steps near the selected one: as lanes by actor, and as a list. */

import { type Actor, isProblem, type Step } from "./data";
import { button, el } from "./dom";
import { badges, status } from "./panels";

const ACTORS: Actor[] = ["human", "agent", "page"];

/** One column for each step, since a person's pauses would leave a true time axis mostly empty. */
export function lanes(steps: Step[], select: (step: Step) => void): [HTMLElement, HTMLElement[]] {
  const grid = el("div", "lanes");
  grid.style.gridTemplateColumns = `4.5rem repeat(${steps.length}, minmax(0, 1fr))`;
  ACTORS.forEach((actor, row) => {
    const lane = el("div", "lane", el("span", `actor ${actor}`, actor));
    lane.style.gridArea = `${row + 1} / 1 / auto / -1`;
    grid.append(lane);
  });
  const marks = steps.map((step, index) => {
    const mark = button(
      `mark ${step.actor}`,
      `${step.number}. ${step.label}`,
      () => select(step),
      isProblem(step) && "✕",
    );
    const overlapped =
      step.actor === "agent" ? steps.findLastIndex((other) => other.start < step.end) : index;
    mark.style.gridArea = `${ACTORS.indexOf(step.actor) + 1} / ${index + 2} / auto / ${Math.max(overlapped, index) + 3}`;
    mark.tabIndex = -1;
    return grid.appendChild(mark);
  });
  return [grid, marks];
}

export function list(steps: Step[], select: (step: Step) => void): HTMLElement[] {
  return steps.map((step) =>
    button(
      "step",
      `${step.number}. ${step.actor}: ${step.label}`,
      () => select(step),
      el("span", "number", String(step.number)),
      el("span", `actor ${step.actor}`, step.actor),
      el("span", "label", step.label),
      step.note !== "" && el("span", "status noted", "note"),
      step.mismatch && el("span", "status bad", "parity"),
      ...badges(step),
      step.status !== "completed" && status(step),
    ),
  );
}
