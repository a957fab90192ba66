import { StrictMode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { Provider } from "react-redux";
import { keepLive } from "./consultation/live";
import { store } from "./store";
import { Shop } from "./views/Shop";
import "./styles/base.css";
import "./styles/catalogue.css";
import "./styles/checkout.css";
import "./styles/panels.css";
import "./styles/breeze.css";
import "./styles/agent-view.css";

const root = createRoot(document.getElementById("root") as HTMLElement);

// The tools are on offer already, so the first screen is drawn before any of them can be called.
flushSync(() =>
  root.render(
    <StrictMode>
      <Provider store={store}>
        <Shop />
      </Provider>
    </StrictMode>,
  ),
);

keepLive(store);
