import { InvalidArgumentError } from "commander";
import { FINDING_KINDS, type Inventory, inventory } from "../../toolchain/inventory/index.js";
import { counted } from "../../toolchain/wording.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { EXIT_FINDING } from "../failure.js";
import { type HistoryOptions, parseSince, withHistoryStore } from "../history.js";
import { readManifest } from "../manifest.js";
import { AS_JSON } from "../options.js";
import { printResult } from "../print.js";
import { withStateOptions } from "../state.js";

const KINDS: readonly string[] = ["any", ...FINDING_KINDS];
const OPTIONS = [
  option("--since <time>", "how far to look back (default: 30d)", parseSince),
  option("--fail-on <kinds>", `exit 1 on findings of these kinds: ${KINDS.join(", ")}`, parseKinds),
  AS_JSON,
];
type Options = ValuesOf<typeof OPTIONS> & HistoryOptions;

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
  const result = await withHistoryStore({ ...options, operands: [path] }, (kept) =>
    inventory(manifest, kept, { since }),
  );
  printResult(result, toLines, options);
  if (result.findings.some(({ kind }) => failOn.includes(kind) || failOn.includes("any")))
    process.exitCode = EXIT_FINDING;
}

export const command = withStateOptions(defineCommand("inventory", OPTIONS))
  .description("Find what in a manifest lies unused or does not work, by what history has recorded.")
  .argument("<manifest>")
  .action(run);
