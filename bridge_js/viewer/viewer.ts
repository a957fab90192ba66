/** The page that `export --to html` writes. One selected step drives every part of it. */

import "./viewer.css";
import { isProblem, Playhead, recording, type Step } from "./data";
import { button, el } from "./dom";
import { heading, PANELS, screen } from "./panels";
import { lanes, list } from "./timeline";

const STEPS_AT_ONCE = 200;
const PLAY_MS = 1200;

const { info } = recording;
const steps = recording.steps.filter((step) => !step.noise || step.note);
const playhead = new Playhead(recording.log);

let selected = 0;
let panel = "Changes";
let playing: number | undefined;
let shown = { first: -1, marks: [] as HTMLElement[], rows: [] as HTMLElement[] };

const counter = el("span", "counter");
const scrubber = Object.assign(el("input"), {
  type: "range",
  max: String(steps.length - 1),
  ariaLabel: "Step",
});
const play = button("", "Play or pause (P)", togglePlay, "Play");
const timeline = el("section", "timeline");
const stepList = Object.assign(el("nav", "steps"), { ariaLabel: "Steps" });
const page = el("section", "screen");
const about = el("div", "scrolls");
const content = Object.assign(el("div", "scrolls panel"), { role: "tabpanel" });
const tabs = Object.keys(PANELS).map((name, index) =>
  Object.assign(
    button("", `${name} (${index + 1})`, () => showPanel(name), name),
    { role: "tab" },
  ),
);
counter.ariaLive = "polite";

function select(index: number): void {
  selected = Math.max(0, Math.min(index, steps.length - 1));
  const step = steps[selected];
  if (!step) return;
  const first = selected - (selected % STEPS_AT_ONCE);
  if (shown.first !== first) {
    const near = steps.slice(first, first + STEPS_AT_ONCE);
    const choose = (chosen: Step) => select(steps.indexOf(chosen));
    const [grid, marks] = lanes(near, choose);
    shown = { first, marks, rows: list(near, choose) };
    timeline.replaceChildren(grid);
    stepList.replaceChildren(...shown.rows);
    if (first > 0) stepList.prepend(button("more", "Earlier steps", () => select(first - 1), "Earlier…"));
    if (first + near.length < steps.length) {
      stepList.append(button("more", "Later steps", () => select(first + near.length), "Later…"));
    }
  }
  for (const group of [shown.marks, shown.rows]) {
    for (const [offset, element] of group.entries())
      element.ariaCurrent = first + offset === selected ? "step" : null;
  }
  const row = shown.rows[selected - first];
  row?.scrollIntoView({ block: "nearest" });
  if (stepList.contains(document.activeElement)) row?.focus();
  counter.textContent = `Step ${step.number} of ${recording.steps.length} · ${step.start.toFixed(1)} s`;
  scrubber.value = String(selected);
  const moment = playhead.at(step.last_event);
  about.replaceChildren(heading(step, moment));
  page.replaceChildren(screen(step, moment));
  const changed = page.querySelector(".changed")?.getBoundingClientRect();
  const frame = page.getBoundingClientRect();
  if (changed && (changed.top < frame.top || changed.top > frame.bottom))
    page.scrollBy(0, changed.top - frame.top - frame.height / 4);
  showPanel(panel);
  history.replaceState(null, "", `#${step.number}`);
}

function showPanel(name: string): void {
  const step = steps[selected];
  const render = PANELS[name];
  if (!step || !render) return;
  panel = name;
  for (const tab of tabs) tab.ariaSelected = String(tab.textContent === name);
  content.replaceChildren(render(step, playhead.at(step.last_event)));
}

function togglePlay(): void {
  clearInterval(playing);
  const advance = () => (selected < steps.length - 1 ? select(selected + 1) : togglePlay());
  playing = playing === undefined ? setInterval(advance, PLAY_MS) : undefined;
  play.textContent = playing === undefined ? "Play" : "Pause";
  if (playing !== undefined && selected === steps.length - 1) select(0);
}

function selectNextProblem(): void {
  const later = steps.findIndex((step, index) => index > selected && isProblem(step));
  const next = later < 0 ? steps.findIndex(isProblem) : later;
  if (next >= 0) select(next);
}

function toggleTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function selectLinkedStep(): void {
  select(steps.findIndex((step) => step.number >= Number(location.hash.slice(1))));
}

const KEYS = new Map<string, () => void>([
  ["ArrowLeft", () => select(selected - 1)],
  ["ArrowUp", () => select(selected - 1)],
  ["ArrowRight", () => select(selected + 1)],
  ["ArrowDown", () => select(selected + 1)],
  ["Home", () => select(0)],
  ["End", () => select(steps.length)],
  ["p", togglePlay],
  ["n", selectNextProblem],
  ...Object.keys(PANELS).map((name, index): [string, () => void] => [
    String(index + 1),
    () => showPanel(name),
  ]),
]);

addEventListener("keydown", (event) => {
  const act = KEYS.get(event.key);
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});
addEventListener("hashchange", selectLinkedStep);
scrubber.addEventListener("input", () => select(Number(scrubber.value)));

const folded = recording.steps.length - steps.length;
document.body.append(
  el(
    "header",
    "",
    el(
      "div",
      "name",
      el("h1", "", info.target),
      el("span", "", `${new Date(info.started).toLocaleString()} · ${info.browser}`),
    ),
    counter,
    scrubber,
    button("", "Previous step (←)", () => select(selected - 1), "←"),
    play,
    button("", "Next step (→)", () => select(selected + 1), "→"),
    steps.some(isProblem) && button("", "Next problem (N)", selectNextProblem, "Next problem"),
    button("", "Light or dark", toggleTheme, "◐"),
  ),
  timeline,
  el(
    "main",
    "",
    stepList,
    page,
    el("section", "details", about, Object.assign(el("div", "tabs", ...tabs), { role: "tablist" }), content),
  ),
  el(
    "footer",
    "",
    el("span", "", `Hidden: ${info.hidden_paths.join(", ") || "nothing"}`),
    el("span", "", `${folded ? `${folded} steps of noise left out · ` : ""}← → step · 1–4 panels · P play`),
  ),
);
selectLinkedStep();
