import type { Dict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import { toolFinder } from "../../ir/resolve.js";
import type { Example, Registry } from "../../programs/registry/registry.js";
import { OBSTACLES, statusOf } from "../../programs/registry/status.js";
import type { CompiledManifest } from "../manifest.js";
import { createSimulator, type PlayedStep } from "../simulate.js";
import { isStricter, playRun, runOf } from "./runs.js";
import { trace } from "./trace.js";

export interface Replayable {
  readonly code: string;
  /** What `program` is in conditions, as if it were accepted. */
  readonly name?: string;
  /** With none, it is replayed once with an empty input, and its tools give nothing. */
  readonly examples?: readonly Example[];
}

interface ReplayedStep {
  readonly step: number;
  readonly tool: string;
  readonly args: Dict;
  /** Under each manifest. Null once an earlier step has stopped the program there. */
  readonly decisions: readonly (Decision | null)[];
}

export interface Replay {
  /** The id of the example. */
  readonly example: unknown;
  readonly steps: readonly ReplayedStep[];
  /** The first step whose verdict is not the same under all. */
  readonly differs?: ReplayedStep;
  /** The first at which the last manifest is stricter than the first. */
  readonly narrowed?: ReplayedStep;
  /** Why the program did not come to its end, whatever the manifest. */
  readonly error?: string;
}

/** Plays the program's calls on each of its examples under each manifest. An ask is taken to be approved. */
export async function replayProgram(
  { code, name, examples = [] }: Replayable,
  manifests: readonly CompiledManifest[],
): Promise<Replay[]> {
  const replays: Replay[] = [];
  for (const example of examples.length > 0 ? examples : [{ input: {}, episode: { id: null, steps: [] } }]) {
    const { error, ...run } = await trace(code, example.input, runOf(example));
    const plays: PlayedStep[][] = [];
    for (const manifest of manifests) {
      const played = await playRun(createSimulator(await manifest.load()), run, name);
      plays.push(played.slice(0, played.findIndex(({ ran }) => !ran) + 1 || undefined));
    }
    const steps = run.calls
      .map(({ tool, args }, index) => ({
        step: index + 1,
        tool,
        args,
        decisions: plays.map((played) => played[index]?.decision ?? null),
      }))
      .filter(({ decisions }) => decisions.some(Boolean));
    const differs = steps.find(({ decisions }) => new Set(decisions.map((decision) => decision?.verdict)).size > 1);
    const narrowed = steps.find((_, index) => {
      const [first, last] = [plays[0]?.[index], plays.at(-1)?.[index]];
      return first && last && isStricter(last, first);
    });
    replays.push({ example: example.episode.id, steps, differs, narrowed, error });
  }
  return replays;
}

interface BrokenProgram {
  readonly name: string;
  readonly why: string;
  readonly example?: unknown;
  readonly step?: ReplayedStep;
}

export interface ProgramChanges {
  readonly broken: readonly BrokenProgram[];
  /** With no example to come to their end on, these were held only to the manifest's keys and tools. */
  readonly unreplayed: readonly string[];
}

/** The programs that an edit stops, or makes ask, where they went through before. Closed ones are left out. */
export async function brokenPrograms(
  registry: Registry,
  before: CompiledManifest,
  after: CompiledManifest,
): Promise<ProgramChanges> {
  const [hadTool, hasTool] = [toolFinder(before.policy), toolFinder(after.policy)];
  const broken: BrokenProgram[] = [];
  const unreplayed: string[] = [];
  for (const name of registry.names()) {
    const entry = registry.read(name);
    if (entry.closed) continue;
    const [was, is] = [await statusOf(entry, before), await statusOf(entry, after)];
    const lost = entry.tools.find((tool) => hadTool(tool) && !hasTool(tool));
    const examples = registry.examples(name);
    const replays = await replayProgram({ ...entry, examples }, [before, after]);
    const { example, narrowed } = replays.find((replay) => replay.narrowed) ?? {};
    const decision = narrowed?.decisions[1];
    if (was === "accepted" && is !== "accepted") broken.push({ name, why: OBSTACLES[is] });
    else if (narrowed && decision) {
      const why = `Step ${narrowed.step}, ${narrowed.tool}, is now ${decision.verdict} (${decision.rule ?? decision.reason}).`;
      broken.push({ name, why, example, step: narrowed });
    } else if (lost) broken.push({ name, why: `Its tool ${lost} is gone.` });
    else if (examples.length === 0 && Object.keys(entry.inputs).length > 0) unreplayed.push(name);
    else if (replays.every(({ error }) => error)) unreplayed.push(name);
  }
  return { broken, unreplayed };
}
