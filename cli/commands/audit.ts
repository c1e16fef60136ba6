import { existsSync } from "node:fs";
import { auditLog } from "../../runtime/audit/log.js";
import { verifyAuditLog } from "../../runtime/audit/verify.js";
import { locateState } from "../../runtime/location.js";
import { counted } from "../../toolchain/wording.js";
import { defineCommand, option, type ValuesOf, withOptions } from "../command.js";
import { FindingError } from "../failure.js";
import { AS_JSON, wholeNumber } from "../options.js";

const ROTATE = [option("--state <folder>", "the folder of the log, in place of its file (env: AHC_STATE)"), AS_JSON];
const VERIFY = [
  ...ROTATE,
  option(
    "--after <number>",
    "skip the earlier files up to the one of this number, as when they were archived",
    wholeNumber(0),
  ),
];
type Options = ValuesOf<typeof VERIFY>;

function logNamed(file: string | undefined, { state }: Options): string {
  const { audit } = locateState({ state, audit: file }, process.env);
  if (!audit) throw new Error("name the log's file, or its folder with --state");
  return audit;
}

function verify(given: string | undefined, options: Options): void {
  const { json, after = 0 } = options;
  const file = logNamed(given, options);
  const result = verifyAuditLog(file, { after });
  if (json) console.log(JSON.stringify(result));
  if (!result.intact) throw new FindingError(`${file} is not intact: ${result.problem}`);
  const since = after > 0 ? ` after the first ${after}` : "";
  if (!json) console.log(`${file} is intact, with ${counted(result.records - after, "record")}${since}.`);
}

async function rotate(given: string | undefined, options: Options): Promise<void> {
  const file = logNamed(given, options);
  if (!existsSync(`${file}.head`)) throw new Error(`${file} is no audit log: it has no head`);
  const log = auditLog(file);
  const moved = await log.rotate().finally(() => log.close());
  if (options.json) console.log(JSON.stringify({ rotated: moved ?? null }));
  else console.log(moved ? `The records so far are in ${moved}.` : `${file} has no record to move.`);
}

export const command = defineCommand("audit").description("Work with an audit log.");
withOptions(command.command("verify [file]"), VERIFY)
  .description("Check that no record was edited, removed or moved, and that the log was not cut short.")
  .action(verify);
withOptions(command.command("rotate [file]"), ROTATE)
  .description("Move the records so far to a file of their own. No call is denied meanwhile.")
  .action(rotate);
