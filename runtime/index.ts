export { ApprovalRefused, Approvals } from "./approvals/desk.js";
export type { ApprovalPage, ApprovalQuery } from "./approvals/reader.js";
export type { Approval, Approver } from "./approvals/record.js";
export type { ApprovalView } from "./approvals/view.js";
export { type AuditEntry, type AuditLog, type AuditLogOptions, auditLog } from "./audit/log.js";
export { type Verification, verifyAuditLog } from "./audit/verify.js";
export type {
  CallResult,
  Check,
  CheckOptions,
  GivenResult,
  Hint,
  Observation,
  ProviderUsage,
  Spent,
  ToolCall,
  Usage,
} from "./call.js";
export { CallStopped } from "./call.js";
export type { Facilities } from "./facilities.js";
export { stateFolder } from "./folder.js";
export type { CountQuery, HistoryCounts, Period, Total } from "./history/counts.js";
export type { CallEvent, HistoryEvent, SessionSummary } from "./history/events.js";
export type { GraphEdge, GraphNode, ProvenanceGraph } from "./history/graph.js";
export { type FollowOptions, History } from "./history/history.js";
export type { EventFilter, EventPage, EventQuery } from "./history/list.js";
export type { SessionPage, SessionQuery } from "./history/sessions.js";
export { type KeyOption, keyFile } from "./key.js";
export type { LoadedPolicy } from "./ledger/ledger.js";
export type { ArgumentOrigin } from "./provenance/origins.js";
export { SessionGone } from "./registry.js";
export { type LearnOptions, learnWeights } from "./routing/learn.js";
export type { TaskOutcome } from "./routing/outcome.js";
export type { Route } from "./routing/rank.js";
export type { Standing, Weights } from "./routing/weights.js";
export { createRuntime, type Policies, type Runtime, type RuntimeOptions } from "./runtime.js";
export { type BlockOptions, SessionControl } from "./session/control.js";
export { IDLE_SECONDS } from "./session/idle.js";
export type { SessionOptions, SubAgentOptions } from "./session/open.js";
export type { Block } from "./session/restrictions.js";
export type { RouteOptions } from "./session/route.js";
export type { Program, Run, RunOptions } from "./session/run.js";
export type { Session } from "./session/session.js";
export type { SessionStatus } from "./session/status.js";
export { memoryStore } from "./stores/memory.js";
export { type RedisOptions, redisStore } from "./stores/redis/store.js";
export { fileStore } from "./stores/sqlite/store.js";
export type { Store, Transaction } from "./stores/store.js";
