/** What the adapter needs to know of network rules. inspector/browser/socket_gate.js keeps it. */

import { setTimer } from "./natives";

// A beacon that is let through may wait long for its server, and one that a rule takes does not.
const LONGEST_BEACON_MS = 1000;

interface Gate {
  hasRules: boolean;
  /** Set while we send a message that we will report ourselves. */
  isWatched?: boolean;
  /** Whether the socket message that was sent last is stopped, if it is being held. */
  verdict?: Promise<boolean>;
}

export const gate: Gate = Reflect.get(window, Symbol.for("webmcp-inspector.gate")) ?? { hasRules: false };

/** A beacon tells the page nothing, so only its timing entry shows that the rules have seen it. */
export function beaconEnded(url: string): Promise<undefined> {
  return new Promise((resolve) => {
    const end = () => resolve(void observer.disconnect());
    const observer = new PerformanceObserver((entries) => entries.getEntriesByName(url).length > 0 && end());
    observer.observe({ type: "resource" });
    setTimer(end, LONGEST_BEACON_MS);
  });
}
