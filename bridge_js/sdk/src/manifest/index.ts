export { type Actor, Bus, type BusOptions, type Manifest, type ManifestAction, type Move } from "./bus.js";
export { connectHub, type HubOptions, type HubStatus, hubKey } from "./hub.js";
export { registerTools } from "./tools.js";
