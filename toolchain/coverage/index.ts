import { allApproved, type Episode } from "../inputs/index.js";
import type { CompiledManifest, PlayOptions } from "../manifest.js";
import { CoverageMeter } from "./meter.js";
import type { Coverage } from "./report.js";

/** Which actions, rules, sides of conditions and budgets the episodes exercise. */
export async function coverage<Given extends Episode>(
  manifest: CompiledManifest,
  episodes: Iterable<Given> | AsyncIterable<Given>,
  { backend, approve, onError }: PlayOptions<Given> = {},
): Promise<Coverage> {
  const meter = new CoverageMeter(await manifest.load(backend), manifest);
  for await (const episode of episodes)
    await meter.add(approve ? allApproved(episode) : episode).catch(onError && ((error) => onError(error, episode)));
  return meter.report();
}
