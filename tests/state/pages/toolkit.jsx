import { configureStore, createSlice } from "@reduxjs/toolkit";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { connect, Provider, useSelector } from "react-redux";
import { tool } from "./tool.js";

const cart = createSlice({
  name: "cart",
  initialState: { items: [], total: 0, owner: { city: "Leeds", salary: 52000 } },
  reducers: {
    added(state, { payload }) {
      state.items.push(payload);
      state.total += payload.price;
    },
  },
});
const store = configureStore({ reducer: { cart: cart.reducer } });
const Count = connect((state) => ({ count: state.cart.items.length }))(({ count }) => (
  <p id="count">{count}</p>
));

let edit;
function Cart() {
  const dollars = useSelector((state) => state.cart.total / 100);
  const [draft, setDraft] = useState(null);
  edit = setDraft;
  return <main id="dollars">{draft ? "editing" : dollars}</main>;
}

createRoot(document.getElementById("root")).render(
  <Provider store={store}>
    <Cart />
    <Count />
  </Provider>,
);
tool("add", (item) => store.dispatch(cart.actions.added(item)));
tool("edit", () => {
  const { owner } = store.getState().cart;
  edit({ owner, town: owner.city, note: "new" });
});
tool("second_store", () => {
  const second = configureStore({
    reducer: (state = { pin: 1234, steps: 0 }, { type }) =>
      type.startsWith("@@") ? state : { ...state, steps: state.steps + 1 },
    devTools: {
      name: "vault",
      stateSanitizer: (state) => ({ ...state, pin: "<<pin>>" }),
      actionSanitizer: (action) => ({ type: action.type.replace(/\d+/, "N") }),
      actionsDenylist: "^quiet",
    },
  });
  tool("step", ({ type }) => second.dispatch({ type }));
});
