// `ahc-policy/client`: the sessions of `ahc serve`.
export { type ConnectOptions, ServerError } from "./integrations/client/http.js";
export { type Client, connect } from "./integrations/client/index.js";
export type { RemoteSession } from "./integrations/client/session.js";
export { CallStopped, type Check } from "./runtime/call.js";
export { ApprovalRefused, SessionGone } from "./runtime/index.js";
