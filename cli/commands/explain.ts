import { InvalidArgumentError } from "commander";
import { withHookFacts } from "../../integrations/protection/simulated.js";
import { type Dict, isDict } from "../../ir/data.js";
import { MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH, nestsDeeperThan } from "../../ir/limits.js";
import { parseIfJson } from "../../runtime/exact-json.js";
import { drawEpisode, explainStep } from "../../toolchain/explain/episode.js";
import { type Explanation, explain } from "../../toolchain/explain/index.js";
import { explanationLines } from "../../toolchain/explain/text.js";
import {
  episodesOf,
  HISTORY,
  isAuditRecord,
  isEpisode,
  type Line,
  type ReadOptions,
  readValues,
} from "../../toolchain/inputs/index.js";
import { withLocalFolders } from "../../toolchain/scenarios/run.js";
import { decisionText } from "../../toolchain/wording.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { inputsOf } from "../episodes.js";
import { type HistoryOptions, latestStopped, withHistoryOptions } from "../history.js";
import { readForReplay } from "../manifest.js";
import { APPROVE, BACKEND, wholeNumber } from "../options.js";
import { printResult, warn } from "../print.js";

const OPTIONS = [
  option("--tool <name>", "explain a call of this tool"),
  option("--args <json>", "its arguments", parseObject),
  option("--context <json>", "the host's facts", parseObject),
  option("--actor <name>", "who calls"),
  option("--trust <level>", "at which level"),
  option("--taint <channel...>", "the untrusted channels read so far"),
  option("--episode <id>", "explain a step of this episode (default: the first)"),
  option("--step <number>", "which step, from 1 (default: the first that is stopped)", wholeNumber(1)),
  option("--graph", "draw where the episode's values came from, as Mermaid"),
  APPROVE,
  BACKEND,
  option("--json", "print the explanation as JSON"),
];
type Options = ValuesOf<typeof OPTIONS> & HistoryOptions & { readonly last?: boolean };

function parseObject(text: string): Dict {
  const value = parseIfJson(text);
  if (value === undefined) throw new InvalidArgumentError("It is not valid JSON.");
  if (!isDict(value)) throw new InvalidArgumentError("It must be a JSON object.");
  return value;
}

const isSession = (value: unknown): boolean => isAuditRecord(value) || isEpisode(value);

async function* valuesIn(files: readonly string[], options: ReadOptions): AsyncGenerator<Line> {
  for (const file of files) yield* readValues(file, options);
}

/** Looks at the first value, as standard input cannot be read twice. */
async function peek(rest: AsyncGenerator<Line>): Promise<{ first: unknown; lines: AsyncGenerator<Line> }> {
  const head = await rest.next();
  async function* lines(): AsyncGenerator<Line> {
    if (!head.done) yield head.value;
    yield* rest;
  }
  return { first: head.value?.value, lines: lines() };
}

async function* requestsIn(lines: AsyncIterable<Line>, file: string): AsyncGenerator<unknown> {
  for await (const { value, line } of lines) {
    if (isSession(value)) throw new Error(`${file}:${line}: requests and episodes cannot share a file`);
    if (nestsDeeperThan(value, MAX_REQUEST_DEPTH) || Buffer.byteLength(JSON.stringify(value)) > MAX_REQUEST_BYTES)
      throw new Error(`${file}:${line}: the request is too large or nests too deep, so it is denied unread`);
    yield value;
  }
}

async function run(path: string, file: string | undefined, options: Options): Promise<void> {
  const { tool, args, context, actor, trust, taint, episode, step, graph, json } = options;
  const wantsEpisode = episode !== undefined || step !== undefined || graph || options.history;
  if (tool !== undefined && (file !== undefined || wantsEpisode))
    throw new Error("--tool gives the whole request, so it takes no file, --episode, --step or --graph");
  if (tool === undefined && [args, context, actor, trust, taint].some((given) => given !== undefined))
    throw new Error("--args, --context, --actor, --trust and --taint need --tool");
  if (tool === undefined && file === undefined && !options.history && process.stdin.isTTY)
    throw new Error("give a request in a file, on standard input, or with --tool and --args");

  const manifest = await readForReplay(path, options);
  const print = (explanation: Explanation, ...heading: string[]): void =>
    printResult(explanation, () => [...heading, ...explanationLines(explanation)], options);

  if (tool !== undefined) {
    const facts = withHookFacts(manifest, { tool, args }, withLocalFolders(manifest.policy, context));
    return print(await explain(manifest, { tool, args, actor, trust, taint, context: facts }, options));
  }
  const input = file ?? (options.history ? HISTORY : "-");
  const { files, reading } = inputsOf(
    input === HISTORY ? [] : [input],
    { ...options, session: options.session ?? episode },
    false,
  );
  if (files.includes(HISTORY) && options.session === undefined && episode === undefined) {
    const session = await latestStopped(input === HISTORY ? options : { ...options, state: input, redis: undefined });
    return run(path, file, { ...options, session, last: true });
  }
  const { first, lines } = await peek(valuesIn(files, reading));
  if (wantsEpisode || isSession(first)) {
    const episodes = episodesOf(lines, input, reading);
    if (graph) {
      const mermaid = await drawEpisode(manifest, episodes, options);
      return console.log(json ? JSON.stringify({ mermaid }) : mermaid);
    }
    const explained = await explainStep(manifest, episodes, options);
    if (explained.recorded) {
      const cause = "the manifest has changed, or history lacks a result or a redacted value";
      warn(`this call was recorded as ${decisionText(explained.recorded)}: ${cause}`);
    }
    return print(explained, `Episode ${JSON.stringify(explained.episode)}, step ${explained.step}`);
  }
  let count = 0;
  for await (const request of requestsIn(lines, input))
    print(await explain(manifest, request, options), ...(count++ > 0 ? [""] : []));
  if (count === 0) throw new Error(`${file ?? "standard input"} holds no request`);
}

export const command = withHistoryOptions(
  defineCommand("explain", OPTIONS),
  "explain a recorded call (default: the latest that was stopped)",
)
  .description("Show why a call gets its verdict, and the smallest change that would let it through.")
  .argument("<manifest>")
  .argument("[file]", "a request, or episodes; standard input by default")
  .action(run);
