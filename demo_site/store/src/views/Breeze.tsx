import { type FormEvent, useEffect, useRef, useState } from "react";
import { useDispatch } from "react-redux";
import {
  type Actor,
  consultation,
  findThread,
  MAX_MESSAGE,
  type Message,
  statusOf,
} from "../consultation/state";
import { app, useShop } from "../store";

const SPEAKERS: Record<Actor, { name: string; icon: string }> = {
  human: { name: "You", icon: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20a7 6 0 0 1 14 0" },
  customer_agent: { name: "Your agent", icon: "M5 9h14v10H5zM12 9V5M9.5 13v2M14.5 13v2" },
  service_agent: { name: "Halden’s agent", icon: "M4 14a8 8 0 0 1 16 0zM10 18h4" },
};
const WIND = "M3 9h11a3 3 0 1 0-3-3M3 13h15a3 3 0 1 1-3 3M3 17h6";
const SUGGESTIONS = ["A lamp under $60", "Is the arc lamp in stock?", "Can a vase arrive by Friday?"];

function Icon({ path }: { path: string }) {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={path} />
    </svg>
  );
}

export function BreezeButton() {
  const open = useShop((state) => state.consultation.open);
  const dispatch = useDispatch();
  return (
    <button
      id="breeze-toggle"
      type="button"
      aria-label="Ask Breeze"
      aria-expanded={open}
      onClick={() => dispatch(consultation.toggled(!open))}
    >
      <Icon path={WIND} />
      <span>Ask Breeze</span>
    </button>
  );
}

function Bubble({ actor, text, id }: { actor: Actor; text: string; id?: string }) {
  return (
    <li data-actor={actor}>
      <b>
        <Icon path={SPEAKERS[actor].icon} />
        {SPEAKERS[actor].name}
      </b>
      <p id={id}>{text}</p>
    </li>
  );
}

function useShownMessages(): readonly Message[] {
  const messages = useShop(({ consultation }) => findThread(consultation, consultation.thread_id)?.messages);
  const losesReply = useShop((state) => state.bugs["lost-reply"]);
  // The planted bug: the newest reply is in the store, and is not drawn.
  return (losesReply && messages?.at(-1)?.actor === "service_agent" ? messages.slice(0, -1) : messages) ?? [];
}

export function Breeze() {
  const { thread_id, threads, reachable } = useShop((state) => state.consultation);
  const messages = useShownMessages();
  const dispatch = useDispatch();
  const [draft, setDraft] = useState("");
  const [sending, setSending] = useState(false);
  const [problem, setProblem] = useState("");
  const log = useRef<HTMLDivElement>(null);
  const status = statusOf(messages);
  const alert =
    problem || (thread_id && !reachable && "The consultation service is unavailable. Reconnecting…");

  useEffect(() => {
    // The log shrinks when the Agent view opens beside it.
    const element = log.current as HTMLElement;
    const observer = new ResizeObserver(() => element.scrollTo(0, element.scrollHeight));
    for (const watched of [element, ...element.children]) observer.observe(watched);
    return () => observer.disconnect();
  }, []);

  async function send(message: string) {
    setSending(true);
    setProblem("");
    const result = await (thread_id
      ? app.perform("continue_consultation", { thread_id, message })
      : app.perform("request_consultation", { message }));
    setSending(false);
    if (result.ok) setDraft((now) => (now === message ? "" : now));
    else setProblem(result.error);
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    if (!sending && draft.trim()) send(draft);
  }

  return (
    <aside id="breeze" aria-label="Breeze chat">
      <div className="bar">
        <Icon path={WIND} />
        <h2>Breeze</h2>
        {messages.length > 0 && (
          <span id="breeze-status" className={status}>
            {status}
          </span>
        )}
        {thread_id && (
          <button id="breeze-new" type="button" onClick={() => dispatch(consultation.threadChosen(null))}>
            New
          </button>
        )}
        <button
          id="breeze-close"
          type="button"
          className="close"
          aria-label="Close Breeze"
          onClick={() => dispatch(consultation.toggled(false))}
        >
          ×
        </button>
      </div>
      {threads.some(({ id }) => id !== thread_id) && (
        <select
          id="breeze-thread"
          aria-label="Thread"
          value={thread_id ?? ""}
          onChange={({ target }) => dispatch(consultation.threadChosen(target.value || null))}
        >
          <option value="">A new thread</option>
          {threads.map(({ id, messages }) => (
            <option key={id} value={id}>
              {messages[0]?.text.slice(0, 60)}
            </option>
          ))}
        </select>
      )}
      <div className="log" role="log" ref={log}>
        <ul id="breeze-messages">
          {messages.map(({ id, actor, text }) => (
            <Bubble
              key={id}
              actor={actor}
              text={text}
              id={id === messages.length ? "breeze-last" : undefined}
            />
          ))}
          {(sending || status === "working") && <li className="typing">Halden’s agent is answering…</li>}
        </ul>
        {!thread_id && !sending && (
          <div className="welcome">
            <p>Ask about products, stock or delivery. If your agent asks for you, its thread appears here.</p>
            {SUGGESTIONS.map((text) => (
              <button key={text} type="button" onClick={() => send(text)}>
                {text}
              </button>
            ))}
          </div>
        )}
      </div>
      {alert && (
        <p id="breeze-problem" role="alert">
          {alert}
        </p>
      )}
      <form onSubmit={submit}>
        <input
          id="breeze-input"
          aria-label="Your message"
          placeholder={thread_id ? "Join the conversation…" : "Ask a question…"}
          autoComplete="off"
          maxLength={MAX_MESSAGE}
          value={draft}
          onChange={({ target }) => setDraft(target.value)}
        />
        <button id="breeze-send" type="submit" className="primary" disabled={sending || !draft.trim()}>
          Send
        </button>
      </form>
    </aside>
  );
}
