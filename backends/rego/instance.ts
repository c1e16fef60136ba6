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
  const results = new Map<number, string>();
  return (request, facts, readings) => {
    const end = writer.write(request, facts, readings);
    const result = evaluate(0, entrypoint, dataAddr, start, end - start, (end + 15) & ~7, 0);
    return textAt(writer.view(), result, results);
  };
}

/** The ASCII text that ends at a NUL. One that was seen before is found by its hash, which is quicker than decoding it. */
function textAt(bytes: Buffer, start: number, seen: Map<number, string>): string {
  let hash = 0;
  let end = start;
  for (let byte = bytes[end]; byte; byte = bytes[++end]) hash = (hash * 31 + byte) & 0x1ffffff;
  const known = seen.get(hash) ?? "";
  let same = 0;
  while (same < known.length && known.charCodeAt(same) === bytes[start + same]) same++;
  if (same === known.length && start + same === end) return known;
  const text = bytes.toString("utf8", start, end);
  seen.set(hash, text);
  return text;
}
