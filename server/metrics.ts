import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Decision } from "../ir/decision.js";

/** Actions and rules come from the policy and never from a caller, but there may be many, and reloads bring more. */
const MAX_NAMED_SERIES = 1000;
const SECONDS = [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.05, 0.25, 1, 5];

export class Metrics {
  readonly registry = new Registry();
  readonly #decisions = new Counter({
    name: "ahc_decisions_total",
    help: "Decisions, in sessions and outside them, by verdict, reason, action and rule.",
    labelNames: ["verdict", "reason", "action", "rule"],
    registers: [this.registry],
  });
  readonly disagreements = new Counter({
    name: "ahc_shadow_disagreements_total",
    help: "Decisions on which the shadow policy gave another verdict, by verdict and shadow.",
    labelNames: ["verdict", "shadow"],
    registers: [this.registry],
  });
  readonly #requests = new Histogram({
    name: "ahc_http_request_duration_seconds",
    help: "The time from a request's headers to its answer, by operation and status.",
    labelNames: ["operation", "status"],
    buckets: SECONDS,
    registers: [this.registry],
  });
  readonly reloads = new Counter({
    name: "ahc_reloads_total",
    help: "Attempts to reload the manifest, by result.",
    labelNames: ["result"],
    registers: [this.registry],
  });
  readonly webhooks = new Counter({
    name: "ahc_webhooks_total",
    help: "Attempts to announce an ask, by result.",
    labelNames: ["result"],
    registers: [this.registry],
  });
  readonly sessions = new Gauge({
    name: "ahc_sessions",
    help: "Sessions opened over HTTP that the store held at the last sweep.",
    registers: [this.registry],
  });
  readonly #named = new Set<string>();

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  countDecision({ verdict, reason, action, rule }: Decision, shadow: Decision | undefined): void {
    const series = JSON.stringify([verdict, reason, action, rule]);
    if (this.#named.size < MAX_NAMED_SERIES) this.#named.add(series);
    const names = this.#named.has(series) ? { action: action ?? "", rule: rule ?? "" } : {};
    this.#decisions.inc({ verdict, reason, ...names });
    if (shadow && shadow.verdict !== verdict) this.disagreements.inc({ verdict, shadow: shadow.verdict });
  }

  timeRequest(operation: string, status: number, milliseconds: number): void {
    this.#requests.observe({ operation, status }, milliseconds / 1000);
  }
}
