/** Wraps the native `modelContext`, or supplies one. */

import { report } from "../causes";
import { supplyForms } from "../forms/fallback-form-tools";
import { watchNativeForms } from "../forms/native-form-calls";
import { scanForms } from "../forms/scan";
import { listen, parse } from "../natives";
import { config } from "../protocol";
import { SuppliedModelContext } from "./fallback-model-context";
import { legacyContext } from "./legacy-navigator-api";
import { offer, watchPolyfills } from "./page-polyfills";
import { observeRegistrations } from "./registration";
import type { ModelContext } from "./types";

// From the prototype, since on a running page a polyfill may already shadow it.
const getter = Object.getOwnPropertyDescriptor(Document.prototype, "modelContext")?.get;
const native: ModelContext | undefined =
  getter && /\[native code\]/.test(String(getter)) ? getter.call(document) : undefined;

/** A browser with WebMCP withholds it from an insecure page, and so do we. */
export const api = native ? "native" : isSecureContext ? "adapter" : "none";

export let supplied: SuppliedModelContext | undefined;

export function watchTools(): void {
  listen(window, "error", ({ target }) => {
    if (target instanceof HTMLScriptElement) {
      report({
        type: "problem",
        code: "page-error",
        detail: `${target.src || "a module"} could not be loaded`,
      });
    }
  });
  watchPolyfills();
  if (api === "none") return;
  const context = native ?? new SuppliedModelContext();
  observeRegistrations(Object.getPrototypeOf(context));
  if (config.legacyAlias) offer(navigator, legacyContext(context));
  if (context instanceof SuppliedModelContext) {
    supplied = context;
    offer(document, context);
    scanForms(supplyForms(context));
  } else {
    watchNativeForms(context);
    scanForms(() => {});
  }
}

/** The tools that this document registered before the adapter came. */
export async function olderTools(): Promise<object[]> {
  const listed = (await native?.getTools()) ?? [];
  return listed
    .filter((tool) => tool.window === window)
    .map(({ name, description, inputSchema, annotations }) => ({
      name,
      description,
      annotations,
      inputSchema: typeof inputSchema === "string" ? parse(inputSchema) : inputSchema,
      kind: document.querySelector(`form[toolname="${CSS.escape(name)}"]`) ? "declarative" : "imperative",
    }));
}
