import type { AppView } from "@webmcp-inspector/sdk";

type Props = { view: AppView };

const SHOWN_CHANGES = 5;
const SOURCES = { tool: "agent", ui: "person", page: "page" };
const VERDICTS: Record<string, string> = { match: "✓ match", mismatch: "✕ mismatch", not_shown: "not shown" };

function brief(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > 90 ? `${text.slice(0, 90)}…` : text;
}

export function Context({ view: { context } }: Props) {
  return (
    <>
      <h3>Screen</h3>
      <p>
        <b>{context.screen?.title}.</b> {context.screen?.description}
      </p>
      <h3>What to call next</h3>
      <ul className="rows">
        {context.next.map(({ workflow, call }) => (
          <li key={workflow} className="split">
            {workflow} <code>{call}</code>
          </li>
        ))}
      </ul>
      <h3>Possible now</h3>
      <p className="chips">
        {context.available_actions.map((name) => (
          <code key={name}>{name}</code>
        ))}
      </p>
      <h3>Not possible now</h3>
      <ul className="rows">
        {context.unavailable_actions.map(({ name, reason }) => (
          <li key={name}>
            <code>{name}</code>
            <p>{reason}</p>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Tools({ view: { tools, map } }: Props) {
  const own = new Set(map.screens.flatMap((screen) => screen.tools ?? []));
  const groups = { "The shop’s tools": true, "The SDK’s tools": false };
  return Object.entries(groups).map(([title, isOwn]) => (
    <div key={title}>
      <h3>{title}</h3>
      <ul className="rows">
        {tools
          .filter(({ name }) => own.has(name) === isOwn)
          .map(({ name, description, annotations }) => (
            <li key={name}>
              <div className="chips">
                <code>{name}</code>
                {annotations?.readOnlyHint && <span className="tag">read-only</span>}
                {annotations?.untrustedContentHint && <span className="tag">untrusted</span>}
                {annotations?.consequentialHint && <span className="tag">asks a person</span>}
              </div>
              <p>{description}</p>
            </li>
          ))}
      </ul>
    </div>
  ));
}

export function Transitions({ view: { transitions } }: Props) {
  return (
    <ul className="rows">
      {transitions.toReversed().map(({ seq, action, source, reason, changes }) => (
        <li key={seq}>
          <div className="split">
            <b>
              {seq}. {action}
            </b>
            <span className={`tag ${source}`}>{SOURCES[source]}</span>
          </div>
          {reason && <p className="mismatch">Refused: {reason}</p>}
          {!reason && !changes.length && <p>Nothing changed.</p>}
          {changes
            .filter(({ path }) => path)
            .slice(0, SHOWN_CHANGES)
            .map(({ path, before, after }) => (
              <div key={path}>
                <div className="path">{path}</div>
                <div className="change">
                  {before === undefined ? (
                    "+"
                  ) : (
                    <>
                      <del>{brief(before)}</del>→
                    </>
                  )}
                  <ins title={brief(after)}>{brief(after)}</ins>
                </div>
              </div>
            ))}
          {changes.length > SHOWN_CHANGES && <p>and {changes.length - SHOWN_CHANGES} more</p>}
        </li>
      ))}
    </ul>
  );
}

export function Parity({ view: { parity } }: Props) {
  return (
    <ul className="rows">
      {parity.bindings.map(({ selector, path, status, shown, state }) => (
        <li key={selector} data-status={status}>
          <div className="split">
            <b>{path}</b>
            <span className={status}>{VERDICTS[status] ?? status}</span>
          </div>
          {shown !== undefined && (
            <dl>
              <dt>Screen</dt>
              <dd>
                {brief(shown)} <code>{selector}</code>
              </dd>
              <dt>State</dt>
              <dd>{brief(state)}</dd>
            </dl>
          )}
        </li>
      ))}
    </ul>
  );
}
