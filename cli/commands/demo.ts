import { randomUUID } from "node:crypto";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageFolder } from "../../compiler/package-folder.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { startConsole } from "../console-server.js";
import { wholeNumber } from "../options.js";
import { untilSignal } from "../serving.js";

const OPTIONS = [
  option("--port <number>", "by default, any that is free", wholeNumber(0, 65_535), 0),
  option("--server <url>", "run only the agent, against this `ahc serve`").conflicts("port"),
];
type Options = ValuesOf<typeof OPTIONS>;

async function runAgent(url: string, token?: string): Promise<void> {
  const { connect } = await import("../../integrations/client/index.js");
  const { runDemoAgent } = await import("../demo-agent.js");
  await runDemoAgent(connect({ url, token }), console.log);
}

async function demo({ port, server: url }: Options): Promise<void> {
  if (url) return runAgent(url);
  const folder = mkdtempSync(join(tmpdir(), "ahc-demo-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  // A copy, which the visitor may edit. The log's key is as temporary, so that nothing is left in their home.
  const file = join(folder, "helpdesk.yaml");
  copyFileSync(join(packageFolder(), "manifests", "demo", "helpdesk.yaml"), file);
  process.env.AHC_AUDIT_KEY = randomUUID();
  const tokens = { agent: randomUUID(), operator: randomUUID() };
  const server = await startConsole(file, { folder, audit: join(folder, "audit.jsonl") }, tokens, port);
  let isOver = false;
  const close = (): Promise<void> => {
    isOver = true;
    return server.close();
  };
  const closed = untilSignal({ ...server, close }, [
    `Open the console: ${server.signInLink()}`,
    `The link works once. For another browser, the token is ${tokens.operator}.`,
    "A scripted agent works on four support tickets, and one is poisoned. The decisions are real.",
    "Ctrl-C ends the demo and erases its data.",
    "",
  ]);
  runAgent(server.url, tokens.agent).catch(({ message }: Error) => isOver || console.error(`ahc: ${message}`));
  await closed;
}

export const command = defineCommand("demo", OPTIONS)
  .description("Open the console over a scripted agent that reads a poisoned ticket. It needs no set-up.")
  .action(demo);
