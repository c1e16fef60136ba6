// What the Simulator shows. These run in a worker.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, parse, relative, resolve } from "node:path";
import { ManifestError } from "../../compiler/diagnostics/error.js";
import { scenarioWithHookFacts } from "../../integrations/protection/simulated.js";
import type { Declaration } from "../../ir/action.js";
import type { Dict } from "../../ir/data.js";
import { declarationsIn } from "../../ir/policy.js";
import { decodeUtf8 } from "../../ir/utf8.js";
import { parseExactly } from "../../runtime/exact-json.js";
import { createRuntime, type SessionOptions } from "../../runtime/index.js";
import { exampleOf } from "../../search/everyday.js";
import { type ExplainedStep, explainStep } from "../../toolchain/explain/episode.js";
import { type Episode, toEpisode } from "../../toolchain/inputs/index.js";
import { type CompiledManifest, openManifest } from "../../toolchain/manifest.js";
import { readScenarios } from "../../toolchain/scenarios/index.js";
import type { TestCase } from "../../toolchain/scenarios/report.js";
import { withLocalFolders } from "../../toolchain/scenarios/run.js";
import { createSimulator, type StepDecision } from "../../toolchain/simulate.js";
import { test } from "../../toolchain/test.js";
import { withFolders } from "./hooked.js";

/** The names in a manifest, with an example of each call. */
interface ManifestOutline {
  readonly tools: readonly { readonly name: string; readonly args: Dict }[];
  readonly context: Dict;
  readonly levels: readonly string[];
  readonly actors: readonly string[];
  readonly channels: readonly string[];
  readonly profiles: readonly string[];
  readonly linking: readonly { readonly when?: string; readonly profile: string }[];
}

export interface EpisodeToTry {
  /** As JSON. */
  readonly episode: string;
  readonly taint?: readonly string[];
  /** The one to explain. By default the first that is not allowed, or else the last. */
  readonly step?: number;
}

interface TriedEpisode {
  readonly steps: readonly {
    readonly step: number;
    readonly tool: string;
    readonly decision: StepDecision;
    readonly ran: boolean;
    readonly taint: readonly string[];
  }[];
  readonly spent: string;
  readonly explanation: ExplainedStep;
}

export interface ScenarioRun {
  readonly files: readonly string[];
  /** Why a file could not be read. */
  readonly errors: readonly string[];
  readonly cases: readonly TestCase[];
}

export interface Situation extends Pick<SessionOptions, "actor" | "trust" | "context"> {
  readonly taint?: readonly string[];
}

export interface Linked {
  readonly profile?: string;
  /** The index of the entry of `linking` that picked it. */
  readonly entry?: number;
  readonly tools: readonly string[];
}

const isRequired = ({ required }: Declaration): boolean => required;

function examples(declarations: readonly Declaration[]): Dict {
  return Object.fromEntries(declarations.map((one) => [one.name, exampleOf(one)]));
}

/** The required ones, or else the first. */
function usual(params: readonly Declaration[] = []): readonly Declaration[] {
  return params.some(isRequired) ? params.filter(isRequired) : params.slice(0, 1);
}

export function outline({ policy, document, file }: CompiledManifest): ManifestOutline {
  const needsFolders = declarationsIn(policy).some(({ type }) => type === "path" || type === "shell");
  const folders = needsFolders ? withLocalFolders(policy, { cwd: resolve(dirname(file)) }) : {};
  const paramsOf = new Map(policy.actions.map(({ name, params }) => [name, params]));
  const channels = policy.actions.flatMap(({ output }) => (output.trust === "untrusted" ? output.channel : []));
  return {
    tools: policy.tools.map(({ name, routes }) => ({
      name,
      args: examples(usual(paramsOf.get(routes[0]?.action ?? ""))),
    })),
    context: { ...examples(policy.context.filter(isRequired)), ...folders },
    levels: policy.callers.levels,
    actors: policy.callers.actors.map(({ name }) => name),
    channels: [...new Set(channels)],
    profiles: policy.profiles ?? [],
    linking: (document.linking ?? []).map(({ when, profile }) => ({ when: when?.toString(), profile })),
  };
}

function episodeOf({ episode: json, taint: channels = [] }: EpisodeToTry): Episode {
  const episode = toEpisode(parseExactly(json));
  const [first, ...rest] = episode.steps;
  if (!first || channels.length === 0) return episode;
  const before = [...channels.map((taint) => ({ taint })), ...(first.live?.before ?? [])];
  return { ...episode, steps: [{ ...first, live: { ...first.live, before } }, ...rest] };
}

export async function tryEpisode(manifest: CompiledManifest, attempt: EpisodeToTry): Promise<TriedEpisode> {
  const episode = manifest.selfProtection ? withFolders(manifest, episodeOf(attempt)) : episodeOf(attempt);
  const played = await createSimulator(await manifest.load())(episode, async (outcome, session) => {
    const { taint, spent } = await session.status();
    const { step, decision, ran } = outcome;
    // The hook may have judged it as another tool's call.
    const { tool } = episode.steps.find(({ number }) => number === step.number) ?? step;
    return { step: step.number, tool: String(tool), decision, ran, taint, spent };
  });
  const last = played.at(-1);
  if (!last) throw new Error("The episode has no call.");
  const chosen = attempt.step ?? (played.find(({ decision }) => decision.verdict !== "allow") ?? last).step;
  const explanation = await explainStep(manifest, [episode], { step: chosen });
  return { steps: played.map(({ spent: _, ...rest }) => rest), spent: last.spent, explanation };
}

/** Each `NAME.scenarios.yaml` beside the manifest, unless it goes with another manifest there. */
function scenarioFiles(file: string): string[] {
  const { dir, name: own } = parse(file);
  const names = readdirSync(dir || ".").sort();
  return names
    .filter((name) => {
      const stem = /^(.+)\.scenarios\.ya?ml$/.exec(name)?.[1];
      return stem === own || (stem && !names.includes(`${stem}.yaml`) && !names.includes(`${stem}.yml`));
    })
    .map((name) => join(dir, name));
}

/** Those in `text`, or else those in the files beside the manifest. */
export async function runScenarios(manifest: CompiledManifest, text?: string): Promise<ScenarioRun> {
  const files = text === undefined ? scenarioFiles(manifest.file) : [join(dirname(manifest.file), "pasted")];
  const run = { files: [] as string[], errors: [] as string[], cases: [] as TestCase[] };
  for (const path of files) {
    const name = relative(dirname(manifest.file), path);
    const { scenarios, errors } = readScenarios(text ?? decodeUtf8(readFileSync(path), name), name);
    run.files.push(name);
    if (errors.length > 0) run.errors.push(new ManifestError(errors).message);
    const prepared = scenarios.map((scenario) => scenarioWithHookFacts(manifest, scenario));
    for await (const one of test(manifest, prepared)) run.cases.push(one);
  }
  return run;
}

/** The manifest with a profile of its own for each entry of `linking`, named by `names`, so that a pick tells the entry. */
function withProfileByEntry({ document, file }: CompiledManifest, names: readonly string[]): CompiledManifest {
  const entries = document.linking ?? [];
  const copies = entries.map(({ profile }, index) => [names[index], document.profiles?.[profile]]);
  const linking = entries.map((entry, index) => ({ ...entry, profile: names[index] }));
  const profiles = { ...document.profiles, ...Object.fromEntries(copies) };
  return openManifest(file, JSON.stringify({ ...document, include: undefined, skip: undefined, profiles, linking }));
}

async function linked(manifest: CompiledManifest, { taint = [], ...opening }: Situation): Promise<Linked> {
  const session = await createRuntime({ ...(await manifest.load()), history: false }).open(opening);
  for (const channel of taint) await session.taint(channel);
  return { profile: (await session.status()).profile, tools: await session.tools() };
}

export async function tryLinking(manifest: CompiledManifest, situation: Situation): Promise<Linked> {
  const found = await linked(manifest, situation);
  if (found.profile === undefined) return found;
  const names = (manifest.document.linking ?? []).map((_, index) => `linking-entry-${index}`);
  const { profile = "" } = await linked(withProfileByEntry(manifest, names), situation);
  return { ...found, entry: names.indexOf(profile) };
}
