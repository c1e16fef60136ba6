import type { QuickJSContext, QuickJSHandle, QuickJSWASMModule } from "quickjs-emscripten-core";
import { MAX_REQUEST_BYTES } from "../../ir/limits.js";
import type { RunError, RunLimits } from "../../runtime/session/run.js";
import type { CallAnswer, StartMessage, Turn } from "./messages.js";
import { PRELUDE } from "./prelude.js";

/** Small enough that QuickJS reports an overflow before the worker's own stack runs out. */
const STACK_BYTES = 1024 * 1024;
const MAX_MESSAGE_LENGTH = 2000;

type Thrown = { readonly [Key in "reason" | "name" | "message" | "line"]?: unknown };

export function outOfMemory(maxMemoryMiB: number): RunError {
  return { reason: "MEMORY_LIMIT", message: `The program needs more than ${maxMemoryMiB} MiB of memory.` };
}

function toRunError({ reason, name, message, line }: Thrown, { maxMemoryMiB }: RunLimits): RunError {
  if (message === "out of memory" || message === "string too long") return outOfMemory(maxMemoryMiB);
  const text = typeof message === "string" ? message.slice(0, MAX_MESSAGE_LENGTH) : "The program threw.";
  if (typeof reason === "string") return { reason: reason.slice(0, 64), message: text };
  const before = typeof name === "string" ? `${name.slice(0, 64)}: ` : "";
  const after = typeof line === "string" ? ` (line ${Number(line)})` : "";
  return { reason: "PROGRAM_ERROR", message: before + text + after };
}

/** One program in a QuickJS of its own. */
export class ProgramInterpreter {
  readonly #context: QuickJSContext;
  readonly #prelude: QuickJSHandle;
  #limits!: RunLimits;
  #calls: Turn["calls"][number][] = [];
  #callCount = 0;
  #turnBytes = 0;
  #end: CallAnswer | undefined;

  constructor(quickjs: QuickJSWASMModule) {
    const context = quickjs.newContext();
    context.runtime.setMaxStackSize(STACK_BYTES);
    // Past a limit the program must not go on, whatever it catches.
    context.runtime.setInterruptHandler(() => this.#end?.error !== undefined);
    const taking = (take: (first: string, second: string) => void): QuickJSHandle =>
      context.newFunction("", (first, second) => take(context.getString(first), context.getString(second)));
    const send = taking((tool, args) => this.#send(JSON.parse(tool), args));
    const finish = taking((kind, json) => this.#finish(kind, json));
    const prelude = context.evalCode(PRELUDE, "prelude").unwrap();
    this.#context = context;
    this.#prelude = context.callFunction(prelude, context.undefined, send, finish).unwrap();
  }

  start({ code, input, tools, limits }: StartMessage): Turn {
    this.#limits = limits;
    const program = this.#context.evalCode(`(async function (tools, input) {${code}\n})`, "program");
    if (program.error) return { calls: [], end: { error: this.#thrown(program.error) } };
    return this.#turn("start", [program.value, this.#text(input), this.#text(JSON.stringify(tools))]);
  }

  answer({ json, error }: CallAnswer): Turn {
    return this.#turn("answer", [this.#text(json), this.#text(JSON.stringify(error))]);
  }

  #turn(method: string, args: QuickJSHandle[]): Turn {
    const context = this.#context;
    this.#calls = [];
    this.#turnBytes = 0;
    const called = context.callMethod(this.#prelude, method, args);
    for (const handle of args) handle.dispose();
    if (!called.error) called.dispose();
    const { error } = called.error ? called : context.runtime.executePendingJobs();
    if (error) this.#fail(this.#thrown(error));
    return { calls: this.#calls, end: this.#end };
  }

  #text(text: string | undefined): QuickJSHandle {
    return text === undefined ? this.#context.undefined : this.#context.newString(text);
  }

  #thrown(handle: QuickJSHandle): RunError {
    const thrown = handle.consume((error) => this.#context.dump(error)) || { message: "out of memory" };
    return toRunError({ ...thrown, line: /program:(\d+)/.exec(thrown.stack)?.[1] }, this.#limits);
  }

  #send(tool: string, args: string): void {
    const { maxCalls } = this.#limits;
    this.#turnBytes += tool.length + args.length;
    if (++this.#callCount > maxCalls) {
      this.#exceed("CALL_LIMIT", `The program makes more than ${maxCalls} calls.`);
    } else if (this.#turnBytes > MAX_REQUEST_BYTES) {
      this.#exceed("OUTPUT_LIMIT", `The program sends more than ${MAX_REQUEST_BYTES / 2 ** 20} MiB at once.`);
    } else if (!this.#end?.error) this.#calls.push({ tool, args });
  }

  #finish(kind: string, json: string): void {
    const { maxResultBytes } = this.#limits;
    if (kind === "error") this.#fail(toRunError(JSON.parse(json) ?? {}, this.#limits));
    else if (Buffer.byteLength(json) > maxResultBytes) {
      this.#fail({ reason: "OUTPUT_LIMIT", message: `The program's result is larger than ${maxResultBytes} bytes.` });
    } else this.#end ??= { json };
  }

  /** The calls made together with the one too many do not run either. */
  #exceed(reason: string, message: string): void {
    this.#calls.length = 0;
    this.#fail({ reason, message });
  }

  #fail(error: RunError): void {
    if (!this.#end?.error) this.#end = { error };
  }
}
