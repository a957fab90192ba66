/** Keeps track of the forms that are meant to be tools, and reports the mistakes in them. */

import { report } from "../causes";
import { intercept, listen } from "../natives";
import { VALID_NAME } from "../tools/types";
import { controlLabel } from "../ui/naming";
import { DIALOG } from "../ui/pressable";
import { controlsOf, fieldsOf, groupsOf, isUsable, submitButtonOf } from "./schema";

export const AWAITS_SUBMIT = "The form is filled in, and waits for a person to submit it.";

const MARKED = "form[toolname], form[tooldescription]";
const OBSERVED: MutationObserverInit = {
  subtree: true,
  childList: true,
  attributeFilter: (
    "toolname tooltitle tooldescription toolautosubmit toolparamdescription aria-description " +
    "name type form required disabled readonly multiple min max step pattern"
  ).split(" "),
};

const forms = new Set<HTMLFormElement>();
const complaints = new Set<string>();

export function formNamed(name: string): HTMLFormElement | undefined {
  return [...forms].find((form) => form.isConnected && toolNameOf(form) === name);
}

/** The fields that a person can fill in, of each form with a tool name. */
export function describeForms(): object[] {
  const named = [...forms].filter((form) => form.isConnected && form.hasAttribute("toolname"));
  return named.map((form) => ({
    tool: form.getAttribute("toolname"),
    in_dialog: form.closest(DIALOG) !== null,
    fields: fieldsOf(form)
      .filter((field) => field.type !== "hidden")
      .map((field) => ({
        name: field.name,
        label: controlLabel(field) || field.id,
        type: field.type,
        autocomplete: field.getAttribute("autocomplete") ?? "",
        required: field.required,
      })),
  }));
}

/** Null for a form that is no tool. */
export function toolNameOf(form: HTMLFormElement): string | null {
  return form.hasAttribute("tooldescription") ? form.getAttribute("toolname") : null;
}

/** Tells `onChange` of the forms that are tools, whenever one of them may have changed. */
export function scanForms(onChange: (tools: Map<string, HTMLFormElement>) => void): void {
  const collect = (node: Node) => {
    if (node instanceof HTMLFormElement && node.matches(MARKED)) forms.add(node);
    if (node instanceof Element || node instanceof Document) {
      for (const form of node.querySelectorAll<HTMLFormElement>(MARKED)) forms.add(form);
    }
  };
  const publish = () => {
    for (const form of forms) if (!form.isConnected || !form.matches(MARKED)) forms.delete(form);
    onChange(usableForms());
  };
  const observer = new MutationObserver((records) => {
    const before = forms.size;
    for (const { type, target, addedNodes } of records) {
      if (type === "childList") addedNodes.forEach(collect);
      else if (target instanceof HTMLFormElement) collect(target);
    }
    if (document.readyState === "loading" || forms.size === 0) return;
    const touched = (form: HTMLFormElement) =>
      !form.isConnected || records.some((record) => form.contains(record.target));
    if (forms.size !== before || [...forms].some(touched) || records.some(concernsOutsideField)) publish();
  });
  intercept(Element.prototype, "attachShadow", (attach, args) => {
    const root: ShadowRoot = attach(...args);
    observer.observe(root, OBSERVED);
    return root;
  });
  const start = () => {
    observer.observe(document, OBSERVED);
    collect(document);
    publish();
  };
  if (document.readyState === "loading") listen(document, "DOMContentLoaded", start);
  else start();
}

function concernsOutsideField({ target, addedNodes, removedNodes }: MutationRecord): boolean {
  return [target, ...addedNodes, ...removedNodes].some(
    (node) => node instanceof Element && node.hasAttribute("form"),
  );
}

function usableForms(): Map<string, HTMLFormElement> {
  const usable = new Map<string, HTMLFormElement>();
  for (const form of forms) {
    const name = form.getAttribute("toolname");
    const subject = `The form ${name ?? `"${form.getAttribute("tooldescription")}"`}`;
    if (name === null) complain("form-not-a-tool", `${subject} has no toolname`);
    else if (toolNameOf(form) === null) complain("form-not-a-tool", `${subject} has no tooldescription`);
    else if (!VALID_NAME.test(name)) complain("form-not-a-tool", `${subject} has a name that is not valid`);
    else if (usable.has(name)) complain("form-not-a-tool", `${subject} has the name of an earlier form`);
    else {
      usable.set(name, form);
      for (const fault of faultsOf(form)) complain("form-fault", `${subject} ${fault}`);
      const policy = Reflect.get(document, "featurePolicy");
      if (policy?.features().includes("tools") && !policy.allowsFeature("tools")) {
        complain("blocked-by-policy", location.href);
      }
    }
  }
  return usable;
}

function* faultsOf(form: HTMLFormElement): Iterable<string> {
  if (!form.hasAttribute("toolautosubmit") && !submitButtonOf(form)) {
    yield "has neither a submit button nor toolautosubmit, so every call fails";
  }
  if (controlsOf(form).some((control) => control.required && !control.name)) {
    yield "has a required field with no name, which an agent cannot fill in";
  }
  for (const [name, parameter] of groupsOf(form)) {
    if (!isUsable(parameter)) yield `has several fields named ${name}, so none of them is a parameter`;
  }
}

function complain(code: string, detail: string): void {
  if (!complaints.has(detail)) report({ type: "problem", code, detail });
  complaints.add(detail);
}
