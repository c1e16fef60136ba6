import * as opaWasm from "@open-policy-agent/opa-wasm";
import type { Dict } from "../../ir/data.js";
import { InputWriter, PAGE_BYTES } from "./input.js";
import type { ProgramData } from "./program.js";
import type { Readings } from "./reading.js";

// The package's types declare this as a named export, but its ES module has it only on the default one.
const { loadPolicySync } = (opaWasm as unknown as { default: typeof opaWasm }).default;

/** The part of OPA's Wasm ABI that evaluates. All numbers but `length` and `entrypoint` are addresses. */
interface OpaExports {
  opa_heap_ptr_get(): number;
  opa_heap_ptr_set(heap: number): void;
  opa_value_parse(text: number, length: number): number;
  opa_eval_ctx_new(): number;
  opa_eval_ctx_set_data(context: number, data: number): void;
  opa_eval_ctx_set_entrypoint(context: number, entrypoint: number): void;
  opa_eval_ctx_set_input(context: number, input: number): void;
  eval(context: number): void;
  opa_eval_ctx_get_result(context: number): number;
  opa_json_dump(value: number): number;
}

/** OPA keeps compiled regexes on its heap, so a program that has any empties that only when it has grown by this much. */
const KEPT_HEAP_BYTES = 4 * 1024 * 1024;

/** Gives `data.ahc.outcome`, as the JSON of a result set. After a throw it must not be called again. */
export type OpaInstance = (request: unknown, facts: Dict | undefined, readings: Readings) => string;

/**
 * opa-wasm loads the program and its data. Its `evaluate` would serialise the whole request twice over, compile each
 * regex anew and parse the result, so the functions that it wraps are called directly.
 */
export function instantiate(
  module: WebAssembly.Module,
  pages: number,
  { tables }: ProgramData,
  hasRegex: boolean,
): OpaInstance {
  const loaded = loadPolicySync(module, { initial: pages });
  loaded.setData({ ahc: { tables } });
  const { dataAddr, dataHeapPtr: start } = loaded;
  const opa = (loaded.wasmInstance as WebAssembly.Instance).exports as unknown as OpaExports;
  const entrypoint = (loaded.entrypoints as Record<string, number>)["ahc/outcome"];
  if (entrypoint === undefined) throw new Error("policy.wasm was not built by ahc: it has no entrypoint ahc/outcome.");
  const writer = new InputWriter(loaded.mem, start);
  // The input has a page between the data and the heap. A longer one overwrites the heap, which starts anew after it.
  loaded.mem.grow(1);
  const heap = start + PAGE_BYTES;
  let context = 0;
  return (request, facts, readings) => {
    const end = writer.write(request, facts, readings);
    if (!hasRegex || context === 0 || end > heap || opa.opa_heap_ptr_get() > heap + KEPT_HEAP_BYTES) {
      opa.opa_heap_ptr_set((Math.max(end, heap) + 15) & ~7);
      context = opa.opa_eval_ctx_new();
      opa.opa_eval_ctx_set_data(context, dataAddr);
      opa.opa_eval_ctx_set_entrypoint(context, entrypoint);
    }
    opa.opa_eval_ctx_set_input(context, opa.opa_value_parse(start, end - start));
    opa.eval(context);
    const result = opa.opa_json_dump(opa.opa_eval_ctx_get_result(context));
    const bytes = writer.view();
    return bytes.toString("latin1", result, bytes.indexOf(0, result));
  };
}
