import type { Peer } from "./peer.js";

/** Each is loaded on use, since those that are development dependencies may be absent. */
export const PEERS = {
  "plain functions": () => import("./plain-functions.js"),
  "plain table": () => import("./plain-table.js"),
  "json-logic-engine": () => import("./json-logic.js"),
  CASL: () => import("./casl.js"),
  "cel-js": () => import("./cel.js"),
  "opa-wasm": () => import("./opa.js"),
  "cedar-wasm": () => import("./cedar.js"),
} satisfies Record<string, () => Promise<{ default: Peer }>>;

export type PeerName = keyof typeof PEERS;
