import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { AHC, ahc, projectPath, scratchFolder } from "../support/cli.js";

export const MANIFEST = `
version: "2.0"
manifest: {name: fixture}
context:
  limit: {type: int}
actions:
  fetch: {action_class: read_only}
  fail: {action_class: read_only}
  quiet:
    action_class: read_only
    tools: [calls, environment, exit, work, hang, change, question, later, rehearse]
    output: neutral
  send: {action_class: external_boundary, output: neutral}
  mail:
    action_class: external_boundary
    params: {to: {type: email, required: true}}
    containment: arguments
    output: neutral
  pay:
    action_class: reversible_internal
    params: {amount: {type: int, required: true}}
    output: neutral
rules:
  - {id: rehearsal, when: 'tool == "rehearse"', verdict: simulate}
  - {id: over-limit, actions: [pay], when: has(context.limit) && args.amount > context.limit, verdict: deny}
  - {id: large, actions: [pay], when: args.amount > 100, verdict: ask, message: A large payment needs a person.}
  - {id: huge, actions: [pay], when: args.amount > 1000, verdict: ask, approvers: [finance]}
  - {id: gift, actions: [pay], when: args.amount == 77, verdict: ask, approvers: [user], remember: true}
`;

export const fixture = (revision = "both") => ["--", process.execPath, projectPath("test/proxy/server.mjs"), revision];
export const textOf = (result) => result.content[0].text;

/** A working folder with a manifest, which is also the home of all that runs in it. */
export function workplace(files = {}) {
  const cwd = scratchFolder({ "ahc.yaml": MANIFEST, ...files });
  const env = { PATH: process.env.PATH, HOME: cwd };
  const state = join(cwd, ".local/state/ahc/proxy");
  return {
    cwd,
    env,
    state,
    ahc: (args, options = {}) => ahc(args, { cwd, env, ...options }),
    audit: (folder = state) => readFileSync(join(folder, "audit.jsonl"), "utf8").trim().split("\n").map(JSON.parse),
  };
}

const QUESTIONS = {
  elicitation: ["elicitation/create", ElicitRequestSchema],
  sampling: ["sampling/createMessage", CreateMessageRequestSchema],
  roots: ["roots/list", ListRootsRequestSchema],
};

/** An official client of the `old` or `new` revision, connected to `ahc proxy ahc.yaml ...args`. */
export async function connect(revision, args, { place = workplace(), answers = {}, env = {}, onStderr } = {}) {
  const isOld = revision === "old";
  const capabilities = Object.fromEntries(Object.keys(answers).map((name) => [name, {}]));
  const options = { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = new (isOld ? OldClient : Client)({ name: "tester", version: "1" }, options);
  for (const [name, answer] of Object.entries(answers)) {
    client.setRequestHandler(QUESTIONS[name][isOld ? 1 : 0], ({ params }) => answer(params));
  }
  const notifications = [];
  client.fallbackNotificationHandler = async (notification) => void notifications.push(notification);
  // As a subclass, the new transport probes the process that it goes on to use, and starts no second one.
  const transport = new (isOld ? OldTransport : class extends StdioClientTransport {})({
    command: process.execPath,
    args: [AHC, "proxy", "ahc.yaml", ...args],
    cwd: place.cwd,
    env: { ...place.env, ...env },
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (chunk) => {
    stderr += chunk;
    onStderr?.(chunk);
  });
  // After a failed handshake `close` does not wait for the proxy, which may still be writing to the folder.
  const ended = once(transport.stderr, "end");
  onTestFinished(async () => {
    await client.close();
    await ended;
  });
  await client.connect(transport);
  const call = (name, args = {}, options = {}, _meta = undefined) => {
    const params = { name, arguments: args, _meta };
    return isOld ? client.callTool(params, undefined, options) : client.callTool(params, options);
  };
  const reached = async () => JSON.parse(textOf(await call("calls")));
  return { client, transport, call, reached, notifications, place, stderr: () => stderr };
}
