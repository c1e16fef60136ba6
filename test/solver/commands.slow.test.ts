import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Z3 } from "../../analysis/z3.js";
import { loadEngine } from "../../backends/index.js";
import { equiv } from "../../toolchain/equiv.js";
import { AHC, ahc, projectPath, scratchFolder } from "../support/cli.js";
import { hasShared, sharedPath } from "../support/shared.js";
import { action, denying, NO_HURRY, policyWith, required, textOf } from "./support.js";

const limit = (most) => textOf(denying("float", `args.v > ${most}`));
const solve = ([command, ...args], options) => ahc([command, "--timeout", `${NO_HURRY}`, ...args], options);
const run = (files, ...args) => solve(args, { cwd: scratchFolder(files) });

describe("ahc diff", () => {
  const files = { low: limit(100), high: limit(100.01) };

  test("a finding replays through ahc decide", () => {
    const cwd = scratchFolder(files);
    const { stdout, status } = solve(["diff", "low", "high", "--json"], { cwd });
    const [{ request, before, after }] = JSON.parse(stdout).widened;
    const decide = (file) => JSON.parse(ahc(["decide", file], { cwd, input: JSON.stringify(request) }).stdout);
    expect([status, decide("low"), decide("high")]).toEqual([1, before, after]);
  });

  test.each([
    [["low", "low"], 0],
    [["high", "low"], 1],
    [["high", "low", "--fail-on", "widened"], 0],
    [["low", "high", "--fail-on", "widened"], 1],
    [["high", "low", "--fail-on", "widened", "--timeout", "0.000001"], 1],
    [["low", "missing"], 2],
    [["low", "high", "--timeout", "soon"], 2],
  ])("%j exits with %i", (args, status) => {
    expect(run(files, "diff", ...args).status).toBe(status);
  });

  test.each(["gateway", "lists", "schema", "suite"])("a migrated %s manifest decides the same", (name) => {
    const fixture = projectPath(`test/dialects/fixtures/${name}`);
    expect(solve(["diff", `${fixture}.yaml`, `${fixture}.migrated.yaml`])).toMatchObject({ status: 0 });
  });

  test("without the solver it says what to install", () => {
    const cwd = scratchFolder({ ...files, "package.json": readFileSync(projectPath("package.json")) });
    cpSync(projectPath("dist"), join(cwd, "dist"), { recursive: true });
    mkdirSync(join(cwd, "node_modules"));
    for (const name of readdirSync(projectPath("node_modules")).filter((each) => each !== "z3-solver"))
      symlinkSync(projectPath(`node_modules/${name}`), join(cwd, "node_modules", name));
    const bare = (...args) =>
      spawnSync(process.execPath, [join("dist", basename(AHC)), "diff", ...args], { cwd, encoding: "utf8" });
    expect(bare("low", "low").status).toBe(0);
    expect(bare("low", "high")).toMatchObject({ status: 2, stderr: expect.stringContaining("npm install z3-solver") });
  });
});

test("a query that z3 cannot finish is ended, and the next one works", async () => {
  const z3 = new Z3();
  const cubes =
    "(declare-const x Int)(declare-const y Int)(declare-const z Int)(assert (= (+ (* x x x) (* y y y) (* z z z)) 33))";
  expect(await z3.run(`${cubes}(check-sat)`, 200)).toBeUndefined();
  expect(await z3.run("(check-sat)", NO_HURRY * 1000)).toBe("sat\n");
  z3.release();
});

const shop = {
  actions: {
    refund: action({ amount: required("float", { min: 0 }) }),
    mail: action({}, { action_class: "external_boundary" }),
    wipe: action(),
  },
  rules: [
    { id: "large", actions: ["refund"], when: "args.amount > 100", verdict: "ask" },
    { id: "second", actions: ["refund"], when: "args.amount > 200", verdict: "ask", approvers: ["lead"] },
    { id: "total", actions: ["refund"], when: 'total("refund", "amount") > 1000', verdict: "deny" },
    { id: "negative", actions: ["refund"], when: "args.amount < 0", verdict: "deny" },
    { id: "late", actions: ["refund"], when: "args.amount > 5000", verdict: "ask" },
    { id: "astray", actions: ["refund"], when: 'action == "mail"', verdict: "deny" },
    { id: "never", actions: ["wipe"], verdict: "deny" },
  ],
};

test("ahc prove proves, or gives a call that is allowed", () => {
  const above = (id, most, more) => ({ id, actions: ["refund"], never: `args.amount > ${most}`, ...more });
  const sound = [
    above("unasked", 100),
    above("ever", 1000, { even_if_approved: true }),
    { id: "hourly", actions: ["refund"], never: 'total("refund", "amount", "1h") > 1000' },
    { id: "contained", actions: ["@external_boundary"], never: "tainted" },
  ];
  const broken = [above("low", 50), above("approved", 500, { even_if_approved: true })];
  const cwd = scratchFolder({
    sound: textOf({ ...shop, invariants: sound }),
    broken: textOf({ ...shop, invariants: broken }),
  });
  expect(solve(["prove", "sound"], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("4 of 4 proved"),
  });
  const { status, stdout } = solve(["prove", "broken", "--json"], { cwd });
  const requests = JSON.parse(stdout).invariants.map(({ request }) => request);
  expect([status, requests[0].args.amount > 50, requests[1].args.amount > 500]).toEqual([1, true, true]);
  const input = requests.map((request) => JSON.stringify(request)).join("\n");
  expect(ahc(["decide", "broken"], { cwd, input }).stdout.match(/"verdict":"allow"/g)).toHaveLength(2);
});

test("ahc validate --deep finds dead rules and actions", () => {
  const { status, stdout } = run({ shop: textOf(shop) }, "validate", "shop", "--deep", "--strict", "--json");
  expect(status).toBe(2);
  expect(JSON.parse(stdout).diagnostics.map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      'the rule "negative" can never fire',
      'the rule "astray" can never fire',
      'the rule "late" is always hidden',
      'the action "wipe" can never be allowed',
    ]),
  );
  expect(stdout).not.toMatch(/large|second|undecided/);
});

describe("ahc equiv", () => {
  test("it says what it covered", () => {
    const { status, stdout } = run({ shop: textOf(shop) }, "equiv", "shop", "--json", "--random", "50");
    const { agree, backends, gaps, outcomes } = JSON.parse(stdout);
    expect([status, agree, backends.length, outcomes.undecided]).toEqual([0, true, 4, 0]);
    expect(gaps).toContainEqual({ tool: "refund", target: "deny RULE_MATCHED negative", status: "unreachable" });
  });

  test("it does not claim agreement on what it left undecided", () => {
    const cwd = scratchFolder({ shop: textOf(shop) });
    const { status, stdout } = ahc(["equiv", "shop", "--timeout", "0.001", "--random", "5"], { cwd });
    expect([status, /agree/.test(stdout), /^Undecided/m.test(stdout)]).toEqual([1, false, true]);
  });

  test("the solver's requests alone catch a backend that is wrong on a boundary", async () => {
    const [right, wrong] = [">", ">="].map((operator) => policyWith(denying("float", `args.v ${operator} 123.456`)));
    const load = (policy, backend) => loadEngine(backend === "cedar" ? wrong : policy, "reference");
    const { mismatches } = await equiv(right, { random: 0, seed: 1, load, seconds: NO_HURRY });
    expect(mismatches).toMatchObject([{ backend: "cedar", request: { args: { v: 123.456 } } }]);
  });

  test.skipIf(!hasShared)("upstream's workspace is settled in full", () => {
    const { stdout } = solve(["equiv", sharedPath("upstream/v2-world/workspace_v2.yaml"), "--json"]);
    expect(JSON.parse(stdout)).toMatchObject({ agree: true, outcomes: { undecided: 0 }, sides: { undecided: 0 } });
  });
});
