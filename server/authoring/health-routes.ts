import { existsSync } from "node:fs";
import { PassThrough, Readable } from "node:stream";
import { headFile } from "../../runtime/audit/chain.js";
import { FileAuditLog } from "../../runtime/audit/log.js";
import { Problem } from "../problem.js";
import { route } from "../route.js";
import type { Tell } from "./jobs.js";
import * as schemas from "./schemas.js";
import { inForce, type Workshop } from "./workshop.js";

const HEARTBEAT_MILLISECONDS = 15_000;
const WITH_PROGRESS = { method: "POST", access: "operator", answer: "text/event-stream" } as const;

/** Events with `progress`, and last one with `result` or `error`. */
function reporting(work: (tell: Tell) => Promise<unknown>): Response {
  const events = new PassThrough();
  const send = (data: object): unknown => events.write(`data: ${JSON.stringify(data)}\n\n`);
  const beating = setInterval(() => events.write(":\n\n"), HEARTBEAT_MILLISECONDS);
  work((progress) => send({ progress }))
    .then(
      (result) => send({ result }),
      ({ message }: Error) => send({ error: message }),
    )
    .finally(() => {
      clearInterval(beating);
      events.end();
    });
  return new Response(Readable.toWeb(events) as ReadableStream, {
    headers: { "content-type": "text/event-stream", "cache-control": "no-store" },
  });
}

export function healthRoutes({ workers }: Workshop) {
  return [
    route({
      operation: "verifyLog",
      method: "GET",
      path: "/v1/audit/verification",
      summary: "Follow the audit log's chain from its first record to its last.",
      access: "viewer",
      answer: schemas.Verification,
      async run({ facilities: { audit }, runtime: { history } }, { leaving }) {
        if (!(audit instanceof FileAuditLog)) throw new Problem("not_found", "This server keeps no audit log.");
        if (existsSync(audit.file) || existsSync(headFile(audit.file)))
          return workers.run("verify", audit.file, leaving());
        if ((await history.list({ kind: "call", limit: 1 })).events.length > 0)
          return { intact: false, problem: `the store has decisions, and there is no ${audit.file}` };
        throw new Problem("not_found", "The audit log is empty. The first decision starts it.");
      },
    }),
    route({
      ...WITH_PROGRESS,
      operation: "benchmark",
      path: "/v1/backends/benchmark",
      summary: "Time each backend on the policy in force. Events have `progress`, and last `result` or `error`.",
      run: ({ runtime }, { leaving }) => reporting((tell) => workers.run("benchmark", runtime.policy, leaving(), tell)),
    }),
    route({
      ...WITH_PROGRESS,
      operation: "checkAgreement",
      path: "/v1/backends/agreement",
      summary: "Check that the backends decide alike. Events have `progress`, and last `result` or `error`.",
      run: (service, { leaving }) =>
        reporting(async (tell) => workers.run("agree", await inForce(service), leaving(), tell)),
    }),
  ];
}
