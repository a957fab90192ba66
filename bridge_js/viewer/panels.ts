/** What is shown of one step, and of the page as that step left it. */

import { changes } from "./changes";
import {
  isBranch,
  type Json,
  type Moment,
  type ParityRow,
  type Remark,
  recording,
  type Step,
  succeeded,
  type Tool,
} from "./data";
import { el, paged, scalar, tree } from "./dom";

const VERDICTS = { match: "✓ agrees", mismatch: "✕ disagrees", absent: "– not shown", unknown: "? unknown" };
const rankOf = (root: string) => [...recording.root_order, root].indexOf(root);
const openedInState = new Map<string, boolean>();

export const PANELS: Record<string, (step: Step, moment: Moment) => HTMLElement> = {
  Changes: changes,
  State: state,
  Tools: tools,
  Parity: parity,
};

export function status(step: Step): HTMLElement {
  const tone = !succeeded(step) ? "bad" : step.badges.length > 0 ? "" : "good";
  return el("span", `status ${tone}`, step.status);
}

export function badges(step: Step): HTMLElement[] {
  return step.badges.map(([text, concern]) => el("span", `status ${concern}`, text));
}

export function heading(step: Step, moment: Moment): HTMLElement {
  const fact = ([name, value]: [string, Json]) =>
    el(
      "div",
      "fact",
      el("dt", "", name),
      el(
        "dd",
        "",
        typeof value === "string" && value !== "[redacted]" ? value : el("div", "code", tree(value)),
      ),
    );
  const remark = ([label, text, concern]: Remark) =>
    el("div", "fact remark", el("dt", "", label), el("dd", `code ${concern}`, text));
  const mismatches = moment.parity.filter((row) => row.verdict === "mismatch");
  return el(
    "div",
    "about",
    el(
      "div",
      "title",
      el("span", `actor ${step.actor}`, step.actor),
      el("h2", "", step.label),
      status(step),
      ...badges(step),
    ),
    step.note !== "" && el("p", "note", step.note),
    ...mismatches.slice(0, 3).map((row) => el("p", "alarm", `✕ ${describe(row)}`)),
    paged(paged(el("dl"), step.facts, fact), step.remarks, remark),
  );
}

export function screen(step: Step, { state, url }: Moment): HTMLElement {
  let content: HTMLElement = empty("Nothing was recorded of the screen at this step.");
  if (step.picture) {
    content = Object.assign(el("img"), {
      src: `data:image/jpeg;base64,${step.picture}`,
      alt: "The page after this step",
    });
  } else if (state.ui !== undefined) {
    content = el("div", "outline", outline(state.ui, "", "ui", changedPaths(step)));
  }
  return el("div", "browser", el("div", "address", url), content);
}

function changedPaths({ lines, late }: Step): Set<string> {
  return new Set([...lines, ...late].flatMap((line) => line.changes.map(({ path }) => path)));
}

/** The `ui` tree, drawn as nested boxes, with what this step changed marked. */
function outline(value: Json, label: string, path: string, changed: Set<string>): HTMLElement {
  const mark = changed.has(path) ? " changed" : "";
  const named = label !== "" && !["text", "heading", "items"].includes(label) && el("small", "", label);
  if (!isBranch(value)) {
    const text =
      typeof value === "boolean" ? (value ? "☑" : "☐") : value === "[redacted]" ? "•••" : String(value);
    return el(
      "span",
      `${label === "heading" ? "headline" : named ? "control" : "words"}${mark}`,
      named,
      text,
    );
  }
  const inner = (key: string) =>
    path +
    (Array.isArray(value) ? `[${key}]` : /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`);
  const members = Object.entries(value);
  const boxed = (named || path.endsWith("]")) && members.length > 1;
  const group = el("div", `${boxed ? "box" : "run"}${mark}`, boxed && named);
  return paged(group, members, ([key, member]) =>
    outline(member, Array.isArray(value) ? "" : key, inner(key), changed),
  );
}

function state(_: Step, { state }: Moment): HTMLElement {
  const roots = Object.entries(state).sort(([a], [b]) => rankOf(a) - rankOf(b));
  return el(
    "div",
    "code",
    ...roots.map(([root, value], index) => tree(value, root, index ? 0 : 2, root, openedInState)),
  );
}

function tools(step: Step, moment: Moment): HTMLElement {
  const isNew = (tool: Tool) => step.number > 1 && step.tools_added.includes(tool.name);
  const offered = [...moment.tools.values()].sort((a, b) => Number(isNew(b)) - Number(isNew(a)));
  if (offered.length + step.tools_removed.length === 0)
    return empty("The page offers no tools at this step.");
  const gone =
    step.tools_removed.length > 0 && el("p", "tool gone", `− Withdrawn: ${step.tools_removed.join(", ")}`);
  return paged(el("div", "rows", gone), offered, (tool) =>
    el(
      "div",
      "tool",
      el("strong", "code", tool.name),
      isNew(tool) && el("span", "status good", "+ new"),
      tool.annotations.readOnlyHint === true && el("span", "status", "read-only"),
      el("p", "", tool.description),
      tool.inputSchema !== null && el("div", "code", tree(tool.inputSchema, "schema")),
    ),
  );
}

function parity(_: Step, moment: Moment): HTMLElement {
  if (moment.parity.length === 0) return empty("No element was bound to the state, so there is no verdict.");
  return paged(el("div", "rows"), moment.parity, (row) =>
    el(
      "div",
      "bound",
      el(
        "span",
        `status ${{ match: "good", mismatch: "bad" }[row.verdict as string] ?? ""}`,
        VERDICTS[row.verdict],
      ),
      el(
        "div",
        "code",
        el("div", "path", row.binding.selector),
        row.rendered !== undefined && scalar(row.rendered),
      ),
      el(
        "div",
        "code",
        el("div", "path", row.binding.path),
        row.value !== undefined && tree(row.value),
        row.reason,
      ),
    ),
  );
}

function describe({ binding, rendered, value }: ParityRow): string {
  return `${binding.selector} shows ${JSON.stringify(rendered)}, but ${binding.path} is ${JSON.stringify(value)}.`;
}

function empty(reason: string): HTMLElement {
  return el("p", "empty", reason);
}
