import { fork } from "node:child_process";
import { on } from "node:events";

/** One of `jobs` processes takes every `jobs`th manifest, starting at `job`. */
export interface JobShare {
  readonly job?: number;
  readonly jobs?: number;
}

export function* indexesOf(count: number, { job = 0, jobs = 1 }: JobShare): Generator<number> {
  for (let index = job; index < count; index += jobs) yield index;
}

/** Runs this very command in `jobs` processes, each with its `--job`, and gives their `count` results in order. */
export async function* gatherFromJobs<Result>(count: number, jobs: number): AsyncGenerator<Result> {
  const [, program, ...words] = process.argv as [string, string, ...string[]];
  const children = Array.from({ length: Math.min(jobs, count) }, (_, job) => {
    const child = fork(program, [...words, "--job", String(job)], { serialization: "advanced" });
    const messages = on(child, "message");
    // Results that came before the end are still read first.
    child.once("close", (code, signal) => {
      if (code !== 0 && !child.killed) child.emit("message", new Error(`Job ${job} ended with ${signal ?? code}.`));
    });
    return { child, messages };
  });
  try {
    for (let index = 0; index < count; index++) {
      const [message] = (await children[index % jobs]?.messages.next())?.value ?? [];
      if (message instanceof Error) throw message;
      yield message;
    }
  } finally {
    for (const { child } of children) child.kill();
  }
}

/** The other end of `gatherFromJobs`. */
export async function sendToParent(results: AsyncIterable<object>): Promise<void> {
  for await (const result of results) {
    await new Promise((resolve, reject) =>
      process.send?.(result, (error: Error | null) => (error ? reject(error) : resolve(null))),
    );
  }
}
