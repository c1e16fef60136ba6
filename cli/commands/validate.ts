import type { Command } from "commander";
import { positionAt } from "../../compiler/diagnostics/position.js";
import { renderDiagnostic } from "../../compiler/diagnostics/render.js";
import { checkManifest } from "../../compiler/index.js";
import { containmentNotes } from "../../toolchain/containment-notes.js";
import { EXIT_FINDING, EXIT_USAGE } from "../failure.js";
import { readText } from "../manifest.js";
import { timeoutOption } from "../solving.js";

interface Options {
  readonly strict?: boolean;
  readonly json?: boolean;
  readonly deep?: boolean;
  readonly timeout?: number;
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

async function validate(file: string, options: Options): Promise<void> {
  const text = readText(file);
  const { policy, diagnostics: checked } = checkManifest(text, { file });
  const diagnostics = [...checked];
  if (policy && options.deep) {
    const { deepWarnings } = await import("../../toolchain/deep-warnings.js");
    diagnostics.push(...(await deepWarnings(policy, { name: file, text }, { seconds: options.timeout })));
  }
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const notes = policy ? containmentNotes(policy) : [];
  process.exitCode = errors > 0 ? EXIT_FINDING : options.strict && warnings > 0 ? EXIT_USAGE : 0;

  for (const diagnostic of diagnostics) console.error(`${renderDiagnostic(diagnostic)}\n`);
  if (options.json) {
    const placed = diagnostics.map(({ span, ...rest }) => ({
      file: span.file.name,
      ...positionAt(span.file, span.start),
      ...rest,
    }));
    console.log(JSON.stringify({ valid: errors === 0, diagnostics: placed, notes }));
  } else if (!policy || errors > 0) console.error(`${file} has ${counted(errors, "error")}.`);
  else {
    const summary = [counted(policy.actions.length, "action"), ...(warnings > 0 ? [counted(warnings, "warning")] : [])];
    console.log([`${file} is valid: ${summary.join(", ")}.`, ...notes].join("\n"));
  }
}

export function register(program: Command): void {
  program
    .command("validate")
    .description("check a manifest, and say what its reads will block")
    .argument("<manifest>")
    .option("--strict", "exit 2 on a warning")
    .option("--deep", "use the solver to find rules that never decide and actions that are never allowed")
    .addOption(timeoutOption())
    .option("--json", "report as JSON")
    .action(validate);
}
