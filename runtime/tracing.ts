import type { Decision } from "../ir/decision.js";
import type { Policy } from "../ir/policy.js";

/** Where `@opentelemetry/api` keeps what an SDK has registered. Looking there spares a start the time to load it. */
const REGISTERED = Symbol.for("opentelemetry.js.api.1");
const TRACEPARENT = /^(?!ff)[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(?:-|$)/;

export function isTraced(): boolean {
  return (globalThis as { [REGISTERED]?: { trace?: unknown } })[REGISTERED]?.trace !== undefined;
}

/**
 * Reports a decision that began at `start`, by `performance.now()`. The span has the policy's names and the host's ids,
 * and nothing that a model wrote. A tracer that fails changes no decision.
 */
export async function traceDecision(
  policy: Policy,
  { verdict, reason, action, rule, shadow }: Decision & { readonly shadow?: Decision },
  start: number,
  traceparent: string | undefined,
  { session, call, approval }: { readonly session?: string; readonly call?: string; readonly approval?: string } = {},
): Promise<void> {
  const end = performance.now();
  try {
    const { context, trace, SpanStatusCode } = await import("@opentelemetry/api");
    const [, traceId, spanId = "", flags = ""] = TRACEPARENT.exec(traceparent ?? "") ?? [];
    let parent = context.active();
    // A span of the same trace is nearer, as when the HTTP request has its own.
    if (traceId && trace.getSpanContext(parent)?.traceId !== traceId) {
      parent = trace.setSpanContext(parent, {
        traceId,
        spanId,
        traceFlags: Number.parseInt(flags, 16),
        isRemote: true,
      });
    }
    const attributes = {
      "ahc.verdict": verdict,
      "ahc.reason": reason,
      "ahc.action": action ?? undefined,
      "ahc.rule": rule ?? undefined,
      "ahc.policy.name": policy.name,
      "ahc.policy.hash": policy.hash,
      "ahc.shadow.verdict": shadow?.verdict,
      "ahc.session": session,
      "ahc.approval": approval,
      "gen_ai.tool.call.id": call,
    };
    const span = trace.getTracer("ahc").startSpan("ahc.decision", { startTime: start, attributes }, parent);
    if (reason === "ENGINE_ERROR") span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(end);
  } catch {}
}
