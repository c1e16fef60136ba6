import * as opaWasm from "@open-policy-agent/opa-wasm";
import type { Dict } from "../../ir/data.js";
import { InputWriter } from "./input.js";
import type { ProgramData } from "./program.js";
import type { Readings } from "./reading.js";

// The package's types declare this as a named export, but its ES module has it only on the default one.
const { loadPolicySync } = (opaWasm as unknown as { default: typeof opaWasm }).default;

/** The one-call evaluation of OPA's Wasm ABI 1.2. It gives the address of the result, as JSON. */
type Evaluate = (
  reserved: 0,
  entrypoint: number,
  data: number,
  input: number,
  inputLength: number,
  heap: number,
  format: 0,
) => number;

/** Gives `data.ahc.outcome`, as the JSON of a result set. After a throw it must not be called again. */
export type OpaInstance = (request: unknown, facts: Dict | undefined, readings: Readings) => string;

/**
 * opa-wasm loads the program and its data. Its `evaluate` would serialise the whole request twice over and parse the
 * result, so the function that it wraps is called directly.
 */
export function instantiate(module: WebAssembly.Module, pages: number, { tables }: ProgramData): OpaInstance {
  const loaded = loadPolicySync(module, { initial: pages });
  loaded.setData({ ahc: { tables } });
  const { dataAddr, dataHeapPtr: start } = loaded;
  const evaluate = (loaded.wasmInstance as WebAssembly.Instance).exports.opa_eval as Evaluate;
  const entrypoint = (loaded.entrypoints as Record<string, number>)["ahc/outcome"];
  if (entrypoint === undefined) throw new Error("policy.wasm was not built by ahc: it has no entrypoint ahc/outcome.");
  const writer = new InputWriter(loaded.mem, start);
  return (request, facts, readings) => {
    const end = writer.write(request, facts, readings);
    const result = evaluate(0, entrypoint, dataAddr, start, end - start, (end + 15) & ~7, 0);
    const bytes = writer.view();
    return bytes.toString("utf8", result, bytes.indexOf(0, result));
  };
}
