import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { tool } from "./tool.js";

function Page() {
  const [ticks, setTicks] = useState(0);
  const [frames, setFrames] = useState(0);
  const [count, setCount] = useState(0);
  useEffect(() => {
    setInterval(() => setTicks((old) => old + 1), 4);
    const draw = () => {
      setFrames((old) => old + 1);
      requestAnimationFrame(draw);
    };
    draw();
    tool("count", async () => {
      await new Promise((resolve) => setTimeout(resolve, 30));
      setCount((old) => old + 1);
    });
  }, []);
  return (
    <main>
      <p id="ticks">{ticks}</p>
      <p id="frames">{frames}</p>
      <p id="count">{count}</p>
    </main>
  );
}

createRoot(document.getElementById("root")).render(<Page />);
