import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { compile, loadEngine, memoryStore } from "../../index.js";
import { ProgramDesk } from "../../programs/registry/desk.js";
import { listPrograms } from "../../programs/registry/listing.js";
import { Registry } from "../../programs/registry/registry.js";
import { publicKey } from "../../programs/registry/signature.js";
import { diff, openManifest, prove } from "../../toolchain.js";
import { scratchFolder } from "../support/cli.js";
import { SHOP, shop } from "./support.js";

const EXEMPTING = SHOP.replace("args.amount > 100,", `'args.amount > 100 && program != "payout"',`);
const CODE = `return tools[input.tool ?? "refund"]({ id: "A", amount: input.amount ?? 200 });`;

beforeEach(() => void vi.stubEnv("XDG_STATE_HOME", scratchFolder()));

async function office(programs = `{keys: ["${publicKey()}"]}`) {
  const time = { now: Date.UTC(2030, 0, 1) };
  const facilities = { store: memoryStore(), clock: () => time.now };
  const { runtime, run, ran } = await shop({ manifest: `${EXEMPTING}programs: ${programs}`, ...facilities });
  const registry = new Registry(scratchFolder());
  const desk = new ProgramDesk(registry, facilities, runtime.policy);
  const ann = { credential: await runtime.approvals.enroll("Ann", ["finance"]) };
  registry.propose({ name: "payout", code: CODE, tools: ["refund"] });
  const accept = async (terms = {}) => desk.accept((await desk.review("payout", ann)).name, { ...ann, ...terms });
  const byName = (input = {}) => run({ name: "payout", registry: registry.folder }, { input });
  const file = (name) => join(registry.folder, "payout", name);
  const edit = (name, change) => writeFileSync(file(name), change(readFileSync(file(name), "utf8")));
  return { time, runtime, run, ran, registry, desk, ann, accept, byName, file, edit };
}

test("only an accepted program is exempt, and only from the rule that names it", async () => {
  const { accept, byName, run, runtime } = await office();
  expect((await byName()).error.reason).toBe("PROGRAM_NOT_ACCEPTED");
  await accept();
  expect((await byName()).result).toBe("refunded 200");
  expect((await byName({ amount: 5000 })).calls[0].rule).toBe("huge");
  expect((await run(CODE)).status).toBe("waiting");
  const call = { tool: "refund", args: { id: "A", amount: 200 } };
  const session = await runtime.open();
  expect((await session.check({ ...call, program: "payout" })).verdict).toBe("deny");
  expect((await session.check(call, { program: "payout" })).verdict).toBe("deny");
});

test("an accepted program calls only its own tools", async () => {
  const { accept, byName, ran } = await office();
  await accept();
  expect((await byName({ tool: "read_mail" })).error.reason).toBe("CAPABILITY_MISSING");
  expect(ran).toEqual([]);
});

test.each([
  ["its code is edited", ({ file }) => appendFileSync(file("program.js"), "// more"), /changed/],
  ["its tools are edited", ({ edit }) => edit("program.json", (t) => t.replace('"refund"', '"send"')), /changed/],
  ["a reviewer is edited", ({ edit }) => edit("program.json", (t) => t.replace('"finance"', '"ceo"')), /changed/],
  ["its expiry is edited", ({ edit }) => edit("program.json", (t) => t.replace("2031", "2041")), /changed/],
  ["its record is damaged", ({ edit }) => edit("program.json", (t) => t.slice(9)), /cannot be read/],
  ["it has expired", ({ time }) => (time.now = Date.UTC(2031, 0, 1)), /expired/],
  ["it is revoked", ({ desk, ann }) => desk.close("payout", ann), /revoked/],
  ["another key signs it", ({ accept }) => vi.stubEnv("XDG_STATE_HOME", scratchFolder()) && accept(), /key/],
])("a program does not run once %s", async (_, spoil, why) => {
  const place = await office();
  await place.accept({ expires: new Date(Date.UTC(2031, 0, 1)) });
  await spoil(place);
  expect((await place.byName()).error.message).toMatch(why);
  expect(place.ran).toEqual([]);
});

test("neither a copy under another name nor a restored file runs", async () => {
  const { accept, registry, desk, ann, byName, file, runtime } = await office();
  await accept();
  cpSync(file(""), join(registry.folder, "copy"), { recursive: true });
  await desk.close("payout", ann);
  cpSync(join(registry.folder, "copy"), file(""), { recursive: true });
  expect((await byName()).error.message).toMatch(/revoked/);
  expect((await listPrograms(registry, { policy: runtime.policy }))[0]).toMatchObject({
    name: "copy",
    status: "edited",
  });
});

test("line ends that git has changed are no edit", async () => {
  const { accept, byName, edit } = await office();
  await accept();
  for (const name of ["program.js", "program.json"]) edit(name, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`);
  expect((await byName()).status).toBe("done");
});

test("accepting needs real reviews of the present code, by the roles that the manifest names", async () => {
  const { desk, ann, edit, runtime, byName } = await office(
    `{keys: ["${publicKey()}"], reviewers: [finance, security]}`,
  );
  const bob = { credential: await runtime.approvals.enroll("Bob", ["security"]) };
  const refused = () => expect(desk.accept("payout", ann)).rejects.toThrow(/needs a review/);
  await expect(desk.review("payout", { credential: "ahc_x" })).rejects.toThrow(/enrolled/);
  await expect(desk.review("payout", { ...ann, digest: "0".repeat(12) })).rejects.toThrow(/digest/);
  const [review] = (await desk.review("payout", ann)).reviews;
  edit("program.json", (text) => JSON.stringify({ ...JSON.parse(text), reviews: [review, { ...review, by: "Bob" }] }));
  await refused();
  await desk.review("payout", bob);
  edit("program.js", (text) => `${text}// more`);
  await refused();
  edit("program.js", () => CODE);
  await desk.accept("payout", ann);
  expect((await byName()).status).toBe("done");
});

test.each(["typescript", "cedar", "datalog", "reference"])("%s reads `program`", async (backend) => {
  const { decide } = await loadEngine(compile(EXEMPTING), backend);
  const verdict = (program) =>
    decide({ tool: "refund", args: { id: "A", amount: 200 }, sessionFacts: { program } }).verdict;
  expect([undefined, "other", "payout", 7].map(verdict)).toEqual(["ask", "ask", "allow", "deny"]);
});

test("the solver knows of the exemption, and of a new key", async () => {
  const open = (text) => openManifest("ahc.yaml", text);
  const { widened } = await diff(open(SHOP), open(EXEMPTING));
  expect(JSON.stringify(widened)).toContain('"program":"payout"');
  const trusting = await diff(open(EXEMPTING), open(`${EXEMPTING}programs: {keys: ["${publicKey()}"]}`));
  expect(trusting.undecided).toMatchObject([{ direction: "widened" }]);
  const claim = "invariants: [{id: small, actions: [refund], never: args.amount > 100}]";
  expect((await prove(compile(EXEMPTING + claim))).holds).toBe(false);
});
