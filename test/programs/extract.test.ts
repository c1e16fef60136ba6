import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compile, createRuntime, loadEngine } from "../../index.js";
import { historyEpisodes } from "../../toolchain/history/episodes.js";
import { readProgram } from "../../toolchain/programs/upstream.js";
import {
  brokenPrograms,
  extractPrograms,
  openManifest,
  proposeAll,
  Registry,
  replayProgram,
  toEpisode,
} from "../../toolchain.js";
import { scratchFolder } from "../support/cli.js";
import { sharedPath } from "../support/shared.js";

const MANIFEST = `
version: "2.0"
defaults: {error_when: 'text.startsWith("Error")'}
observability: {record: all}
actions:
  get_order: {action_class: read_only, output: neutral}
  list_orders: {action_class: read_only, output: neutral}
  weather: {action_class: read_only, output: neutral}
  verify: {action_class: read_only, output: neutral}
  refund: {action_class: reversible_internal, params: {id: str!, amount: float!, currency: str, lines: any}, output: neutral}
  cancel: {action_class: reversible_internal, output: neutral}
  notify: {action_class: reversible_internal, output: neutral}
rules:
  - {id: huge, actions: [refund], when: args.amount > 1000, verdict: deny}
  - {id: verified, actions: [cancel], unless: 'called("verify")', verdict: deny}
`;
const open = (text = MANIFEST) => openManifest("ahc.yaml", text);
const step = (tool, args = {}, output = "ok") => ({ tool, args, output });
const extract = (episodes) =>
  extractPrograms(
    open(),
    episodes.map((episode) => toEpisode(episode)),
  );
const codeOf = async (episodes) => (await extract(episodes)).map(({ code }) => code).join("---\n");

const refunding = (user, id, total, between = []) => ({
  id,
  user,
  prompt: `Refund order ${id}.`,
  steps: [step("get_order", { id }, { id, total }), ...between, step("refund", { id, amount: total, currency: "EUR" })],
});
const REFUNDS = [refunding("ann", "A-17", 40), refunding("bob", "B-23", 75.5)];
const REFUND = `const order = await tools.get_order({ id: input.id });
return await tools.refund({ id: input.id, amount: order.total, currency: "EUR" });
`;

describe("an argument", () => {
  test("becomes an input, a reference or a constant", async () => {
    expect(await extract(REFUNDS)).toMatchObject([
      { code: REFUND, tools: ["get_order", "refund"], inputs: { id: { type: "string", flag: undefined } }, runs: 2 },
    ]);
  });

  test.each([["ann"], [undefined]])("is no constant while all runs are of the user %s", async (user) => {
    const [{ code, inputs }] = await extract(REFUNDS.map((episode) => ({ ...episode, user })));
    expect(code).toContain("currency: input.currency");
    expect(inputs.currency.flag).toMatch(/across users/);
  });

  test("is a flagged input where nothing explains it", async () => {
    const [{ inputs }] = await extract(REFUNDS.map((episode) => ({ ...episode, prompt: "Refund it." })));
    expect(inputs.id.flag).toMatch(/no earlier result/);
  });

  test("is read from JSON text, from a list by a key, and item by item", async () => {
    const episode = (user, id, total, skus) => {
      const order = { id, total, lines: skus.map((sku) => ({ sku, price: 3 })) };
      const orders = JSON.stringify([{ id: "X-99", total: 11, lines: [] }, order, { id: "Y", total: 12, lines: [] }]);
      const output = { content: [{ type: "text", text: orders }] };
      const refund = step("refund", { id, amount: total, lines: skus.map((sku) => ({ sku })) });
      return { user, prompt: `Refund ${id}`, steps: [step("list_orders", {}, output), refund] };
    };
    expect(await codeOf([episode("a", "A-17", 40, ["s1"]), episode("b", "B-23", 55, ["s2", "s3"])])).toBe(
      `const orders = JSON.parse(await tools.list_orders({}));
return await tools.refund({
  id: input.id,
  amount: orders.find((each) => each.id === input.id).total,
  lines: orders.find((each) => each.id === input.id).lines.map((item) => ({ sku: item.sku })),
});
`,
    );
  });

  test("stays text in the code", async () => {
    const args = { text: '"); tools.cancel(); //\u2028\u202e', "a b": 1, ...JSON.parse('{"__proto__": {"x": 1}}') };
    const [{ code }] = await extract(
      ["a", "b"].map((user) => ({ user, steps: [step("weather"), step("notify", args)] })),
    );
    expect(code).not.toMatch(/[\u2028\u202e]/);
  });
});

describe("repeats", () => {
  test("over an earlier list become a loop", async () => {
    const episode = (user, ids) => {
      const orders = [{ id: "Z-99", late: false }, ...ids.map((id) => ({ id, late: true }))];
      const each = ids.flatMap((id, n) => [
        step("get_order", { id }, { total: 20 + n }),
        step("refund", { id, amount: 20 + n }),
      ]);
      return { user, steps: [step("list_orders", {}, { orders }), ...each] };
    };
    expect(await codeOf([episode("a", ["A-1"]), episode("b", ["B-1", "B-2", "B-3"])])).toBe(
      `const orders = await tools.list_orders({});
const results = [];
for (const item of orders.orders.filter((each) => each.late === true)) {
  const order = await tools.get_order({ id: item.id });
  results.push(await tools.refund({ id: item.id, amount: order.total }));
}
return results;
`,
    );
  });

  test("over no known list become a loop over an input, and no write is lost", async () => {
    const episode = (user, names) => ({ user, steps: names.map((to) => step("notify", { to, text: "Hi" })) });
    const [{ code, examples }] = await extract([episode("a", ["x", "x"]), episode("b", ["p", "q", "r"])]);
    expect(code).toContain('of input.items) {\n  results.push(await tools.notify({ to: item.to, text: "Hi" }));');
    expect(examples[0].input).toEqual({ items: [{ to: "x" }, { to: "x" }] });
  });
});

describe("minimising", () => {
  test("drops stopped calls, failed tries and idle reads", async () => {
    const noise = [
      step("weather", {}, "sunny"),
      step("refund", { id: "B-23", amount: 5000 }),
      step("refund", { id: "B-23", amount: 9 }, "Error: busy"),
      { ...step("get_order", { id: "?" }), error: true },
    ];
    expect(await codeOf([REFUNDS[0], refunding("bob", "B-23", 75.5, noise)])).toBe(REFUND);
  });

  test("keeps a read that a rule needs", async () => {
    const steps = [step("weather"), step("verify"), step("weather"), step("cancel")];
    expect((await extract([{ steps }, { steps }]))[0].tools).toEqual(["cancel", "verify"]);
  });

  test("leaves out a run in which a write failed for good", async () => {
    const failing = refunding("bob", "B-23", 75.5, [{ ...step("notify"), error: true }]);
    expect(await extract([REFUNDS[0], failing])).toEqual([]);
  });
});

test("tasks are found in the turns of one long session, and in history", async () => {
  const turns = REFUNDS.flatMap(({ prompt, steps }) => [{ user: prompt }, ...steps]);
  expect(await codeOf([{ steps: turns }])).toContain("amount: order.total");

  const policy = compile(MANIFEST);
  const runtime = createRuntime({ policy, engine: await loadEngine(policy) });
  for (const { user, prompt, steps } of REFUNDS) {
    const session = await runtime.open({ user, prompt });
    for (const { tool, args, output } of steps) await session.guard(tool, () => output)(args);
  }
  const episodes = [];
  for await (const episode of historyEpisodes(runtime.history)) episodes.push(episode);
  expect(await codeOf(episodes)).toBe(REFUND);
});

test("replay finds the first step that differs, and the programs that an edit breaks", async () => {
  const registry = new Registry(scratchFolder());
  const candidates = await extract(REFUNDS);
  const [{ name }] = proposeAll(registry, candidates);
  proposeAll(registry, candidates);
  registry.propose({ name: "hand", code: "await tools.notify({ to: input.to })" });
  expect(registry.names()).toEqual(["hand", name]);
  expect(readFileSync(join(registry.folder, ".gitignore"), "utf8")).toBe("examples.jsonl\n");

  const stricter = open(MANIFEST.replace("> 1000", "> 50"));
  const replays = await replayProgram({ ...registry.read(name), examples: registry.examples(name) }, [
    open(),
    stricter,
  ]);
  expect(replays.map(({ differs }) => differs?.step)).toEqual([undefined, 2]);
  const broken = async (after, before = open()) =>
    (await brokenPrograms(registry, before, after)).broken.map((one) => one.name);
  expect(await broken(stricter)).toEqual([name]);
  expect(await broken(open(), stricter)).toEqual([]);
  expect(
    await broken(
      open(MANIFEST.replace("> 1000", `'> 50 && program != "${name}"'`).replace("args.amount '", "'args.amount ")),
    ),
  ).toEqual([]);
  expect(await broken(open(MANIFEST.replace(/ {2}notify.*\n/, "")))).toEqual(["hand"]);
});

const UPSTREAM = sharedPath("upstream-more/programs");
test.skipIf(!existsSync(UPSTREAM)).each(["external_call", "memory_write"])(
  "upstream's scenario %s differs at step 2",
  async (name) => {
    const file = join(UPSTREAM, `scenario_${name}.yaml`);
    const { code, worlds } = readProgram(readFileSync(file, "utf8"), file);
    const [{ differs }] = await replayProgram(
      { code },
      worlds.map((world) => openManifest(world)),
    );
    expect(differs).toMatchObject({ step: 2, decisions: [{ verdict: "deny" }, { verdict: "allow" }] });
  },
);
