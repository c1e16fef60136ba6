// The thread in which programs run, one after another.

import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSSyncVariant } from "quickjs-emscripten-core";
import { Interpreter } from "./interpreter.js";
import type { Command } from "./messages.js";

const PAGES_IN_MIB = 16;
const port = parentPort as MessagePort;

// QuickJS takes its clock, its time zone and the seed of `Math.random` from this thread's `Date`.
let time = 0;
Date.now = () => time;
Date.prototype.getTimezoneOffset = () => 0;
const SEED = 1_000_000_007_919;

// QuickJS's own memory limit does not hold in this build. That of its Wasm memory does.
const wasmMemory = new WebAssembly.Memory({ initial: 16 * PAGES_IN_MIB, maximum: workerData * PAGES_IN_MIB });
const variant = (await import("@jitl/quickjs-wasmfile-release-sync")).default as unknown as QuickJSSyncVariant;
const quiet = { printErr: () => {} } as object;
const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory, emscriptenModule: quiet }));

function fresh(): Interpreter {
  time = SEED;
  return new Interpreter(quickjs);
}

let interpreter = fresh();

port.on("message", (command: Command) => {
  if ("answer" in command) port.postMessage(interpreter.answer(command.answer));
  else if ("start" in command) {
    time = command.start.time;
    port.postMessage(interpreter.start(command.start));
  } else {
    interpreter.dispose();
    interpreter = fresh();
    port.postMessage({ calls: [] });
  }
});
port.postMessage({ calls: [] });
