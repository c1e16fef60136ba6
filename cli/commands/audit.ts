import { existsSync } from "node:fs";
import type { Command } from "commander";
import { auditLog } from "../../runtime/audit/log.js";
import { verifyAuditLog } from "../../runtime/audit/verify.js";
import { locateState } from "../../runtime/location.js";
import { counted } from "../../toolchain/counted.js";
import { EXIT_FINDING, Failure } from "../failure.js";
import { wholeNumber } from "../options.js";

interface Options {
  readonly state?: string;
  readonly json?: boolean;
  readonly after?: number;
}

function logNamed(file: string | undefined, { state }: Options): string {
  const { audit } = locateState({ state, audit: file }, process.env);
  if (!audit) throw new Failure("name the log's file, or its folder with --state");
  return audit;
}

function verify(given: string | undefined, options: Options): void {
  const { json, after = 0 } = options;
  const file = logNamed(given, options);
  const result = verifyAuditLog(file, { after });
  if (json) console.log(JSON.stringify(result));
  if (!result.intact) throw new Failure(`${file} is not intact: ${result.problem}`, EXIT_FINDING);
  const since = after > 0 ? ` after the first ${after}` : "";
  if (!json) console.log(`${file} is intact, with ${counted(result.records - after, "record")}${since}.`);
}

async function rotate(given: string | undefined, options: Options): Promise<void> {
  const file = logNamed(given, options);
  if (!existsSync(`${file}.head`)) throw new Failure(`${file} is no audit log: it has no head`);
  const log = auditLog(file);
  const moved = await log.rotate().finally(() => log.close());
  if (options.json) console.log(JSON.stringify({ rotated: moved ?? null }));
  else console.log(moved ? `The records so far are in ${moved}.` : `${file} has no record to move.`);
}

export function register(program: Command): void {
  const audit = program.command("audit").description("Work with an audit log.");
  const command = (name: string, description: string): Command =>
    audit
      .command(`${name} [file]`)
      .description(description)
      .option("--state <folder>", "the folder of the log, in place of its file (env: AHC_STATE)")
      .option("--json", "print the result as JSON");
  command("verify", "Check that no record was edited, removed or moved, and that the log was not cut short.")
    .option(
      "--after <number>",
      "skip the earlier files up to the one of this number, as when they were archived",
      wholeNumber(0),
    )
    .action(verify);
  command("rotate", "Move the records so far to a file of their own. No call is denied meanwhile.").action(rotate);
}
