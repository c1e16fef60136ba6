import type { Command } from "commander";
import { verifyAuditLog } from "../../runtime/audit/verify.js";
import { counted } from "../../toolchain/counted.js";
import { EXIT_FINDING, Failure } from "../failure.js";

function verify(file: string, { json }: { json?: boolean }): void {
  const result = verifyAuditLog(file);
  if (json) console.log(JSON.stringify(result));
  if (!result.intact) throw new Failure(`${file} is not intact: ${result.problem}`, EXIT_FINDING);
  if (!json) console.log(`${file} is intact, with ${counted(result.records, "record")}.`);
}

export function register(program: Command): void {
  program
    .command("audit")
    .description("Work with an audit log.")
    .command("verify")
    .description("Check that no record was edited, removed or moved, and that the log was not cut short.")
    .argument("<file>")
    .option("--json", "print the result as JSON")
    .action(verify);
}
