// Times a call from a program beside a direct one: npm run bench -- programs
import { join } from "node:path";
import { loadEngine } from "../backends/index.js";
import { compile } from "../compiler/index.js";
import { createRuntime } from "../programs/runtime.js";
import { fileStore, memoryStore, type Store } from "../runtime/index.js";
import { scratchFolder } from "./scratch.js";
import { median, milliseconds } from "./timing.js";

const CALLS = 200;
const ROUNDS = 11;
const LOOP = `for (let n = 0; n < ${CALLS}; n++) await tools.get_order({ id: "order-" + n });`;
const policy = compile(`
version: "2.0"
manifest: {name: bench}
actions:
  get_order: {action_class: read_only, params: {id: str!}, output: neutral}
`);
const engine = await loadEngine(policy);
const tools = { get_order: async ({ id }: { id: string }) => ({ id, status: "pending", total: 42.5 }) };

async function measure(title: string, store: Store, hasId: boolean): Promise<void> {
  const runtime = createRuntime({ policy, engine, store });
  const times = { direct: [] as number[], program: [] as number[], start: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    const [first, second] = [await runtime.open(), await runtime.open()];
    const run = async (code: string, id: string): Promise<void> => {
      const { error } = await second.run(code, { tools, id: hasId ? id : undefined });
      if (error) throw new Error(error.message);
    };
    const getOrder = first.guard("get_order", tools.get_order);
    const direct = async (): Promise<void> => {
      for (let n = 0; n < CALLS; n++) await getOrder({ id: `order-${n}` });
    };
    times.direct.push(await milliseconds(direct));
    times.program.push(await milliseconds(() => run(LOOP, "loop")));
    // Straight after another run, so it includes making the new instance.
    times.start.push(await milliseconds(() => run("return 1", "empty")));
  }
  await runtime.close();
  const [direct, program] = [median(times.direct) / CALLS, median(times.program) / CALLS];
  console.log(
    `${title}: a direct call ${direct.toFixed(3)} ms, in a program ${(program - direct).toFixed(3)} ms more; ` +
      `an empty run ${median(times.start).toFixed(2)} ms`,
  );
}

const cold = await createRuntime({ policy, engine }).open();
console.log(`The first run of a process: ${(await milliseconds(() => cold.run("", { tools }))).toFixed(0)} ms`);
// QuickJS is compiled in the background while it runs.
for (let round = 0; round < 50; round++) await cold.run(LOOP, { tools });
const folder = scratchFolder();
await measure("In memory", memoryStore(), false);
await measure("On disk", fileStore(join(folder, "plain")), false);
await measure("On disk, with an id", fileStore(join(folder, "named")), true);
