import { useEffect, useState } from "react";
import type { App, AppView } from "../types.js";

/** Returns `app.view()`, and reads it again once each transition has been drawn. */
export function useAppView(app: App): AppView | null {
  const [view, setView] = useState(app.view);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const refresh = () => {
      clearTimeout(timer);
      timer = setTimeout(() => setView(app.view()));
    };
    refresh();
    const unsubscribe = app.subscribe(refresh);
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [app]);
  return view;
}
