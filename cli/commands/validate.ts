import { positionAt } from "../../compiler/diagnostics/position.js";
import { printable } from "../../toolchain/table.js";
import { validate } from "../../toolchain/validate.js";
import { counted } from "../../toolchain/wording.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { EXIT_FINDING, EXIT_USAGE } from "../failure.js";
import { readText } from "../manifest.js";
import { AS_JSON, SOLVER_TIMEOUT } from "../options.js";
import { printDiagnostics } from "../print.js";

const OPTIONS = [
  option("--strict", "exit 2 on a warning"),
  option("--deep", "use the solver to find rules that never decide and actions that are never allowed"),
  SOLVER_TIMEOUT,
  option("--tools <file>", "exit 1 where it has drifted from this MCP, OpenAI or Anthropic tool list"),
  AS_JSON,
];
type Options = ValuesOf<typeof OPTIONS>;

async function run(file: string, options: Options): Promise<void> {
  const text = readText(file);
  const tools = options.tools === undefined ? undefined : (await import("../tool-file.js")).readTools(options.tools);
  const { deep, timeout: seconds } = options;
  const { policy, diagnostics, notes, drift } = await validate(file, { text, deep, seconds, tools });
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const differences = drift?.filter(({ severity }) => severity === "drift").length ?? 0;
  process.exitCode = errors + differences > 0 ? EXIT_FINDING : options.strict && warnings > 0 ? EXIT_USAGE : 0;

  printDiagnostics(diagnostics);
  if (options.json) {
    const placed = diagnostics.map(({ span, ...rest }) => ({
      file: span.file.name,
      ...positionAt(span.file, span.start),
      ...rest,
    }));
    console.log(JSON.stringify({ valid: errors === 0, diagnostics: placed, notes, drift }));
  } else if (!policy || errors > 0) console.error(`${file} has ${counted(errors, "error")}.`);
  else if (drift) {
    for (const { severity, tool, message } of drift) console.error(printable(`${severity}: ${tool}: ${message}`));
    const outcome = differences > 0 ? `but differs in ${counted(differences, "place")} from` : "and agrees with";
    console.log(`${file} is valid, ${outcome} ${options.tools}.`);
  } else {
    const summary = [counted(policy.actions.length, "action"), ...(warnings > 0 ? [counted(warnings, "warning")] : [])];
    console.log([`${file} is valid: ${summary.join(", ")}.`, ...notes].join("\n"));
  }
}

export const command = defineCommand("validate", OPTIONS)
  .description("Check a manifest, and say what its reads will block.")
  .argument("<manifest>")
  .action(run);
