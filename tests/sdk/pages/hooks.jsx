import { useConfirmation, useTool } from "@webmcp-inspector/sdk/react";
import { StrictMode, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

Object.assign(window, { registrations: [], answers: [], mounts: 0 });

const context = document.modelContext;
if (location.search === "?no-webmcp") {
  for (const host of [document, navigator]) Object.defineProperty(host, "modelContext", { value: undefined });
} else {
  const registerTool = context.registerTool.bind(context);
  context.registerTool = (tool, options) => {
    window.registrations.push(tool.name);
    return registerTool(tool, options);
  };
}

function Counter({ label = "first", enabled, description = "Read the count." }) {
  const [count, setCount] = useState(0);
  useEffect(() => void window.mounts++, []);
  useTool({
    name: "read",
    description,
    inputSchema: { type: "object", properties: { plus: { type: "integer" } } },
    annotations: { readOnlyHint: true },
    enabled,
    execute: ({ plus = 0 }) => ({ label, count: count + plus }),
  });
  return (
    <button id="count" type="button" onClick={() => setCount(count + 1)}>
      {count}
    </button>
  );
}

function Question() {
  const { question, ask } = useConfirmation();
  useTool({
    name: "ask",
    description: "Ask.",
    async execute(_, call) {
      const answer = await ask("Sure?", call);
      window.answers.push(answer);
      return { answer };
    },
  });
  return (
    question &&
    ["approve", "reject"].map((name) => (
      <button key={name} id={name} type="button" onClick={question[name]}>
        {question.message}
      </button>
    ))
  );
}

const root = createRoot(document.getElementById("root"));
window.render = ({ mounted = true, twice = false, ...props } = {}) =>
  flushSync(() =>
    root.render(
      <StrictMode>
        {mounted && <Counter {...props} />}
        {mounted && <Question />}
        {twice && <Counter label="second" />}
      </StrictMode>,
    ),
  );
window.render();
