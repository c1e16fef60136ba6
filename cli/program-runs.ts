// The parts of `ahc program` that work on recorded runs.

import { existsSync } from "node:fs";
import { MANIFEST_NAME } from "../integrations/local/places.js";
import { registryOf } from "../programs/registry/places.js";
import { extractPrograms, proposeAll } from "../toolchain/programs/extract.js";
import { type Replayable, replayProgram } from "../toolchain/programs/replay.js";
import { candidatesToLines, replaysToLines } from "../toolchain/programs/text.js";
import { readProgram } from "../toolchain/programs/upstream.js";
import { defineCommand, option, type ValuesOf } from "./command.js";
import { episodesIn, reportBadEpisode } from "./episodes.js";
import { EXIT_FINDING, FindingError } from "./failure.js";
import { type HistoryOptions, withHistoryOptions } from "./history.js";
import { readManifest, readText } from "./manifest.js";
import { wholeNumber } from "./options.js";
import { printResult } from "./print.js";
import { namesFile, openRegistry, REGISTRY_OPTIONS } from "./registry.js";

const EXTRACT = [
  ...REGISTRY_OPTIONS,
  option("--min-runs <n>", "how many runs must follow a sequence (default: 2)", wholeNumber(1)),
  option("--user-key <name>", "the member of the context that tells users apart (default: user or user_id)"),
  option("--dry-run", "show the programs, and propose none"),
];
const REPLAY = [
  ...REGISTRY_OPTIONS,
  option("--under <manifests...>", "the manifests to compare (default: a scenario's, or the one)"),
];

async function extract(files: string[], given: ValuesOf<typeof EXTRACT> & HistoryOptions): Promise<void> {
  // Other commands take the manifest first.
  const isNamed = /\.ya?ml$/i.test(files[0] ?? "");
  const options = { ...given, manifest: (isNamed ? files.shift() : given.manifest) ?? MANIFEST_NAME };
  const { minRuns, userKey, dryRun } = options;
  const episodes = episodesIn(files, { ...options, history: options.history || files.length === 0 });
  const found = await extractPrograms(readManifest(options.manifest), episodes, {
    minRuns,
    userKey,
    onError: reportBadEpisode,
  });
  const candidates = dryRun ? found : proposeAll(openRegistry(options).registry, found);
  const shown = candidates.map(({ examples: _examples, uses: _uses, ...candidate }) => candidate);
  printResult(shown, () => candidatesToLines(candidates), options);
}

async function replay(word: string, options: ValuesOf<typeof REPLAY>): Promise<void> {
  let program: Replayable;
  let under = options.under;
  if (namesFile(word)) {
    const { code, worlds } = readProgram(readText(word), word);
    program = { code };
    under ??= worlds.length > 0 ? [...worlds] : undefined;
  } else {
    const isHere = existsSync(MANIFEST_NAME) || existsSync(registryOf(MANIFEST_NAME));
    const manifest = options.manifest ?? (isHere ? undefined : under?.[0]);
    const { registry } = openRegistry({ ...options, manifest });
    program = { ...registry.read(word), examples: registry.examples(word) };
  }
  const manifests = under ?? [options.manifest ?? MANIFEST_NAME];
  const replays = await replayProgram(program, manifests.map(readManifest));
  printResult(replays, () => replaysToLines(replays, manifests), options);
  const isStopped = replays.some(({ steps }) =>
    steps.some(({ decisions: [one] }) => !["allow", "ask"].includes(one?.verdict ?? "")),
  );
  if (manifests.length > 1 ? replays.some(({ differs }) => differs) : isStopped) process.exitCode = EXIT_FINDING;
  else if (replays.some(({ error }) => error)) throw new FindingError("the replay is not whole");
}

export const RUN_COMMANDS = [
  withHistoryOptions(defineCommand("extract", EXTRACT), "read the recorded sessions (the default with no file)")
    .description("Propose a program for each sequence of calls that recurs.")
    .argument("[episodes...]")
    .action(extract),
  defineCommand("replay", REPLAY)
    .description("Play a program's calls under manifests, and show where they differ.")
    .argument("<program>")
    .action(replay),
];
