// Writes what this build stores to test/stored/fixtures/VERSION. Run it once for each release, after `npm run build`:
// node scripts/stored-fixtures.mjs [VERSION]
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { auditLog, createRuntime, fileStore, loadBuilt } from "../dist/runtime.js";

const version = process.argv[2] ?? JSON.parse(readFileSync("package.json", "utf8")).version;
const path = (name) => join("test/stored/fixtures", version, name);
if (existsSync(path(""))) throw new Error(`${path("")} exists, and what a release stored is never changed.`);

const build = (...words) => execFileSync(process.execPath, ["dist/ahc.cjs", "build", ...words]);
mkdirSync(path(""));
writeFileSync(path("ahc.yaml"), `${readFileSync("manifests/support.yaml", "utf8")}\nobservability: {record: all}\n`);
build(path("ahc.yaml"), "-o", path("built"));
for (const name of ["typescript", "rego", "cedar", "datalog"])
  build("test/stored/fixtures/0.1.0/backends/ahc.yaml", "--backend", name, "-o", path(`backends/${name}`));

const key = "the key of the stored fixtures";
const audit = auditLog(path("audit.jsonl"), { key });
const facilities = { store: fileStore(path("store")), audit, clock: () => Date.UTC(2027, 0, 1) };
const runtime = createRuntime({ ...(await loadBuilt(path("built"))), ...facilities });
const session = await runtime.open({ id: "stored", context: { customer: "kim@home.test" } });

async function run(tool, args, output) {
  const { id, verdict, message } = await session.check({ tool, args });
  if (verdict !== "allow") throw new Error(`${tool}: ${message}`);
  await session.record(id, { output });
}

await run("read_ticket", { ticket_id: "T1" }, "Please refund the orders A1 and B2.");
await run("get_order", { order_id: "A1" }, { id: "A1", email: "kim@home.test" });
await audit.rotate();
await run("refund", { order_id: "A1", amount: 60 }, "done");
writeFileSync(path("checkpoint.json"), await session.checkpoint({ key }));
await runtime.close();
for (const name of ["audit.jsonl.lock", "store/state.db-wal", "store/state.db-shm"]) {
  rmSync(path(name), { recursive: true, force: true });
}
