/** Puts an agent's arguments into a form, all of them or none. */

import { type Control, isToggle } from "../ui/controls";
import { CallRefused } from "./form-call-errors";
import { type Parameter, parametersOf } from "./schema";

const FREE_TEXT = /^(text|textarea|search|email|url|tel|password|hidden|range|color)$/;

export function fill(form: HTMLFormElement, input: object): void {
  const parameters = parametersOf(form);
  const edits = Object.entries(input).map(([name, value]) => {
    const parameter = parameters.get(name);
    if (!parameter) {
      throw new CallRefused(
        `Input contains a parameter "${name}" but there is no such parameter for the tool`,
      );
    }
    const edit = editFor(parameter, value);
    const shown = typeof value === "object" ? "" : ` "${value}"`;
    if (!edit) throw new CallRefused(`Invalid value${shown} for parameter ${name}`);
    return edit;
  });
  for (const edit of edits) edit();
}

/** Undefined if the parameter cannot take the value. */
function editFor(parameter: Parameter, value: unknown): (() => void) | undefined {
  const [first] = parameter;
  if (first.type === "checkbox" && parameter.length === 1) {
    if (!/^(true|false|0|1)$/.test(String(value)) || typeof value === "object") return undefined;
    return () => assign(first, "checked", /true|1/.test(String(value)));
  }
  const many = first.type === "checkbox" || first.type === "select-multiple";
  const given: unknown[] = Array.isArray(value) ? value : [value];
  if (many !== Array.isArray(value) || given.some((each) => typeof each === "object")) return undefined;
  const wanted = given.map(String);
  const options = first instanceof HTMLSelectElement ? [...first.options] : isToggle(first) && parameter;
  if (options && !wanted.every((each) => options.some((option) => option.value === each))) return undefined;
  if (first instanceof HTMLSelectElement && many) {
    return () => {
      for (const option of first.options) option.selected = wanted.includes(option.value);
      announce(first);
    };
  }
  if (isToggle(first)) {
    return () => {
      for (const each of parameter.filter((toggle) => many || wanted.includes(toggle.value))) {
        assign(each, "checked", wanted.includes(each.value));
      }
    };
  }
  return options || fits(first.type, String(value)) ? () => assign(first, "value", String(value)) : undefined;
}

/** A field of a strict type empties itself when given text that is not of that type. */
function fits(type: string, value: string): boolean {
  if (FREE_TEXT.test(type) || value === "") return true;
  return Object.assign(document.createElement("input"), { type, value }).value !== "";
}

function assign(control: Control, property: "value" | "checked", value: string | boolean): void {
  if (Reflect.get(control, property) === value) return;
  // Past React's own setter on the element, which would make it ignore the events that follow.
  Reflect.set(Object.getPrototypeOf(control), property, value, control);
  announce(control);
}

function announce(control: Control): void {
  for (const type of ["input", "change"]) {
    control.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  }
}
