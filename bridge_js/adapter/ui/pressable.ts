/** Lists what a person could press, and the ids that the page's markup carries. */

import { actionSelector, findAll, nameOf } from "./selectors";

const PRESSABLE = [
  "a[href], button, summary, [onclick]",
  "input:is([type=button], [type=submit], [type=checkbox], [type=radio])",
  ":is([role=button], [role=link], [role=tab], [role=menuitem], [role=switch], [role=checkbox])",
].join(", ");
const MOST_ELEMENTS = 3000;
const MOST_LISTED = 60;
const MOST_OF_ONE_SHAPE = 8;
const MOST_VALUES = 200;

export const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";

/** Leaves out what is, or lies within, an element that one of the selectors matches. */
export function pressable(avoided: string[]): object[] {
  const barred = avoided.flatMap(findAll);
  const elements = findAll("body *, :host *")
    .slice(0, MOST_ELEMENTS)
    .filter(
      (element) =>
        isPressable(element) &&
        !barred.some((each) => each.contains(element) || (element.contains(each) && each.matches(PRESSABLE))),
    );
  const shapes = new Map<string, number>();
  const listed: object[] = [];
  for (const element of elements) {
    const shape = shapeOf(element);
    const count = (shapes.get(shape) ?? 0) + 1;
    shapes.set(shape, count);
    if (count > MOST_OF_ONE_SHAPE || listed.length >= MOST_LISTED) continue;
    listed.push({
      selector: actionSelector(element),
      name: nameOf(element),
      shape,
      link: element instanceof HTMLAnchorElement ? element.href : "",
      in_dialog: element.closest(DIALOG) !== null,
    });
  }
  return listed;
}

/** Each is a name and a value, from a data attribute, an option or a link's address. */
export function markedValues(): [string, string][] {
  const values: [string, string][] = [];
  for (const element of findAll("body *, :host *").slice(0, MOST_ELEMENTS)) {
    for (const { name, value } of element.attributes) {
      if (/^data-(?!v-|test|state|slot)/.test(name) && value) values.push([name.slice(5), value]);
    }
    if (element instanceof HTMLOptionElement && element.value) {
      const list = element.closest("select");
      values.push([list?.name || list?.id || "option", element.value]);
    } else if (element instanceof HTMLAnchorElement && element.origin === location.origin) {
      const [kind, id] = `${element.pathname}${element.hash}`.split("/").filter(Boolean).slice(-2);
      values.push(...new URLSearchParams(element.search));
      if (kind && id && !id.includes(".")) values.push([`${kind} id`, id]);
    }
  }
  return values.filter(([, value]) => value.length <= 80 && !value.includes("#")).slice(0, MOST_VALUES);
}

function isPressable(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  if (element.matches(":disabled, [aria-disabled=true], [inert], [inert] *, a[download], label"))
    return false;
  if (element.matches(PRESSABLE)) return true;
  // A card that a script listens to shows only by its cursor, which its children inherit.
  const points = (each: Element | null) => each !== null && getComputedStyle(each).cursor === "pointer";
  return points(element) && !points(element.parentElement) && !element.matches("select, input, option");
}

function shapeOf(element: Element): string {
  const classes = (each: Element | null) => `${each?.localName}.${each?.classList[0] ?? ""}`;
  // Two widgets may be built alike. An id with a digit in it more likely names a row.
  const region = element.parentElement?.closest("[id]")?.getAttribute("id") ?? "";
  return `${/\d/.test(region) ? "" : region} ${classes(element.parentElement)} > ${classes(element)}`;
}
