export interface Contender {
  readonly decide: (request: unknown) => unknown;
  readonly requests: readonly unknown[];
}

/** Rounds are many and short, so that a pause of the machine spoils few of them. */
const ROUND_MILLISECONDS = 10;

export async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The milliseconds of each of `count` calls, one after another. */
export async function timeEach(count: number, work: (index: number) => unknown): Promise<number[]> {
  const times: number[] = [];
  for (let index = 0; index < count; index++) times.push(await milliseconds(() => work(index)));
  return times;
}

export function quantile(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] as number;
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);
export const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value) / values.length;

/**
 * What `measure` gives for each lane, over rounds in which the lanes take turns, so that a busy moment slows them
 * alike. The rounds that warm up are numbered below 0, and left out.
 */
export async function takeTurns<Lane, Figure>(
  lanes: readonly Lane[],
  { rounds, warmUp = 0 }: { readonly rounds: number; readonly warmUp?: number },
  measure: (lane: Lane, round: number) => Figure | Promise<Figure>,
): Promise<Figure[][]> {
  const figures = lanes.map((): Figure[] => []);
  for (let round = -warmUp; round < rounds; round++) {
    for (const [index, lane] of lanes.entries()) {
      const figure = await measure(lane, round);
      if (round >= 0) figures[index]?.push(figure);
    }
  }
  return figures;
}

/** Makes calls on the contender's requests in turn, going on from where it last stopped. */
class Runner {
  /** Kept, so that no call can be optimised away. */
  last: unknown;
  readonly #contender: Contender;
  #next = 0;

  constructor(contender: Contender) {
    this.#contender = contender;
  }

  /** The nanoseconds that a call took, on average. */
  run(calls: number): number {
    const { decide, requests } = this.#contender;
    let next = this.#next;
    let last: unknown;
    const start = performance.now();
    for (let call = 0; call < calls; call++) {
      last = decide(requests[next]);
      if (++next === requests.length) next = 0;
    }
    const elapsed = performance.now() - start;
    this.last = last;
    this.#next = next;
    return (elapsed * 1e6) / calls;
  }

  /** Runs for the given time, and gives the number of calls that fill a round by then. */
  warmUp(milliseconds: number): number {
    let calls = 1;
    const end = performance.now() + milliseconds;
    do calls = Math.min(calls * 4, Math.ceil((ROUND_MILLISECONDS * 1e6) / this.run(calls)));
    while (performance.now() < end);
    return calls;
  }
}

/** Each contender's median time a call, in nanoseconds, over rounds in which they all take turns. */
export function race(contenders: readonly Contender[], rounds: number): number[] {
  const lanes = contenders.map((contender) => {
    const runner = new Runner(contender);
    return { runner, calls: runner.warmUp(2 * rounds * ROUND_MILLISECONDS), times: [] as number[] };
  });
  for (let round = 0; round < rounds; round++) {
    for (const { runner, calls, times } of lanes) {
      // Untimed, so that no contender is charged for refilling the caches that the others have just emptied.
      runner.run(calls);
      times.push(runner.run(calls));
    }
  }
  return lanes.map(({ times }) => median(times));
}

const MOST_CALLS_A_ROUND = 2000;

/** The nanoseconds of single calls for each contender, less what reading the clock costs. */
export function latencies(contenders: readonly Contender[], rounds: number): number[][] {
  const idle: Contender = { decide: () => undefined, requests: [null] };
  const lanes = [idle, ...contenders].map((contender) => {
    const runner = new Runner(contender);
    const calls = Math.min(MOST_CALLS_A_ROUND, runner.warmUp(2 * rounds * ROUND_MILLISECONDS));
    return { runner, calls, times: [] as number[] };
  });
  for (let round = 0; round < rounds; round++) {
    for (const { runner, calls, times } of lanes) for (let call = 0; call < calls; call++) times.push(runner.run(1));
  }
  const [overhead = [], ...measured] = lanes.map(({ times }) => times);
  const clock = median(overhead);
  return measured.map((times) => times.map((time) => Math.max(0, time - clock)));
}
