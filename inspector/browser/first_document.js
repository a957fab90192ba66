/**
 * Decides when the adapter starts. A frame's or popup's first page takes over the window of the blank one
 * before it, and no script is injected a second time. So in a blank window the adapter waits for that page.
 */
// biome-ignore lint/correctness/noUnusedVariables: scripts.py calls it
function inFirstDocument(start) {
  if (location.href !== "about:blank" || (window === top && !opener)) return start();
  const blank = document;
  const undo = [];
  const begin = () => {
    if (undo.length === 0) return;
    for (const restore of undo.splice(0)) restore();
    start();
  };
  const apiOwners = isSecureContext ? [Document.prototype, Navigator.prototype] : [];
  const tripwires = [[window, "__webmcpInspector"], ...apiOwners.map((each) => [each, "modelContext"])];
  for (const [owner, key] of tripwires) {
    const before = Object.getOwnPropertyDescriptor(owner, key);
    undo.push(() => (before ? Object.defineProperty(owner, key, before) : delete owner[key]));
    Object.defineProperty(owner, key, {
      configurable: true,
      get() {
        begin();
        return this[key];
      },
      set(value) {
        begin();
        this[key] = value;
      },
    });
  }
  addEventListener("readystatechange", () => document !== blank && begin(), true);
  // A frame with no page to come is filled by a script, if at all.
  setTimeout(() => frameElement && !frameElement.srcdoc && !/^https?:/.test(frameElement.src) && begin());
}
