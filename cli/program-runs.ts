// The parts of `ahc program` that work on recorded runs.

import { existsSync } from "node:fs";
import type { Command } from "commander";
import { registryOf } from "../programs/registry/places.js";
import { extractPrograms, proposeAll } from "../toolchain/programs/extract.js";
import { type Replayable, replayProgram } from "../toolchain/programs/replay.js";
import { candidatesToLines, replaysToLines } from "../toolchain/programs/text.js";
import { readProgram } from "../toolchain/programs/upstream.js";
import { episodesIn, reportBadEpisode } from "./episodes.js";
import { EXIT_FINDING, Failure } from "./failure.js";
import { type HistoryOptions, withHistoryOptions } from "./history.js";
import { readManifest, readText } from "./manifest.js";
import { wholeNumber } from "./options.js";
import { printResult } from "./print.js";
import { namesFile, openRegistry, type RegistryOptions, USUAL_MANIFEST } from "./registry.js";

interface ExtractOptions extends RegistryOptions, HistoryOptions {
  readonly minRuns?: number;
  readonly userKey?: string;
  readonly dryRun?: boolean;
}

async function extract(files: string[], given: ExtractOptions): Promise<void> {
  // Other commands take the manifest first.
  const isNamed = /\.ya?ml$/i.test(files[0] ?? "");
  const options = { ...given, manifest: (isNamed ? files.shift() : given.manifest) ?? USUAL_MANIFEST };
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

export function registerExtract(command: Command): void {
  withHistoryOptions(command, "read the recorded sessions (the default with no file)")
    .option("--min-runs <n>", "how many runs must follow a sequence (default: 2)", wholeNumber(1))
    .option("--user-key <name>", "the member of the context that tells users apart (default: user or user_id)")
    .option("--dry-run", "show the programs, and propose none")
    .action(extract);
}

async function replay(word: string, options: RegistryOptions & { readonly under?: string[] }): Promise<void> {
  let program: Replayable;
  let under = options.under;
  if (namesFile(word)) {
    const { code, worlds } = readProgram(readText(word), word);
    program = { code };
    under ??= worlds.length > 0 ? [...worlds] : undefined;
  } else {
    const isHere = existsSync(USUAL_MANIFEST) || existsSync(registryOf(USUAL_MANIFEST));
    const manifest = options.manifest ?? (isHere ? undefined : under?.[0]);
    const { registry } = openRegistry({ ...options, manifest });
    program = { ...registry.read(word), examples: registry.examples(word) };
  }
  const manifests = under ?? [options.manifest ?? USUAL_MANIFEST];
  const replays = await replayProgram(program, manifests.map(readManifest));
  printResult(replays, () => replaysToLines(replays, manifests), options);
  const isStopped = replays.some(({ steps }) =>
    steps.some(({ decisions: [one] }) => !["allow", "ask"].includes(one?.verdict ?? "")),
  );
  if (manifests.length > 1 ? replays.some(({ differs }) => differs) : isStopped) process.exitCode = EXIT_FINDING;
  else if (replays.some(({ error }) => error)) throw new Failure("the replay is not whole", EXIT_FINDING);
}

export function registerReplay(command: Command): void {
  command
    .option("--under <manifests...>", "the manifests to compare (default: a scenario's, or the one)")
    .action(replay);
}
