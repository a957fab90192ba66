import type { AppView } from "@webmcp-inspector/sdk";

/** The screens as stops on a line, with the tools that lead to each from here, and then the workflows. */
export function SiteMap({ view: { map, context, transitions } }: { view: AppView }) {
  const done = new Set(transitions.filter(({ status }) => status === "accepted").map(({ action }) => action));
  return (
    <>
      <h3>Screens</h3>
      <ul className="stops">
        {map.screens.map(({ id, title }) => {
          const here = id === context.screen?.id;
          const ways = context.can_go_to.filter(({ screen }) => screen === id);
          return (
            <li key={id} aria-current={here} className={ways.length ? "near" : undefined}>
              <b>{title}</b>
              {here && <span className="tag">you are here</span>}
              {ways.map(({ action }) => (
                <code key={action}>{action}</code>
              ))}
            </li>
          );
        })}
      </ul>
      <h3>Workflows</h3>
      <ul className="rows">
        {map.workflows.map(({ name, steps }) => (
          <li key={name}>
            <b>{name}</b>
            <p className="steps">
              {steps.map((step) => (
                <code key={step} className={done.has(step) ? "done" : undefined}>
                  {step}
                </code>
              ))}
            </p>
          </li>
        ))}
      </ul>
    </>
  );
}
