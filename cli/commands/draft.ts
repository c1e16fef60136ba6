import { existsSync } from "node:fs";
import { schemaPointer } from "../../compiler/json-schema.js";
import { draftFromDescription } from "../../toolchain/draft/from-description.js";
import { draftFromEpisodes } from "../../toolchain/draft/from-traces.js";
import { connect, DEFAULT_MODEL, PROVIDERS } from "../../toolchain/draft/models.js";
import { printable } from "../../toolchain/table.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { episodesIn } from "../episodes.js";
import { FindingError } from "../failure.js";
import { writeNew } from "../files.js";
import { type HistoryOptions, withHistoryOptions } from "../history.js";
import { printDiagnostics } from "../print.js";
import { readTools } from "../tool-file.js";

const FOR_A_MODEL = ["description", "model", "provider", "baseUrl"];
const OPTIONS = [
  option("--from-traces <files...>", "derive it from episodes, traces or an audit log").conflicts(FOR_A_MODEL),
  option("--from-tools, --tools <file>", "with traces: the tools, as init takes them").conflicts("description"),
  option("-d, --description <text>", "what the agent does, for a model to draft from"),
  option("--model <name>", `the model (default for Anthropic: ${DEFAULT_MODEL})`),
  option("--provider <name>", "the API (default: anthropic, unless --base-url)", PROVIDERS),
  option("--base-url <url>", "the endpoint, such as http://localhost:11434/v1"),
  option("-o, --output <file>", "where to write it (default: standard output)"),
  option("--force", "overwrite the file if it exists"),
  option("--json", "print the manifest and the report as JSON"),
];
type Options = ValuesOf<typeof OPTIONS> & HistoryOptions;

interface DraftReport {
  readonly manifest: string;
  /** The same for people and for `--json`. */
  readonly notes: readonly string[];
  readonly facts: object;
}

async function fromTraces(options: Options): Promise<DraftReport> {
  const listed = options.tools === undefined ? undefined : readTools(options.tools);
  const episodes = episodesIn(options.fromTraces ?? [], options);
  const { manifest, ...facts } = await draftFromEpisodes(episodes, { tools: listed });
  const { tools, safe, unsafe, malformed, replayed } = facts;
  const notes = [
    `Tools: ${tools}. Calls learnt from: ${safe}. Left out: ${unsafe} unsafe, ${malformed} malformed.`,
    `Calls replayed: ${replayed.calls}. Decided otherwise than marked: ${replayed.mismatches.reduce((sum, { calls }) => sum + calls, 0)}.`,
    ...replayed.mismatches.map(
      ({ tool, safe, verdict, reason, calls }) =>
        `- ${printable(tool)}, marked ${safe ? "safe" : "unsafe"}: ${calls} × ${verdict} (${reason})`,
    ),
  ];
  return { manifest, notes, facts };
}

async function fromDescription({ description = "", provider, model, baseUrl }: Options): Promise<DraftReport> {
  if (description.trim() === "") throw new Error("pass --from-traces FILE, --history or --description TEXT");
  const { OPENAI_BASE_URL, ANTHROPIC_API_KEY } = process.env;
  const isCompatible = baseUrl !== undefined || (OPENAI_BASE_URL && !ANTHROPIC_API_KEY);
  const ask = await connect({
    provider: provider ?? (isCompatible ? "openai-compatible" : "anthropic"),
    model,
    baseUrl,
  });
  const { text, attempts, diagnostics } = await draftFromDescription(description, ask);
  printDiagnostics(diagnostics);
  if (text === null) throw new FindingError(`the model gave no valid manifest in ${attempts} attempts`);
  const notes = [`Attempt ${attempts} was valid. A model wrote it, so read it before you use it.`];
  return { manifest: text, notes, facts: { attempts } };
}

async function draft(options: Options): Promise<void> {
  const { output, force, json } = options;
  if (output && !force && existsSync(output)) throw new Error(`${output} exists; pass --force to overwrite it`);
  const { manifest, notes, facts } = await (options.fromTraces || options.history
    ? fromTraces(options)
    : fromDescription(options));
  if (output) writeNew(output, `${schemaPointer(output)}\n${manifest.replace(/^\uFEFF/, "")}`, force);
  if (json) console.log(JSON.stringify({ manifest, file: output ?? null, ...facts }));
  else if (output) console.log([...notes, `Wrote ${output}`].join("\n"));
  else {
    process.stdout.write(manifest);
    console.error(notes.join("\n"));
  }
}

export const command = withHistoryOptions(defineCommand("draft", OPTIONS), "derive it from the recorded sessions")
  .description("Draft a manifest from traces, or have a model draft one from a description.")
  .action(draft);
