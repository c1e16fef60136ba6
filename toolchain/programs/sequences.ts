import { getOrInsert } from "../../ir/maps.js";
import type { RecordedCall, RecordedRun } from "./runs.js";

/** How many calls a loop may have. */
const LOOP_LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8];

/** Places in a sequence, from the first up to the second. */
export type LoopRange = readonly [from: number, to: number];

/** A run as a sequence of tools, in which a stretch that it repeats stands once. */
export interface Folded {
  readonly run: RecordedRun;
  readonly sequence: readonly string[];
  /** For each place, the call of each time round. */
  readonly cells: readonly (readonly RecordedCall[])[];
  readonly loops: readonly LoopRange[];
}

export function fold(run: RecordedRun): Folded {
  const { calls } = run;
  const cells: RecordedCall[][] = [];
  const loops: LoopRange[] = [];
  const repeats = (start: number, other: number, length: number): boolean =>
    calls.slice(start, start + length).every(({ tool }, offset) => tool === calls[other + offset]?.tool);
  for (let start = 0; start < calls.length; ) {
    const period = LOOP_LENGTHS.find((length) => repeats(start, start + length, length));
    const length = period ?? 1;
    const rounds = [start];
    while (period && repeats(start, start + rounds.length * length, length))
      rounds.push(start + rounds.length * length);
    if (period) loops.push([cells.length, cells.length + length]);
    for (let offset = 0; offset < length; offset++)
      cells.push(rounds.map((first) => calls[first + offset] as RecordedCall));
    start += rounds.length * length;
  }
  return { run, sequence: cells.map(([call]) => (call as RecordedCall).tool), cells, loops };
}

/** Runs of one sequence. A run may go round one of its loops only once. */
export interface Group {
  readonly runs: readonly Folded[];
  readonly loops: readonly LoopRange[];
}

const overlap = ([from, to]: LoopRange, [start, end]: LoopRange): boolean => from < end && start < to;

export function groupRuns(runs: readonly RecordedRun[]): Group[] {
  const groups = new Map<string, { runs: Folded[]; loops: LoopRange[] }[]>();
  for (const folded of runs.filter(({ calls }) => calls.length > 0).map(fold)) {
    const alike = getOrInsert(groups, JSON.stringify(folded.sequence), () => []);
    const fits = ({ loops }: Group): boolean =>
      folded.loops.every((own) => loops.every((loop) => !overlap(own, loop) || own.join() === loop.join()));
    if (!alike.some(fits)) alike.push({ runs: [], loops: [] });
    const group = alike.find(fits) as (typeof alike)[number];
    group.runs.push(folded);
    group.loops.push(...folded.loops.filter((own) => !group.loops.some((loop) => overlap(own, loop))));
  }
  return [...groups.values()].flat();
}
