// The test sets `window.options`, which says how the stores are made.
import { configureStore } from "@reduxjs/toolkit";
import {
  Component,
  createContext,
  StrictMode,
  useContext,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { createRoot } from "react-dom/client";
import { Provider, useDispatch, useSelector } from "react-redux";
import { createStore, useStore } from "zustand";
import { devtools } from "zustand/middleware";
import { tool } from "./tool.js";

const { library, made, name, providers = 1, shared } = window.options;
const SHARED = { count: 0 };
const everyStore = [];
const adders = [];
const Context = createContext();

function make() {
  // The id differs between twins, so watching the wrong one shows.
  const initial = shared ? SHARED : { count: 0, id: `id${everyStore.length}` };
  const reducer = (state = initial, { type }) =>
    type === "add" ? { ...state, count: state.count + 1 } : state;
  const store =
    library === "redux"
      ? configureStore({ reducer, devTools: { name } })
      : createStore(devtools(() => initial, { name, enabled: true }));
  everyStore.push(store);
  return store;
}

const addTo = (store) =>
  library === "redux"
    ? store.dispatch({ type: "add" })
    : store.setState(({ count }) => ({ count: count + 1 }), false, "add");

function ReduxView({ index }) {
  const dispatch = useDispatch();
  adders[index] = () => dispatch({ type: "add" });
  return <p id={`shown${index}`}>{useSelector((state) => state.id)}</p>;
}

function ZustandView({ index }) {
  const store = useContext(Context);
  adders[index] = () => addTo(store);
  return <p id={`shown${index}`}>{useStore(store, (state) => state.id)}</p>;
}

const provide = (store, index) =>
  library === "redux" ? (
    <Provider store={store}>
      <ReduxView index={index} />
    </Provider>
  ) : (
    <Context.Provider value={store}>
      <ZustandView index={index} />
    </Context.Provider>
  );

const OWNERS = {
  state: function InState({ index }) {
    return provide(useState(make)[0], index);
  },
  memo: function InMemo({ index }) {
    return provide(useMemo(make, []), index);
  },
  ref: function InRef({ index }) {
    const ref = useRef();
    ref.current ??= make();
    return provide(ref.current, index);
  },
  argument: function InArgument({ index }) {
    return provide(useRef(make()).current, index);
  },
  body: ({ index }) => provide(make(), index),
  class: class InClass extends Component {
    store = make();
    render() {
      return provide(this.store, this.props.index);
    }
  },
  effect: function InEffect({ index }) {
    const [store, setStore] = useState();
    useEffect(() => {
      const fresh = make();
      setStore(fresh);
      return fresh.devtools.cleanup;
    }, []);
    return store && provide(store, index);
  },
  closure: function InClosure({ index }) {
    const [add] = useState(() => addTo.bind(null, make()));
    useEffect(() => {
      adders[index] = add;
    });
    return null;
  },
};

const root = createRoot(document.getElementById("root"));
const Owner = OWNERS[made];
const render = (keys) =>
  root.render(
    <StrictMode>
      {keys.map((key, index) => (
        <Owner key={key} index={index} />
      ))}
    </StrictMode>,
  );
render(["a", "b"].slice(0, providers));

tool("add", ({ index = 0 }) => adders[index]());
tool("add_to_every_store", () => everyStore.forEach(addTo));
tool("render", ({ keys }) => render(keys));
