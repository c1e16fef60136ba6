import { type Command, InvalidArgumentError } from "commander";
import { counted } from "../../toolchain/counted.js";
import { FINDING_KINDS, type Inventory, inventory } from "../../toolchain/inventory/index.js";
import { EXIT_FINDING } from "../failure.js";
import { type HistoryOptions, openHistoryStore, sinceOption } from "../history.js";
import { readManifest } from "../manifest.js";
import { printResult } from "../print.js";
import { withStateOptions } from "../state.js";

interface Options extends HistoryOptions {
  readonly failOn?: readonly string[];
  readonly json?: boolean;
}

const KINDS: readonly string[] = ["any", ...FINDING_KINDS];

function parseKinds(text: string, earlier: readonly string[] = []): string[] {
  const kinds = text.split(",").map((kind) => kind.trim());
  if (!kinds.every((kind) => KINDS.includes(kind)))
    throw new InvalidArgumentError(`Give some of: ${KINDS.join(", ")}.`);
  return [...earlier, ...kinds];
}

function toLines({ since, calls, findings, notes }: Inventory): string[] {
  return [
    ...findings.flatMap(({ kind, subject, cause, next, source }) => [
      `${kind}: ${subject}${source ? ` (${source.file}:${source.line})` : ""}`,
      `  ${cause}`,
      `  Next: ${next}`,
      "",
    ]),
    ...notes,
    `${counted(findings.length, "finding")} in ${counted(calls, "call")} since ${since.slice(0, 16)}Z.`,
  ];
}

async function run(path: string, options: Options): Promise<void> {
  const { since, failOn = [] } = options;
  const manifest = readManifest(path);
  const facilities = await openHistoryStore({ ...options, operands: [path] });
  const result = await inventory(manifest, facilities, { since }).finally(() => facilities.store.close());
  printResult(result, toLines, options);
  if (result.findings.some(({ kind }) => failOn.includes(kind) || failOn.includes("any")))
    process.exitCode = EXIT_FINDING;
}

export function register(program: Command): void {
  withStateOptions(program.command("inventory"))
    .description("Find what in a manifest lies unused or does not work, by what history has recorded.")
    .argument("<manifest>")
    .addOption(sinceOption("how far to look back (default: 30d)"))
    .option("--fail-on <kinds>", `exit 1 on findings of these kinds: ${KINDS.join(", ")}`, parseKinds)
    .option("--json", "report as JSON")
    .action(run);
}
