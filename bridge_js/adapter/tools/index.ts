/** Wraps the native `modelContext`, or supplies one. */

import { legacyContext } from "./legacy";
import { observeRegistrations } from "./registration";
import { SuppliedModelContext } from "./supplied";
import type { ModelContext } from "./types";

const native: ModelContext | undefined = Reflect.get(document, "modelContext");

/** A browser with WebMCP withholds it from an insecure page, and so do we. */
export const api = native ? "native" : isSecureContext ? "adapter" : "none";

export function watchTools(): void {
  if (api === "none") return;
  const context = native ?? new SuppliedModelContext();
  observeRegistrations(Object.getPrototypeOf(context));
  if (!native) offer(Document.prototype, context);
  offer(Navigator.prototype, legacyContext(context));
}

function offer(owner: object, context: object): void {
  Object.defineProperty(owner, "modelContext", { get: () => context, configurable: true, enumerable: true });
}
