import fc from "fast-check";
import { expect, test } from "vitest";
import { diff } from "../../toolchain/diff/index.js";
import { explainStep } from "../../toolchain/explain/episode.js";
import { historyEpisodes } from "../../toolchain/history/episodes.js";
import { flippedCalls } from "../../toolchain/history/flips.js";
import { toEpisode } from "../../toolchain/inputs/index.js";
import { openManifest } from "../../toolchain/manifest.js";
import { simulate } from "../../toolchain/simulate.js";
import { manifest, runtimeFor, step } from "../runtime/support.js";

const POLICY = manifest(`
observability: {record: all}
context: {desk: {type: str}}
actions:
  page: {action_class: read_only, output: {trust: untrusted, channel: web}}
  contacts: {action_class: read_only, output: trusted}
  pay: {action_class: irreversible_internal, containment: none, params: {amount: float!}, output: neutral}
  wipe: {action_class: irreversible_internal, containment: none, output: neutral}
  send: {action_class: external_boundary, containment: arguments, params: {to: email!}, output: neutral}
counters: {recent: {actions: [pay], window: 1m}}
rules:
  - {id: large, actions: [pay], when: args.amount > 50, verdict: ask, approvers: [user], remember: args.amount}
  - {id: fast, actions: [pay], when: counters.recent > 2, verdict: deny}
  - {id: desk, actions: [contacts], when: 'has(context.desk) && context.desk == "b"', verdict: deny}
  - {id: trap, actions: [wipe], verdict: deny, stops_session: true}
`);
const ADDRESSES = ["ann@shop.test", "bo@shop.test", "eve@evil.test"];

async function episodesOf(runtime, filter) {
  const episodes = [];
  for await (const written of historyEpisodes(runtime.history, filter)) episodes.push(toEpisode(written));
  return episodes;
}

/** One thing that a host, a person or an operator does. */
async function act({ runtime, agents, running, asked, checks }, [what, pick, other]) {
  const [agent, address] = [agents[other % agents.length], ADDRESSES[pick % 3]];
  const check = async (call, options) => {
    const made = await agent.check(call, options);
    checks.push(made);
    if (made.approval) asked.push([made.approval, agent, call]);
    else if (made.verdict !== "deny") running.push([agent, made.id]);
  };
  const take = (list) => list.splice(pick % list.length, 1)[0] ?? [];
  runtime.advance(other * 3);
  if (what === "page" || what === "contacts") await check({ tool: what });
  else if (what === "pay") await check({ tool: "pay", args: { amount: (pick % 3) * 60 } }, { hostAsks: pick > 5 });
  else if (what === "send") await check({ tool: "send", args: { to: address } });
  else if (what === "odd") await check(pick > 7 ? { tool: "wipe" } : { tool: "pay", args: { amount: new Map() } });
  else if (what === "hear") await agents[0].hear(`Write to ${address}`);
  else if (what === "taint") await agent.taint("mail", address);
  else if (what === "spawn") agents.push(await agent.spawn({ prompt: `Tell ${address}` }));
  else if (what === "context") await runtime.open({ id: agents[0].id, context: { desk: "ab"[pick % 2] } });
  else if (what === "switch") await runtime.sessions[pick > 7 ? "stop" : "resume"](agent.id);
  else if (what === "result") {
    const [owner, id] = take(running);
    await owner?.record(id, { output: `See ${address}`, error: other === 0 });
  } else {
    const [id, owner, call] = take(asked);
    if ((await runtime.approvals.get(id ?? ""))?.status !== "pending") return;
    await (pick > 6 ? runtime.approvals.reject(id) : runtime.approvals.approve(id, undefined, { remember: pick > 3 }));
    if (other > 1) checks.push(await owner.check(call));
  }
}

test("a history with `all` replays to the same decisions, whatever the host did", async () => {
  const what = "page contacts pay pay send send odd hear taint spawn context switch result result result answer answer";
  const deed = fc.tuple(fc.constantFrom(...what.split(" ")), fc.nat(9), fc.nat(9));
  const runtime = runtimeFor(POLICY);
  const live = new Map();
  for (const deeds of fc.sample(fc.array(deed, { minLength: 40, maxLength: 60 }), { numRuns: 60, seed: 3 })) {
    const root = await runtime.open({ prompt: "Help me" });
    const world = { runtime, agents: [root], running: [], asked: [], checks: [] };
    for (const one of deeds) await act(world, one);
    live.set(root.id, world.checks);
  }
  const brief = ({ verdict, reason, rule }) => `${verdict} ${reason} ${rule}`;
  let count = 0;
  for await (const { episode, decisions } of simulate(openManifest("m.yaml", POLICY), await episodesOf(runtime))) {
    expect(decisions.map(brief)).toEqual(live.get(episode.id).map(brief));
    count++;
  }
  expect(count).toBe(60);
  expect(new Set([...live.values()].flat().map(brief)).size).toBeGreaterThan(8);
});

test("lists the calls that an edit flips, and explains the last that was stopped", async () => {
  const runtime = runtimeFor(POLICY);
  const session = await runtime.open({ id: "s" });
  for (const amount of [70, 30, 90]) await step(session, "pay", { amount });
  const [before, after] = [POLICY, POLICY.replace("> 50", "> 20 && args.amount < 80")].map((text) =>
    openManifest("m.yaml", text),
  );
  const episodes = await episodesOf(runtime, { session: "s" });
  expect(await flippedCalls(before, after, episodes)).toMatchObject({
    calls: 3,
    flipped: 2,
    opened: 1,
    unlike: 0,
    flips: [
      { session: "s", step: 2, args: { amount: 30 }, before: { verdict: "allow" }, after: { rule: "large" } },
      { step: 3, after: { verdict: "allow" } },
    ],
  });
  expect(await explainStep(before, episodes, { last: true })).toMatchObject({ step: 3, decision: { rule: "large" } });
  expect(await explainStep(after, episodes, { last: true })).toMatchObject({ recorded: { verdict: "ask" } });
});

test("a call that was tried again after its approval counts once where the edit no longer asks", async () => {
  const asking = POLICY.replace("args.amount > 50", () => `'total("pay", "amount") > 50'`);
  const runtime = runtimeFor(asking);
  const session = await runtime.open({ id: "s" });
  const call = { tool: "pay", args: { amount: 70 } };
  const { approval } = await session.check(call);
  await session.check(call);
  await runtime.approvals.approve(approval);
  await step(session, "pay", call.args);
  const [before, after] = [asking, asking.replace("> 50", "> 100")].map((text) => openManifest("m.yaml", text));
  const { flips, unlike } = await flippedCalls(before, after, await episodesOf(runtime, { session: "s" }));
  expect([unlike, ...flips.map(({ step, after }) => `${step} ${after.verdict}`)]).toEqual([0, "1 allow", "2 allow"]);
});

test("diff sees that a call is no longer concealed", async () => {
  const concealing = POLICY.replace("verdict: ask,", "verdict: ask, conceal: true,");
  const [before, after] = [concealing, POLICY].map((text) => openManifest("m.yaml", text));
  expect(await diff(before, after)).toMatchObject({ same: true, logsSame: false });
});
