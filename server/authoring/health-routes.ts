import { existsSync } from "node:fs";
import { headFile } from "../../runtime/audit/chain.js";
import { FileAuditLog } from "../../runtime/audit/log.js";
import { Problem } from "../problem.js";
import { route } from "../route.js";
import { serverSentEvents } from "../server-sent-events.js";
import type { Jobs } from "./jobs.js";
import * as schemas from "./schemas.js";
import { runJob } from "./workers.js";

const WITH_PROGRESS = { access: "operator", answer: "text/event-stream" } as const;

/** A stream of `JobEvent`s. */
function reporting<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  leaving: AbortSignal,
): Response {
  return serverSentEvents(leaving, (send) =>
    runJob(name, input, leaving, (progress) => send({ progress })).then(
      (result) => send({ result }),
      ({ message }: Error) => send({ error: message }),
    ),
  );
}

export const HEALTH_ROUTES = {
  "GET /v1/audit/verification": route({
    operation: "verifyLog",
    summary: "Follow the audit log's chain from its first record to its last.",
    access: "viewer",
    answer: schemas.Verification,
    async run({ facilities: { audit }, runtime: { history } }, { leaving }) {
      if (!(audit instanceof FileAuditLog)) throw new Problem("not_found", "This server keeps no audit log.");
      if (existsSync(audit.file) || existsSync(headFile(audit.file))) return runJob("verify", audit.file, leaving());
      if ((await history.list({ kind: "call", limit: 1 })).events.length > 0)
        return { intact: false, problem: `the store has decisions, and there is no ${audit.file}` };
      throw new Problem("not_found", "The audit log is empty. The first decision starts it.");
    },
  }),
  "POST /v1/backends/benchmark": route({
    ...WITH_PROGRESS,
    operation: "benchmark",
    summary: "Time each backend on the policy in force. Events have `progress`, and last `result` or `error`.",
    run: ({ runtime }, { leaving }) => reporting("benchmark", runtime.policy, leaving()),
  }),
  "POST /v1/backends/agreement": route({
    ...WITH_PROGRESS,
    operation: "checkAgreement",
    summary: "Check that the backends decide alike. Events have `progress`, and last `result` or `error`.",
    run: async (service, { leaving }) => reporting("agree", await service.manifest(), leaving()),
  }),
};
