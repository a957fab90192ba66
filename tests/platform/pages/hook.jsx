import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { useWebMCP } from "usewebmcp";

function Counter() {
  const [count, setCount] = useState(0);
  useWebMCP({
    name: "add",
    description: "Adds to the count",
    inputSchema: { type: "object", properties: { n: { type: "number" } } },
    execute: ({ n }) => {
      if (n < 0) throw new Error("Too small");
      setCount(count + n);
      return { count: count + n };
    },
  });
  return <p id="count">{count}</p>;
}

createRoot(document.getElementById("root")).render(
  <StrictMode>
    <Counter />
  </StrictMode>,
);
