import { configureStore, createListenerMiddleware } from "@reduxjs/toolkit";
import { exposeStore } from "@webmcp-inspector/sdk/redux";

const options = {
  name: "Bank",
  mode: "developer",
  actions: {
    pay: {
      description: "Pay.",
      owns: ["paid"],
      confirm: () => "Pay?",
      run: (_, { dispatch }) =>
        dispatch(async (later) => {
          await null;
          later({ type: "paid" });
        }),
    },
  },
  rawActions: {
    hurried: { description: "Sets off a listener that tries to pay." },
    closed: { description: "Close.", confirm: () => "Close?" },
  },
};

const app = exposeStore(options);
const listener = createListenerMiddleware();
listener.startListening({ type: "hurried", effect: (_, { dispatch }) => dispatch({ type: "paid" }) });
const store = configureStore({
  reducer: (seen = [], { type }) => (type.startsWith("@@") ? seen : [...seen, type]),
  middleware: (defaults) => defaults().prepend(listener.middleware).concat(app.middleware),
});

Object.assign(window, { app, store, options, exposeStore });
