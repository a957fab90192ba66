import { useQuestion } from "@webmcp-inspector/sdk/react";
import { type ComponentType, useEffect } from "react";
import { Dialog } from "../../../common/src/Dialog";
import type { Screen } from "../state";
import { app, useShop } from "../store";
import { AgentView } from "./agent/AgentView";
import { Breeze } from "./Breeze";
import { Cart } from "./Cart";
import { Catalogue } from "./Catalogue";
import { AddressStep, Confirmation, Review } from "./Checkout";
import { BugSwitches, Header } from "./Header";
import { Notices } from "./Notices";
import { ProductPage } from "./ProductPage";

const SCREENS: Record<Screen, ComponentType> = {
  home: Catalogue,
  results: Catalogue,
  product: ProductPage,
  cart: Cart,
  address: AddressStep,
  review: Review,
  confirmation: Confirmation,
};

export function Shop() {
  const screen = useShop((state) => state.screen);
  const question = useQuestion(app.confirmer);
  const breezeOpen = useShop((state) => state.consultation.open);
  const agentViewOpen = useShop((state) => state.agent_view);
  const Current = SCREENS[screen];
  // biome-ignore lint/correctness/useExhaustiveDependencies: each screen starts at its top
  useEffect(() => void scrollTo(0, 0), [screen]);
  return (
    <Notices screen={screen}>
      <BugSwitches />
      <Header />
      <main>
        <Current />
      </main>
      {breezeOpen && <Breeze />}
      {agentViewOpen && <AgentView />}
      {question && (
        <Dialog question={question} title="Place this order?" approve="Confirm order" reject="Not now" />
      )}
    </Notices>
  );
}
