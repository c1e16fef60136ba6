import { trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { afterAll, beforeEach, expect, test } from "vitest";
import { runtimeFor } from "../runtime/support.js";
import { POLICY, serve } from "./support.js";

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());
afterAll(() => trace.disable());

const [TRACE, PARENT] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const CALL = { tool: "refund", args: { amount: 3, note: "hush" } };

test("each decision of the server is a span under the caller's traceparent, with no argument", async () => {
  const { agent, open } = await serve();
  const session = await open();
  for (const path of ["/v1/decide", `${session.path}/check`]) {
    await agent(`POST ${path}`, CALL, { traceparent: `00-${TRACE}-${PARENT}-01` });
    await agent(`POST ${path}`, CALL, { traceparent: `00-${TRACE}-${PARENT}-00` });
  }
  await agent("POST /v1/decide", { tool: "hush" }, { traceparent: "broken" });
  const spans = exporter.getFinishedSpans();
  expect(spans.map(({ parentSpanContext }) => parentSpanContext?.spanId)).toEqual([PARENT, PARENT, undefined]);
  expect(spans[1].spanContext().traceId).toBe(TRACE);
  expect(spans[1].attributes).toMatchObject({ "ahc.verdict": "ask", "ahc.rule": "odd", "ahc.session": session.id });
  expect(JSON.stringify(spans.map(({ name, attributes, status }) => [name, attributes, status]))).not.toContain("hush");
});

test("in the library it is a child of the active span", async () => {
  const session = await runtimeFor(POLICY).open();
  const outer = await trace.getTracer("test").startActiveSpan("agent", (span) => session.check(CALL).then(() => span));
  const [span] = exporter.getFinishedSpans();
  expect([span.name, span.parentSpanContext.spanId]).toEqual(["ahc.decision", outer.spanContext().spanId]);
});
