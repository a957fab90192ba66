import type { Bus, Move } from "./bus.js";

const RETRY_MS = 300;
const MAX_UNSENT = 1000;
const KEY = /^(\d{1,5}):([\w-]+)$/;
const STORED_KEY = "webmcp-inspector:hub-secret";

/** The status is `waiting` while no inspector has the manifest open. `replaced` and `refused` are final. */
export type HubStatus = "waiting" | "connected" | "replaced" | "refused";

export interface HubOptions {
  /** `webmcp-inspector mcp --hub-key` prints this key. */
  key: string;
  onStatus?(status: HubStatus): void;
}

/** Returns the key that `#hub=KEY` gave this tab. It is taken out of the address, and outlives a reload. */
export function hubKey(): string | null {
  const given = new URLSearchParams(location.hash.slice(1)).get("hub");
  if (given !== null) {
    sessionStorage.setItem(STORED_KEY, given);
    history.replaceState(history.state, "", location.pathname + location.search);
  }
  return sessionStorage.getItem(STORED_KEY);
}

/** EventSource cannot send a token, and gives up on a hub that has not opened this app yet. */
async function* eventsOf(body: ReadableStream<BufferSource>): AsyncGenerator<Record<string, string>> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks)
      yield Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s)));
  }
}

/** Takes actions from the inspector's local hub, whenever there is one. Returns a function that stops it. */
export function connectHub(bus: Bus, { key, onStatus }: HubOptions): () => void {
  const [, port, token] = KEY.exec(key.trim()) ?? [];
  const base = `http://127.0.0.1:${port}/apps/${encodeURIComponent(bus.manifest.name)}`;
  const headers = { Authorization: `Bearer ${token}` };
  const instance = Math.random().toString(36).slice(2);
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  let [session, lastEventId, sequence, sending, connected] = ["", "", 0, false, false];
  let unsent: string[] = [];

  function report(move: Move): void {
    if (!session) return;
    if (unsent.length >= MAX_UNSENT) unsent.shift();
    unsent.push(JSON.stringify({ ...move, session, sequence: ++sequence, state: bus.getState() }));
    send();
  }

  async function send(): Promise<void> {
    if (sending) return;
    sending = true;
    for (let body = unsent[0]; body && connected && !signal.aborted; body = unsent[0]) {
      const answer = await fetch(`${base}/reports`, { method: "POST", headers, body, signal }).catch(
        () => null,
      );
      if (!answer) await pause();
      else if (unsent[0] === body) unsent.shift();
      if (answer && !answer.ok)
        console.error(`The hub refused a report: ${await answer.text().catch(String)}`);
    }
    sending = false;
  }

  function end(status: HubStatus): void {
    stop();
    onStatus?.(status);
  }

  async function listen(): Promise<void> {
    const resume = lastEventId ? { "Last-Event-ID": lastEventId } : undefined;
    const answer = await fetch(`${base}/events?instance=${instance}`, {
      headers: { ...headers, ...resume },
      signal,
    });
    if (answer.status === 409) return end("replaced");
    if (answer.status === 401) return end("refused");
    if (!answer.ok || !answer.body) return;
    for await (const { event, id = "", data = "{}" } of eventsOf(answer.body)) {
      const content = JSON.parse(data);
      if (event === "hello") {
        connected = true;
        if (content.session !== session) {
          [session, sequence, unsent] = [content.session, 0, []];
          report({ actor: "page", action: "connect" });
        }
        send();
        onStatus?.("connected");
      } else if (event === "action") {
        lastEventId = id;
        bus.dispatch({ actor: "agent", action: content.action, params: content.params, ack: id });
      }
    }
  }

  async function keepListening(): Promise<void> {
    onStatus?.("waiting");
    while (!signal.aborted) {
      // A cut stream and a hub that is not there yet are the same thing: try again.
      await listen().catch(() => undefined);
      if (connected && !signal.aborted) onStatus?.("waiting");
      connected = false;
      await pause();
    }
  }

  const unsubscribe = bus.subscribe(report);
  function stop(): void {
    lifetime.abort();
    unsubscribe();
  }
  if (token) keepListening();
  else end("refused");
  return stop;
}
