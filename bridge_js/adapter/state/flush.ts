/** Reports all that has not been reported yet. */

import { finishGestures } from "../gestures";
import { deliver } from "../outbox";
import { rereadUi } from "../roots/ui";
import { readState } from "./reporting";

export function flush(): void {
  finishGestures();
  readState(true);
  deliver();
}

/** Reads the whole screen again, since a verdict must not rest on what an observer may have missed. */
export function refresh(): void {
  rereadUi();
  flush();
}
