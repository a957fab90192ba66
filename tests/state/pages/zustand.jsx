import { createRoot } from "react-dom/client";
import { create } from "zustand";
import { devtools } from "zustand/middleware";
import { tool } from "./tool.js";

const useBears = create(
  devtools(
    (set) => ({ bears: 0, add: () => set(({ bears }) => ({ bears: bears + 1 }), false, "bears/add") }),
    {
      enabled: true,
    },
  ),
);
const useFish = create((set) => ({ fish: 10, eat: () => set(({ fish }) => ({ fish: fish - 1 })) }));

const Bears = () => <p id="bears">{useBears((state) => state.bears)}</p>;
const Fish = () => <p id="fish">{useFish((state) => state.fish)}</p>;

createRoot(document.getElementById("root")).render(
  <>
    <Bears />
    <Fish />
  </>,
);
tool("add", () => useBears.getState().add());
tool("eat", () => useFish.getState().eat());
