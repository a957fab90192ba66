import type { AppView } from "@webmcp-inspector/sdk";
import { useAppView } from "@webmcp-inspector/sdk/react";
import { useState } from "react";
import { useDispatch } from "react-redux";
import { shop } from "../../state";
import { app, useShop } from "../../store";
import { SiteMap } from "./SiteMap";
import { Context, Parity, Tools, Transitions } from "./sections";

const TABS = { Map: SiteMap, Context, Tools, Transitions, Parity };

export function AgentViewButton() {
  const open = useShop((state) => state.agent_view);
  const dispatch = useDispatch();
  return (
    <button
      id="agent-view-toggle"
      type="button"
      aria-expanded={open}
      onClick={() => dispatch(shop.agentViewToggled(!open))}
    >
      Agent view
    </button>
  );
}

function Tabs({ view }: { view: AppView }) {
  const [tab, setTab] = useState<keyof typeof TABS>("Map");
  const Section = TABS[tab];
  return (
    <>
      <nav aria-label="Agent view sections">
        {(Object.keys(TABS) as (keyof typeof TABS)[]).map((name) => (
          <button
            key={name}
            id={`agent-tab-${name.toLowerCase()}`}
            type="button"
            aria-pressed={name === tab}
            onClick={() => setTab(name)}
          >
            {name}
          </button>
        ))}
      </nav>
      <section key={tab} id={`agent-${tab.toLowerCase()}`} aria-label={tab}>
        <Section view={view} />
      </section>
    </>
  );
}

export function AgentView() {
  const view = useAppView(app);
  const dispatch = useDispatch();
  const mismatches = view?.parity.mismatches;
  return (
    <aside id="agent-view" aria-label="Agent view">
      <div className="bar">
        <h2>Agent view</h2>
        {view?.webmcp && (
          <span id="agent-verdict" className={mismatches ? "mismatch" : "match"}>
            {mismatches ? `✕ ${mismatches} out of sync` : "✓ In sync"}
          </span>
        )}
        <button
          id="agent-view-close"
          type="button"
          className="close"
          aria-label="Close the Agent view"
          onClick={() => dispatch(shop.agentViewToggled(false))}
        >
          ×
        </button>
      </div>
      {view?.webmcp ? (
        <Tabs view={view} />
      ) : (
        <p id="agent-note">
          {view
            ? "WebMCP is unavailable in this browser, so agents get no tools here. Open the shop in WebMCP Inspector, or start Chromium with --enable-features=WebMCP."
            : "The shop is in production mode, and offers no tools."}
        </p>
      )}
    </aside>
  );
}
