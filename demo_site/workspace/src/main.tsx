import { StrictMode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { Workspace } from "./Workspace";
import "./styles.css";

const root = createRoot(document.getElementById("root") as HTMLElement);

// Drawn at once, so that an agent finds the tools when the page has loaded.
flushSync(() =>
  root.render(
    <StrictMode>
      <Workspace />
    </StrictMode>,
  ),
);
