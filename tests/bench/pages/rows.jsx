import { configureStore } from "@reduxjs/toolkit";
import { memo } from "react";
import { createRoot } from "react-dom/client";
import { Provider, useSelector } from "react-redux";

const size = (name) => Number(new URLSearchParams(location.search).get(name));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const tool = (name, execute) => document.modelContext?.registerTool({ name, description: name, execute });

// About 100 bytes each.
const record = (id) => Object.freeze({ id, n: 0, text: "x".repeat(72) });
const tree = (depth) =>
  depth ? Object.fromEntries(times(10, (key) => [`k${key}`, tree(depth - 1)])) : record(0);
const bumped = (node) => ("n" in node ? { ...node, n: node.n + 1 } : { ...node, k5: bumped(node.k5) });

const reducers = {
  count: (state) => ({ count: state.count + 1 }),
  tree: (state) => ({ tree: bumped(state.tree) }),
  list: ({ list }) => {
    // On a frozen array, `with` and `slice` cost the page itself a hundred times as much, watched or not.
    const copy = [...list];
    copy[copy.length / 2] = bumped(copy[copy.length / 2]);
    return { list: Object.freeze(copy) };
  },
  rows: ({ rows }, changed) => ({ rows: rows.map((value, index) => (index < changed ? value + 1 : value)) }),
};
const initial = {
  count: 0,
  tree: tree(size("depth")),
  list: Object.freeze(times(size("list"), record)),
  rows: times(size("rows"), () => 0),
};
const store = configureStore({
  reducer: (state = initial, { type, by }) => ({ ...state, ...reducers[type]?.(state, by) }),
});

const Row = memo(({ index }) => (
  <li>
    Row {index}: {useSelector((state) => state.rows[index])}
  </li>
));
createRoot(document.getElementById("root")).render(
  <Provider store={store}>
    <ul>
      {times(size("rows"), (index) => (
        <Row key={index} index={index} />
      ))}
    </ul>
  </Provider>,
);

// Cards of four elements in sections of fifty. With `contain`, the browser lays out only the section that changed.
const card = "<article><h2>Title</h2><p>Text</p><button>Add</button></article>";
const style = size("contain") ? "contain: strict; height: 600px" : "";
const section = `<section style="${style}">${card.repeat(50)}</section>`;
document.body.insertAdjacentHTML("beforeend", section.repeat(size("elements") / 200));
const paragraph = document.querySelector("article p");
let edits = 0;

for (const type of ["count", "tree", "list"]) tool(type, () => store.dispatch({ type }) && "done");
tool("text", () => {
  paragraph.textContent = `Edit ${++edits}`;
});
for (let index = 0; index < size("tools"); index++) tool(`tool_${index}`, () => index);

window.animateRows = async (changed, frames) => {
  for (let frame = 0; frame < frames; frame++) {
    store.dispatch({ type: "rows", by: changed });
    await new Promise(requestAnimationFrame);
  }
};

window.flood = (perSecond, seconds) =>
  new Promise((resolve) => {
    const began = performance.now();
    let sent = 0;
    const timer = setInterval(() => {
      const due = Math.min((performance.now() - began) / 1000, seconds) * perSecond;
      for (; sent < due; sent++) store.dispatch({ type: "count" });
      if (sent < perSecond * seconds) return;
      clearInterval(timer);
      resolve(sent);
    }, 4);
  });
