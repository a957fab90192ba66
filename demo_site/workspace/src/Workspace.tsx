import { useConfirmation, useTool } from "@webmcp-inspector/sdk/react";
import { useState } from "react";
import { Dialog } from "../../common/src/Dialog";
import { Assistant } from "./Assistant";
import { ORDERS } from "./data";
import { Ledger } from "./Ledger";
import { Viewer } from "./Viewer";

const NAME = "Estuary survey";

const NOT_DELETED = {
  rejected: "The person chose to keep the workspace.",
  cancelled: "The request was cancelled before the person answered.",
  busy: "The person is already being asked.",
};

export function Workspace() {
  const [deleted, setDeleted] = useState(false);
  const [assisted, setAssisted] = useState(false);
  const { question, ask } = useConfirmation();

  async function remove(call?: { signal: AbortSignal }) {
    if (deleted) return { ok: false, error: "There is no active workspace." };
    const answer = await ask(`“${NAME}”, its ${ORDERS.length} orders and its report will be deleted.`, call);
    if (answer !== "approved") return { ok: false, error: NOT_DELETED[answer] };
    setDeleted(true);
    return { ok: true, deleted: NAME };
  }

  useTool({
    name: "delete-active-workspace",
    description: "Delete the open workspace with its orders and its report. Waits for a person to confirm.",
    annotations: { consequentialHint: true },
    execute: (_, call) => remove(call),
  });

  return (
    <>
      <header>
        <b>Fieldnote</b>
        <h1 id="workspace">{deleted ? "No workspace" : NAME}</h1>
        <button
          id="assistant-toggle"
          type="button"
          aria-expanded={assisted}
          onClick={() => setAssisted(!assisted)}
        >
          Ask the agent
        </button>
        <button id="delete" type="button" disabled={deleted} onClick={() => remove()}>
          Delete workspace
        </button>
      </header>
      {deleted ? (
        <main className="gone">
          <h2 id="status">{`“${NAME}” was deleted.`}</h2>
          <button id="restore" type="button" onClick={() => setDeleted(false)}>
            Restore the demo
          </button>
        </main>
      ) : (
        <main>
          <Ledger />
          <Viewer />
        </main>
      )}
      {assisted && <Assistant onClose={() => setAssisted(false)} />}
      {question && (
        <Dialog question={question} title="Delete this workspace?" approve="Delete" reject="Keep it" />
      )}
    </>
  );
}
