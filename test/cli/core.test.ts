import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BACKEND_NAMES } from "../../backends/names.js";
import { loadBuilt } from "../../runtime.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { parseLines } from "../support/shared.js";

const MANIFEST = `version: 2.0
actions:
  read: {action_class: read_only}
  pay: {action_class: external_boundary, params: {to: email, amount: {type: float, required: true}}}
rules:
  - {id: large, actions: [pay], when: args.amount > 100, verdict: ask}
  - {id: past, actions: [read], when: now < 1000, verdict: deny}
`;

test("decide answers line for line, whatever the lines hold", () => {
  const cwd = scratchFolder({ "m.yaml": MANIFEST });
  const deep = `{"tool":"read","meta":${"[".repeat(200_000)}${"]".repeat(200_000)}}`;
  const large = JSON.stringify({ tool: "read", meta: "x".repeat(17 * 2 ** 20) });
  const input = [
    '\ufeff{"tool":"read"}\r',
    "",
    "  ",
    "{",
    "null",
    deep,
    large,
    '{"tool":"pay","args":{"amount":101}}',
  ].join("\n");
  const { status, stdout } = ahc(["decide", "m.yaml"], { cwd, input });
  expect(status).toBe(0);
  expect(parseLines(stdout).map(({ reason }) => reason)).toEqual([
    "ALL_CHECKS_PASSED",
    ...Array(4).fill("INVALID_REQUEST"),
    "RULE_MATCHED",
  ]);
});

test("exit codes tell a finding from wrong usage", () => {
  const cwd = scratchFolder({
    "m.yaml": MANIFEST,
    "bad.yaml": MANIFEST.replace("args.amount", "args.amout"),
    "idle.yaml": `${MANIFEST}let: {a: 1}\n`,
  });
  const statusOf = (...args) => ahc(args, { cwd }).status;
  expect([statusOf("validate", "m.yaml", "--strict"), statusOf("validate", "idle.yaml")]).toEqual([0, 0]);
  expect([
    statusOf("validate", "bad.yaml", "--strict"),
    statusOf("build", "bad.yaml"),
    statusOf("decide", "bad.yaml"),
  ]).toEqual([1, 1, 1]);
  expect([
    statusOf("validate", "idle.yaml", "--strict"),
    statusOf("validate", "none.yaml"),
    statusOf("decide", "m.yaml", "--backend", "x"),
  ]).toEqual([2, 2, 2]);
  expect(ahc(["validate", "bad.yaml"], { cwd }).stderr).toContain("bad.yaml:6:44");
  expect(ahc(["validate", "m.yaml"], { cwd }).stdout).toMatch(/pay will be denied.*containment: arguments/);
});

test.each(BACKEND_NAMES)(
  "a %s build has the same bytes wherever it ran, and loads with no compiler",
  async (backend) => {
    const cwd = scratchFolder({ "m.yaml": MANIFEST });
    expect(ahc(["build", "m.yaml", "--backend", backend], { cwd }).stdout).toContain("Derived facts");
    ahc(["build", join(cwd, "m.yaml"), "--backend", backend, "-o", join(cwd, "again")]);
    const contents = (folder) =>
      readdirSync(join(cwd, folder)).map((name) => [name, readFileSync(join(cwd, folder, name), "latin1")]);
    expect(contents("again")).toEqual(contents("m_compiled"));
    const { engine } = await loadBuilt(join(cwd, "again"));
    expect(engine.decide({ tool: "pay", args: { amount: 101, to: "a@b.test" } }).rule).toBe("large");
  },
);

test("the IR is printed, and one of a later version is refused", async () => {
  const cwd = scratchFolder({ "m.yaml": MANIFEST });
  const ir = JSON.parse(ahc(["build", "m.yaml", "--emit", "ir"], { cwd }).stdout);
  expect(ir).toMatchObject({ format: "ahc-ir", version: 1 });
  ahc(["build", "m.yaml", "-o", "."], { cwd });
  writeFileSync(join(cwd, "policy.ir.json"), JSON.stringify({ ...ir, version: 2 }));
  await expect(loadBuilt(cwd)).rejects.toThrow("version 2");
});
