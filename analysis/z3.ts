import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { loadOptional } from "../runtime/optional.js";

/** z3 does not always heed its own timeout, so it runs on a thread that can be ended. */
const THREAD = `
const { parentPort, workerData } = process.getBuiltinModule?.("node:worker_threads") ?? require("node:worker_threads");
const load = (process.getBuiltinModule?.("node:module") ?? require("node:module")).createRequire(workerData);
load(workerData).init().then(({ Z3, em }) => {
  const context = Z3.mk_context(Z3.mk_config());
  parentPort.on("message", (script) => {
    const bytes = Buffer.from(script + "\\0");
    const address = em._malloc(bytes.length);
    em.HEAPU8.set(bytes, address);
    const answer = em.ccall("Z3_eval_smtlib2_string", "string", ["number", "number"], [context, address]);
    em._free(address);
    parentPort.postMessage(answer);
  });
  parentPort.postMessage("ready");
});`;
const START_MILLISECONDS = 300_000;
const SPARE_MILLISECONDS = 2000;

/** Starting z3 takes longer than most analyses, so a thread waits a moment for the next. It keeps no process alive. */
const spares = new Map<Worker, NodeJS.Timeout>();

function takeSpare(): Worker | undefined {
  for (const [thread, timer] of spares) {
    clearTimeout(timer);
    spares.delete(thread);
    thread.ref();
    return thread;
  }
  return undefined;
}

function locate(): Promise<string> {
  return loadOptional("The SMT solver", "z3-solver@5", () => createRequire(import.meta.url).resolve("z3-solver"));
}

/** One z3 context, started when first used. Await each call before the next. */
export class Z3 {
  /** Whose declarations the context holds. */
  owner: object | undefined;
  #thread: Worker | undefined;

  async start(): Promise<void> {
    this.#thread ??= takeSpare();
    if (this.#thread) return;
    this.#thread = new Worker(THREAD, { eval: true, workerData: await locate(), execArgv: [] });
    if ((await this.#answer(this.#thread, START_MILLISECONDS)) === undefined)
      throw new Error("The SMT solver, z3-solver, did not start.");
  }

  /** The output of an SMT-LIB script. Undefined when time ran out or z3 failed, which loses the context. */
  async run(script: string, milliseconds: number): Promise<string | undefined> {
    await this.start();
    const thread = this.#thread as Worker;
    thread.postMessage(script);
    return this.#answer(thread, milliseconds);
  }

  release(): void {
    const thread = this.#detach();
    if (!thread) return;
    const end = (): void => {
      spares.delete(thread);
      void thread.terminate();
    };
    thread.unref();
    spares.set(thread, setTimeout(end, SPARE_MILLISECONDS).unref());
  }

  #detach(): Worker | undefined {
    const thread = this.#thread;
    this.#thread = undefined;
    this.owner = undefined;
    return thread;
  }

  async #answer(thread: Worker, milliseconds: number): Promise<string | undefined> {
    let timer: NodeJS.Timeout | undefined;
    const answer = await new Promise<string | undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), Math.max(milliseconds, 1));
      thread.removeAllListeners("error").on("error", () => resolve(undefined));
      thread.once("message", resolve);
    });
    clearTimeout(timer);
    if (answer === undefined) await this.#detach()?.terminate();
    return answer;
  }
}
