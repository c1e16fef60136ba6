import { homedir } from "node:os";
import { relative } from "node:path";
import { diagnose } from "../../integrations/install/doctor.js";
import { printable } from "../../toolchain/table.js";
import { defineCommand } from "../command.js";
import { EXIT_FINDING, FindingError } from "../failure.js";

function doctor(): void {
  const cwd = process.cwd();
  const hooks = diagnose({ cwd, home: homedir(), env: process.env });
  if (hooks.length === 0) {
    throw new FindingError("no agent is guarded in this folder. Run, for example: ahc init --claude-code");
  }
  for (const { title, file, fault, fired } of hooks) {
    const shown = relative(cwd, file).startsWith("..") ? file : relative(cwd, file);
    const firing = fired
      ? `Its latest session here began at ${fired.toISOString()}.`
      : `It has not fired here yet: start a new session, and look again.`;
    console.log(`${fault ? "FAIL" : "ok  "}  ${title}: ${printable(shown)}`);
    for (const line of (fault ?? `It stops a probe. ${firing}`).split("\n")) console.log(`      ${printable(line)}`);
  }
  if (hooks.some(({ fault }) => fault)) process.exitCode = EXIT_FINDING;
}

export const command = defineCommand("doctor")
  .description("Check that each coding agent's hook for this folder is installed, trusted and stops a probe.")
  .action(doctor);
