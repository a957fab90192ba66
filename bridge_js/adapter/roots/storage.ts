/** The `storage` root: local and session storage. */

import { activeCauses, isActor } from "../causes";
import { intercept, keys, listen } from "../natives";
import type { Plain, PlainObject } from "../protocol";
import { emptyObject, parsedIfJson } from "../state/capture";
import { addSource, stateChanged } from "../state/reporting";

export function watch(): void {
  // Frames of one origin share their storage, so the top one speaks for them.
  if (window !== top) return;
  const local = new Area(() => localStorage);
  const session = new Area(() => sessionStorage);
  let written = true;
  let value: PlainObject = {};
  const noteWrite = () => {
    written = true;
    stateChanged();
  };
  for (const method of ["setItem", "removeItem", "clear"]) {
    intercept(Storage.prototype, method, (write, args) => {
      noteWrite();
      return write(...args);
    });
  }
  listen(window, "storage", noteWrite);
  addSource({
    root: "storage",
    read(thorough) {
      // `localStorage.key = value` goes through no method. While somebody acts, it must be seen as each cause ends.
      if (written || thorough || activeCauses().some(isActor))
        value = { local: local.read(), session: session.read() };
      written = false;
      return value;
    },
  });
}

class Area {
  private known = new Map<string, { text: string; value: Plain }>();

  constructor(private readonly open: () => Storage) {}

  read(): Plain {
    let storage: Storage;
    try {
      storage = this.open();
    } catch {
      return "[unknown: this document may not use storage]";
    }
    const previous = this.known;
    const values = emptyObject();
    this.known = new Map();
    for (const key of keys(storage).sort()) {
      const text = storage.getItem(key) ?? "";
      const old = previous.get(key);
      const entry = old?.text === text ? old : { text, value: parsedIfJson(text) };
      this.known.set(key, entry);
      values[key] = entry.value;
    }
    return values;
  }
}
