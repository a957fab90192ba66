import { createContext, type ReactNode, use, useCallback, useState } from "react";
import type { Screen } from "../state";
import { app, store } from "../store";

type Perform = (action: string, input?: object) => Promise<void>;

const PerformContext = createContext<Perform>(async () => {});

/** Runs an action for a click, through the same code as its tool, and tells the person if it is refused. */
export const usePerform = () => use(PerformContext);

export function Notices({ screen, children }: { screen: Screen; children: ReactNode }) {
  const [notice, setNotice] = useState<{ text: string; screen: Screen } | null>(null);
  const perform = useCallback<Perform>(async (action, input) => {
    const result = await app.perform(action, input);
    const worthTelling = !result.ok && result.code !== "DECLINED";
    setNotice(worthTelling ? { text: result.error, screen: store.getState().screen } : null);
  }, []);
  if (notice && notice.screen !== screen) setNotice(null);
  return (
    <PerformContext value={perform}>
      {children}
      {notice && (
        <p id="notice" role="alert">
          {notice.text}
          <button type="button" className="link" onClick={() => setNotice(null)}>
            Dismiss
          </button>
        </p>
      )}
    </PerformContext>
  );
}
