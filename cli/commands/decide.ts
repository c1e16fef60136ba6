import { pipeline } from "node:stream/promises";
import { loadEngine } from "../../backends/index.js";
import type { EngineName } from "../../backends/names.js";
import { withClock } from "../../ir/clock.js";
import { type Decision, refusal } from "../../ir/decision.js";
import { MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH, nestsDeeperThan } from "../../ir/limits.js";
import { getOrInsert } from "../../ir/maps.js";
import { parseIfJson } from "../../runtime/exact-json.js";
import { guardedEngine } from "../../runtime/guarded-engine.js";
import { lineBatches, TOO_LONG, type Unreadable } from "../../toolchain/lines.js";
import { defineCommand } from "../command.js";
import { readPolicy } from "../manifest.js";
import { BACKEND } from "../options.js";

const NOT_JSON = refusal("INVALID_REQUEST", "The line is not valid JSON.");
const NOT_UTF8 = refusal("INVALID_REQUEST", "The line is not valid UTF-8.");
const TOO_LARGE = refusal("INVALID_REQUEST", `The request is larger than ${MAX_REQUEST_BYTES / 2 ** 20} MiB.`);
const TOO_DEEP = refusal("INVALID_REQUEST", `The request nests more than ${MAX_REQUEST_DEPTH} deep.`);

/** Undefined for a blank line. */
function decideLine(line: string | Unreadable, decide: (request: unknown) => Decision): Decision | undefined {
  if (typeof line !== "string") return line === TOO_LONG ? TOO_LARGE : NOT_UTF8;
  // Files that were joined may each bring a byte-order mark, which this takes off too.
  const text = line.trim();
  if (text === "") return undefined;
  const request = parseIfJson(text);
  if (request === undefined) return NOT_JSON;
  return text.length > 2 * MAX_REQUEST_DEPTH && nestsDeeperThan(request, MAX_REQUEST_DEPTH)
    ? TOO_DEEP
    : decide(request);
}

async function run(manifest: string, { backend }: { backend: EngineName }): Promise<void> {
  const policy = readPolicy(manifest);
  const engine = guardedEngine(policy, await loadEngine(policy, backend));
  const decide = policy.readsClock ? (request: unknown): Decision => engine.decide(withClock(request)) : engine.decide;
  const printed = new WeakMap<Decision, string>();
  const answer = (line: string | Unreadable): string => {
    const decision = decideLine(line, decide);
    if (!decision) return "";
    return getOrInsert(printed, decision, () => `${JSON.stringify(decision)}\n`);
  };
  async function* answers(): AsyncGenerator<string> {
    for await (const lines of lineBatches(process.stdin, MAX_REQUEST_BYTES)) yield lines.map(answer).join("");
  }
  await pipeline(answers, process.stdout, { end: false });
}

export const command = defineCommand("decide", [BACKEND])
  .description("Decide requests from standard input, as JSON Lines.")
  .argument("<manifest>")
  .action(run);
