/** The values of form controls. */

import { type Plain, SECRET_MARK } from "../protocol";

export type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const BUTTON_TYPES = new Set(["button", "submit", "reset", "image"]);
const SECRET_PURPOSE = /password|one-time-code|cc-(number|csc|exp)/;
const SECRET_NAME = /passw(or)?d|card[-_ ]?(number|num|no)|cc[-_ ]?num|cvv|cvc/i;

// A "show password" switch turns the field into a plain one, but not its value into a public one.
const secretFields = new WeakSet<Element>();

export function isControl(element: unknown): element is Control {
  return (
    (element instanceof HTMLInputElement && !BUTTON_TYPES.has(element.type)) ||
    element instanceof HTMLTextAreaElement ||
    element instanceof HTMLSelectElement
  );
}

export function isToggle(element: unknown): element is HTMLInputElement {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

export function controlValue(control: Control): Plain {
  if (isToggle(control)) return control.checked;
  if (control instanceof HTMLSelectElement) {
    return control.multiple ? [...control.selectedOptions].map((option) => option.value) : control.value;
  }
  return isSecret(control) && control.value ? SECRET_MARK + control.value : control.value;
}

/** Changes whenever the value does, and costs less to get. */
export function controlStamp(control: Control): unknown {
  if (control.type === "select-multiple") return String(controlValue(control));
  return isToggle(control) ? control.checked : control.value;
}

export function isSecret(control: Control): boolean {
  const purpose = `${control.type} ${control.getAttribute("autocomplete")}`;
  if (SECRET_PURPOSE.test(purpose) || SECRET_NAME.test(`${control.name} ${control.id}`))
    secretFields.add(control);
  return secretFields.has(control);
}
