import fc from "fast-check";
import { expect, test } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { ENGINE_NAMES } from "../../backends/names.js";
import { createRuntime } from "../../runtime/index.js";
import { toEpisode } from "../../toolchain/inputs/index.js";
import { createSimulator } from "../../toolchain/simulate.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { hasShared, parseLines, readLines, sharedPath } from "../support/shared.js";
import { load, manifest, openStore, redisServer, SHOP, STORES } from "./support.js";

const redis = redisServer();

test.skipIf(!hasShared).each(ENGINE_NAMES)("the history episodes hold on %s", (backend) => {
  const file = sharedPath("conformance/history.episodes.jsonl");
  const { stdout, status } = ahc([
    "simulate",
    sharedPath("conformance/history.yaml"),
    file,
    "--json",
    "--backend",
    backend,
  ]);
  const expected = readLines(file).map(({ id, steps }) => ({ id, decisions: steps.map((step) => step.expect) }));
  expect(parseLines(stdout)).toMatchObject(expected);
  expect(status).toBe(0);
});

const EVERYTHING = `
counters:
  mails: {actions: [send], by: args.to, window: 1m, scope: shared}
actions:
  read_page: {action_class: read_only, output: {trust: untrusted, channel: web}}
  look_up: {action_class: read_only, params: {name: {type: str, required: true}}, output: trusted}
  note: {action_class: reversible_internal, params: {name: {type: str, required: true}}, output: neutral}
  pay:
    action_class: reversible_internal
    params: {name: {type: str, required: true}, amount: {type: float, required: true}}
    output: neutral
  send: {action_class: external_boundary, containment: arguments, params: {to: {type: email, required: true}}, output: neutral}
  think: {action_class: read_only, output: neutral, cost: {model: large, max_output_tokens: 1000}}
economic:
  budgets: {per_request: 0.1, per_session: 0.15}
  model_pricing: {large: {input_per_1k: 0.01, output_per_1k: 0.03}}
rules:
  - {id: look-first, actions: [pay], unless: 'args.name in seen("look_up", "name")', verdict: ask}
  - {id: total, actions: [pay], when: 'total("pay", "amount") > 0.3', verdict: deny}
  - {id: rate, actions: [send], when: 'counters.mails[args.to] >= 1', verdict: deny}
  - {id: from-web, actions: [note], when: 'derivesFrom(args.name, "web")', verdict: deny}
`;

function generatedEpisodes() {
  const name = fc.constantFrom("ann@a.test", "bob@b.test", "eve@e.test");
  const call = (tool, args, usage = fc.constant(undefined) as fc.Arbitrary<unknown>) =>
    fc.record({
      tool: fc.constant(tool),
      args: fc.record(args),
      usage,
      output: name,
      error: fc.nat(5).map((n) => n === 0),
    });
  const steps = fc.oneof(
    call("read_page", {}),
    call("look_up", { name }),
    call("note", { name }),
    call("pay", { name, amount: fc.constantFrom(0.1, 0.2, 0.4, -1) }),
    call("send", { to: name }),
    call("think", {}, fc.record({ inputTokens: fc.nat(9000) })),
  );
  return fc
    .sample(fc.record({ prompt: name, steps: fc.array(steps, { minLength: 8, maxLength: 16 }) }), {
      numRuns: 25,
      seed: 1,
    })
    .map(({ prompt, steps }, episode) => ({
      prompt,
      steps: steps.map((step, index) => ({ ...step, at: 48 * episode + 3 * index })),
    }));
}

async function playLive(loaded, store, episodes) {
  let now = 0;
  const runtime = createRuntime({ ...loaded, store, clock: () => now });
  const decisions = [];
  for (const { prompt, steps } of episodes) {
    const session = await runtime.open({ prompt });
    for (const { tool, args, usage, output, error, at } of steps) {
      now = at * 1000;
      const { id, approval: _, ...decision } = await session.check({ tool, args, usage });
      if (decision.verdict === "allow") await session.record(id, { output, error });
      decisions.push(decision);
    }
  }
  return decisions;
}

test.each([
  ...ENGINE_NAMES.map((engine) => [engine, "memory"]),
  ...STORES.slice(1).map((store) => ["typescript", store]),
])("live sessions on %s and %s decide generated episodes as the simulator does", async (backend, kind) => {
  const [loaded, episodes] = [load(EVERYTHING), generatedEpisodes()];
  const simulate = createSimulator(loaded);
  const expected = [];
  for (const episode of episodes)
    expected.push(...(await simulate(toEpisode(episode, 1))).map(({ decision }) => decision));
  expect(expected.map(({ rule, reason }) => rule ?? reason)).toEqual(
    expect.arrayContaining([
      "look-first",
      "total",
      "rate",
      "from-web",
      "per_request",
      "per_session",
      "UNVOUCHED_ARGUMENT",
    ]),
  );
  const engine = await loadEngine(loaded.policy, backend as never);
  expect(await playLive({ ...loaded, engine }, await openStore(kind, redis), episodes)).toEqual(expected);
});

test("an episode that is printed in pieces loses no step", () => {
  const steps = Array.from({ length: 20_001 }, (_, index) => ({ tool: index % 7 ? "read_page" : "absent" }));
  const cwd = scratchFolder({ "ahc.yaml": manifest(SHOP), "long.jsonl": JSON.stringify({ id: "long", steps }) });
  const { decisions } = JSON.parse(ahc(["simulate", "ahc.yaml", "long.jsonl", "--json"], { cwd }).stdout);
  expect(decisions.map(({ verdict }) => verdict)).toEqual(steps.map((_, index) => (index % 7 ? "allow" : "deny")));
  const rows = ahc(["simulate", "ahc.yaml", "long.jsonl"], { cwd }).stdout.match(/^\d+ +(?:read_page|absent)/gm);
  expect(rows.map((row) => row.replace(/ +/, " "))).toEqual(steps.map(({ tool }, index) => `${index + 1} ${tool}`));
});
