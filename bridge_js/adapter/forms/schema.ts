/** A form's parameters, and the schema that Chromium makes of them. */

import type { PlainObject } from "../protocol";
import { type Control, isControl, isToggle } from "../ui/controls";

/** The controls that share a name: one field, or a group of radio buttons or checkboxes. */
export type Parameter = [Control, ...Control[]];

const DATE_HINT = "Dates MUST be provided in 'YYYY-MM-DD' format.";
const MONTH = "[0-9]{4}-(0[1-9]|1[0-2])";
const MINUTE = "([01][0-9]|2[0-3]):[0-5][0-9]";

// A field named "elements" hides the form's own member of that name.
const elementsOf = (form: HTMLFormElement): Element[] => [
  ...Reflect.get(HTMLFormElement.prototype, "elements", form),
];

export function fieldsOf(form: HTMLFormElement): Control[] {
  return elementsOf(form)
    .filter(isControl)
    .filter((control) => !control.matches(":disabled, [readonly]:not(select)"));
}

/** The fields that an agent can fill in. */
export function controlsOf(form: HTMLFormElement): Control[] {
  return fieldsOf(form).filter(
    (field) =>
      field.type !== "file" && (field.type !== "hidden" || field.hasAttribute("toolparamdescription")),
  );
}

export function groupsOf(form: HTMLFormElement): [string, Parameter][] {
  const named = controlsOf(form).filter((control) => control.name);
  return [...Map.groupBy(named, (control) => control.name)] as [string, Parameter][];
}

export function isUsable([first, ...others]: Parameter): boolean {
  return others.every((other) => isToggle(other) && other.type === first.type);
}

export function parametersOf(form: HTMLFormElement): Map<string, Parameter> {
  return new Map(groupsOf(form).filter(([, parameter]) => isUsable(parameter)));
}

export function submitButtonOf(form: HTMLFormElement): HTMLElement | undefined {
  const candidates = (form.getRootNode() as ParentNode).querySelectorAll<HTMLButtonElement>("button, input");
  const buttons = [...candidates].filter((each) => each.form === form && /^(submit|image)$/.test(each.type));
  return buttons.find((button) => !button.disabled) ?? buttons[0];
}

export function schemaOf(form: HTMLFormElement): PlainObject {
  const parameters = [...parametersOf(form)];
  return {
    type: "object",
    properties: Object.fromEntries(parameters.map(([name, parameter]) => [name, described(parameter)])),
    required: parameters
      .filter(([, controls]) => controls.some((each) => each.required))
      .map(([name]) => name),
  };
}

function described(parameter: Parameter): PlainObject {
  const [first] = parameter;
  const holder = parameter.length > 1 ? first.closest("fieldset") : first;
  const own =
    holder?.getAttribute("toolparamdescription") ||
    (parameter.length === 1 && (labelOf(first) || first.getAttribute("aria-description")));
  const description = first.type === "date" ? (own ? `${own} (${DATE_HINT})` : DATE_HINT) : own;
  return { ...typeOf(parameter), ...(description ? { description } : {}) };
}

function typeOf(parameter: Parameter): PlainObject {
  const [first] = parameter;
  if (first instanceof HTMLSelectElement) {
    const options = [...first.options].map((option) => ({ const: option.value, title: option.text }));
    return choice(options, first.multiple);
  }
  if (first.type === "checkbox" && parameter.length === 1) return { type: "boolean" };
  if (isToggle(first)) {
    const options = parameter.map((each) => ({
      const: each.value,
      ...(labelOf(each) && { title: labelOf(each) }),
    }));
    return choice(options, first.type === "checkbox");
  }
  if (!(first instanceof HTMLInputElement)) return { type: "string" };
  if (first.type === "number" || first.type === "range") return numeric(first);
  const format = formatOf(first);
  return { type: "string", ...(format ? { format } : first.pattern ? { pattern: first.pattern } : {}) };
}

function choice(options: { const: string }[], many: boolean): PlainObject {
  const one = {
    type: "string",
    anyOf: options.map((option) => ({ type: "string", ...option })),
    enum: options.map((option) => option.const),
  };
  return many ? { type: "array", items: one, uniqueItems: true } : one;
}

function numeric(input: HTMLInputElement): PlainObject {
  const range = input.type === "range";
  const minimum = Number.parseFloat(input.min || (range ? "0" : ""));
  const maximum = Number.parseFloat(input.max || (range ? "100" : ""));
  const step = input.step === "any" ? Number.NaN : Number.parseFloat(input.step) || 1;
  // Steps count from the minimum, and multiples from zero.
  const steps = (minimum || 0) / step;
  const multipleOf = Math.abs(steps - Math.round(steps)) < 1e-9 ? step : Number.NaN;
  const bounds = Object.entries({ minimum, maximum, multipleOf }).filter(([, bound]) => !Number.isNaN(bound));
  return { type: "number", ...Object.fromEntries(bounds) };
}

function formatOf(input: HTMLInputElement): string | undefined {
  const step = Number.parseFloat(input.step) || 60;
  const time = MINUTE + (step < 1 ? "(:[0-5][0-9](\\.[0-9]{1,3})?)?" : step < 60 ? "(:[0-5][0-9])?" : "");
  return {
    date: "date",
    time: `^${time}$`,
    "datetime-local": `^${MONTH}-[0-9]{2}T${time}$`,
    month: `^${MONTH}$`,
    week: "^[0-9]{4}-W(0[1-9]|[1-4][0-9]|5[0-3])$",
    color: "^#[0-9a-zA-Z]{6}$",
  }[input.type];
}

function labelOf(control: Control): string {
  const textOf = (node: Node): string =>
    node instanceof Text ? node.data : isControl(node) ? "" : [...node.childNodes].map(textOf).join("");
  return [...(control.labels ?? [])].map((label) => textOf(label).trim()).join("; ");
}
