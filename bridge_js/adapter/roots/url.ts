/** The `url` root. */

import { listen } from "../natives";
import { addSource, stateChanged } from "../state/reporting";

export function watch(): void {
  addSource({ root: "url", read: () => location.href });
  listen(navigation, "currententrychange", stateChanged);
}
