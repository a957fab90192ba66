import { StrictMode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { Provider } from "react-redux";
import { store } from "./store";
import { Shop } from "./views/Shop";
import "./styles/base.css";
import "./styles/catalogue.css";
import "./styles/checkout.css";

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
