import { type AgentCall, type AgentSupport, agentSupport, runAgent } from "@webmcp-inspector/sdk/agent";
import { useEffect, useRef, useState } from "react";
import "./assistant.css";

const EXAMPLES = ["Show hardware orders over $1,000", "Turn the report to its last page"];

interface Line {
  id: number;
  kind: "task" | "call" | "note" | "answer";
  text: string;
  detail?: string;
}

function keepInView(line: HTMLElement | null): void {
  line?.scrollIntoView({ block: "nearest" });
}

/** An agent that runs in this tab, on the browser's own model, with the tools that any agent gets. */
export function Assistant({ onClose }: { onClose(): void }) {
  const [support, setSupport] = useState<AgentSupport>();
  const [lines, setLines] = useState<Line[]>([]);
  const [status, setStatus] = useState("");
  const [request, setRequest] = useState<AgentCall & { settle(allowed: boolean): void }>();
  const run = useRef<AbortController>(null);

  useEffect(() => {
    agentSupport().then(setSupport);
    return () => run.current?.abort();
  }, []);

  function add(kind: Line["kind"], text: string, detail?: string) {
    setLines((earlier) => [...earlier, { id: earlier.length, kind, text, detail }]);
  }

  async function start(task: string) {
    if (!task.trim() || status) return;
    run.current = new AbortController();
    add("task", task);
    setStatus("Starting…");
    const { ending, text } = await runAgent(task, {
      signal: run.current.signal,
      approve: (call) =>
        new Promise<boolean>((settle) => setRequest({ ...call, settle })).finally(() =>
          setRequest(undefined),
        ),
      onEvent(event) {
        if (event.type === "download") setStatus(`Fetching the model: ${Math.round(event.share * 100)}%`);
        if (event.type === "sent") setStatus("Working…");
        if (event.type === "called")
          add("call", `${event.tool} ${JSON.stringify(event.input)}`, event.result);
        if (event.type === "refused") add("note", event.reason);
      },
    });
    add(ending === "answered" ? "answer" : "note", text);
    setRequest(undefined);
    setStatus("");
  }

  return (
    <aside id="assistant" aria-labelledby="assistant-title">
      <div className="heading">
        <h2 id="assistant-title">Agent</h2>
        <button id="assistant-close" type="button" onClick={onClose}>
          Close
        </button>
      </div>
      <div id="assistant-log" role="log">
        {support?.ok === false && (
          <div id="assistant-missing">
            <p className="answer">{support.reason}</p>
            <p className="note">
              The agent runs on the Prompt API, in Chrome on a desktop. Any other model can use this page's
              tools through the inspector:
            </p>
            <code>webmcp-inspector agent demo:workspace "{EXAMPLES[1]}"</code>
          </div>
        )}
        {support?.ok && !lines.length && (
          <>
            <p className="note">
              It runs on this device, and asks before it changes anything.
              {support.download && " The first task has the browser download its model, which is large."}
            </p>
            {EXAMPLES.map((task) => (
              <button key={task} type="button" onClick={() => start(task)}>
                {task}
              </button>
            ))}
          </>
        )}
        {lines.map(({ id, kind, text, detail }) =>
          kind === "call" ? (
            <details key={id} ref={keepInView}>
              <summary>{text}</summary>
              {detail}
            </details>
          ) : (
            <p key={id} ref={keepInView} className={kind}>
              {text}
            </p>
          ),
        )}
        {request ? (
          <div id="assistant-request" ref={keepInView}>
            <p>Allow this call?</p>
            <code>{`${request.tool} ${JSON.stringify(request.input)}`}</code>
            <div className="buttons">
              <button id="assistant-decline" type="button" onClick={() => request.settle(false)}>
                Decline
              </button>
              <button
                id="assistant-allow"
                type="button"
                className="primary"
                onClick={() => request.settle(true)}
              >
                Allow
              </button>
            </div>
          </div>
        ) : (
          status && <p className="note">{status}</p>
        )}
      </div>
      {support?.ok && (
        <form aria-label="Task" action={(data) => void start(String(data.get("task")))}>
          <input
            id="assistant-task"
            name="task"
            aria-label="Task"
            placeholder="Give it a task"
            autoComplete="off"
          />
          {status ? (
            <button key="stop" id="assistant-stop" type="button" onClick={() => run.current?.abort()}>
              Stop
            </button>
          ) : (
            <button key="send" id="assistant-send" type="submit" className="primary">
              Send
            </button>
          )}
        </form>
      )}
    </aside>
  );
}
