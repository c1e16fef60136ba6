// The thread in which programs run, one after another.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSSyncVariant } from "quickjs-emscripten-core";
import { outOfMemory, ProgramInterpreter } from "./interpreter.js";
import type { Turn, WorkerCommand } from "./messages.js";

const PAGES_IN_MIB = 16;
const [port, memoryMiB] = [parentPort as MessagePort, workerData as number];

// QuickJS takes its clock, its time zone and the seed of `Math.random` from this thread's `Date`.
let time = 0;
Date.now = () => time;
Date.prototype.getTimezoneOffset = () => 0;
const SEED = 1_000_000_007_919;

const variant = (await import("@jitl/quickjs-wasmfile-release-sync")).default as unknown as QuickJSSyncVariant;
const wasmFile = createRequire(import.meta.url).resolve("@jitl/quickjs-wasmfile-release-sync/wasm");
const wasmModule = new WebAssembly.Module(readFileSync(wasmFile));

class NoRoom extends Error {}

/** In a Wasm instance of its own, so that not even a fault of QuickJS lets one run touch the next. */
async function fresh(): Promise<ProgramInterpreter> {
  // QuickJS's own memory limit does not hold in this build. That of its Wasm memory does.
  const wasmMemory = new WebAssembly.Memory({ initial: 16 * PAGES_IN_MIB, maximum: memoryMiB * PAGES_IN_MIB });
  const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule, wasmMemory }));
  // The library would copy a text for which there is no room to address 0, over QuickJS's own data.
  const { module } = quickjs as unknown as { module: { _malloc(bytes: number): number } };
  const allocate = module._malloc;
  module._malloc = (bytes) => {
    const address = allocate(bytes);
    if (address === 0) throw new NoRoom();
    return address;
  };
  time = SEED;
  return new ProgramInterpreter(quickjs);
}

let interpreter = await fresh();

async function obey(command: WorkerCommand): Promise<Turn> {
  if ("answer" in command) return interpreter.answer(command.answer);
  if ("start" in command) {
    time = command.start.time;
    return interpreter.start(command.start);
  }
  interpreter = await fresh();
  return { calls: [] };
}

port.on("message", async (command: WorkerCommand) => {
  const turn = await obey(command).catch((error): Turn => {
    if (error instanceof NoRoom) return { calls: [], end: { error: outOfMemory(memoryMiB) } };
    throw error;
  });
  port.postMessage(turn);
});
port.postMessage({ calls: [] });
