// The core on a plain, mutable object.
import { exposeApp } from "@webmcp-inspector/sdk";

const state = {
  count: 0,
  notes: [],
  users: [{ email: "ada@example.test", pin: 4711, "it's": "hidden too" }],
  login: { accessToken: "tok-123456" },
};
const text = { properties: { text: { type: "string" } }, required: ["text"] };

const options = {
  name: "Notes",
  mode: "developer",
  getState: () => state,
  redact: ["users[*].email", "users[*].pin", `users[*]["it's"]`],
  threads: ({ notes }) => [
    { id: "notes", messages: notes.map((text, id) => ({ id, actor: "human", text })) },
  ],
  ui: { bindings: () => window.bindings ?? [] },
  actions: {
    count: { description: "Count.", run: () => ++state.count },
    note: { description: "Note.", inputSchema: text, run: ({ text }) => void state.notes.push(text) },
    read: { description: "Read.", annotations: { readOnlyHint: true }, run: () => ({ notes: state.notes }) },
    wipe: { description: "Wipe.", confirm: () => "Wipe?", run: () => void state.notes.splice(0) },
    crash: {
      description: "Throw.",
      run() {
        throw new Error(`No mailbox for ${state.users[0].email}`);
      },
    },
  },
};

Object.assign(window, { state, options, exposeApp, app: exposeApp(options) });
