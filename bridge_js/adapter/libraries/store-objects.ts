/** What the `app` and `redux` roots hold, so that `react` does not list it a second time. */

const stored = new WeakSet<object>();

/** Rises with each change to any store. */
export let storesVersion = 0;

export function storeChanged(): void {
  storesVersion++;
}

/** A `Substitute` that changes nothing. */
export function noteStored(raw: object): object {
  stored.add(raw);
  return raw;
}

export function isStored(value: unknown): boolean {
  return stored.has(value as object);
}
