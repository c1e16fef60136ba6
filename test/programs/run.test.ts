import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { memoryStore } from "../../index.js";
import { shop } from "./support.js";

const verdicts = ({ calls }) => calls.map(({ verdict }) => verdict);

describe("a run", () => {
  test("checks, runs and records each call", async () => {
    const { run, ran } = await shop();
    const code = "const o = await tools.get_order(input); return tools.refund({ id: o.id, amount: o.total }) // end";
    expect(await run(code, { input: { id: "A" } })).toMatchObject({
      status: "done",
      result: "refunded 50",
      calls: [{ tool: "get_order", verdict: "allow" }, { action: "refund" }],
    });
    expect(ran).toEqual(["get_order A", "refund A 50"]);
  });

  test("throws a denial, with its reason, and a tool's error", async () => {
    const { run, ran } = await shop({ tools: { send: () => Promise.reject(new Error("down")) } });
    const { result } = await run(`
      const calls = [tools.refund({ id: "A", amount: 5000 }), tools.nothing(), tools.get_order(7), tools.send({ to: "a" })];
      return (await Promise.allSettled(calls)).map(({ reason: e }) => [e instanceof Error, e.reason, e.rule])`);
    expect(result).toEqual([
      [true, "RULE_MATCHED", "huge"],
      [true, "UNKNOWN_TOOL", null],
      [true, "INVALID_REQUEST", null],
      [true, "TOOL_ERROR", null],
    ]);
    expect(ran).toEqual(["send a"]);
    expect(await run("await tools.nothing()")).toMatchObject({ status: "failed", error: { reason: "UNKNOWN_TOOL" } });
  });

  test("says on which line a program went wrong", async () => {
    const { run } = await shop();
    expect((await run("1;\nnull.x")).error.message).toMatch(/^TypeError: .* \(line 2\)$/);
    expect((await run("1;\n\nlet = = 2")).error.message).toMatch(/^SyntaxError: .* \(line 3\)$/);
    expect((await run("await new Promise(() => {})")).error.message).toMatch(/nothing will settle/);
  });

  test("takes neither its text nor its input for the user's words", async () => {
    const manifest = `
version: "2.0"
manifest: {name: mail}
actions:
  send: {action_class: reversible_internal, params: {to: str!}, output: neutral}
rules:
  - {id: known, actions: [send], unless: vouched(args.to), verdict: deny}`;
    const { run } = await shop({ manifest, session: { prompt: "Write to ann@shop.example" } });
    const code = `await Promise.allSettled(["eve@evil.example", input.to, "ann@shop.example"].map((to) => tools.send({ to })))`;
    expect(verdicts(await run(code, { input: { to: "bob@evil.example" } }))).toEqual(["deny", "deny", "allow"]);
  });

  test("is tainted by what it reads", async () => {
    const { run, ran } = await shop();
    await run("await tools.send({ to: (await tools.read_mail()).split(' ').pop() })");
    expect(ran).toEqual(["read_mail"]);
  });

  test("finishes the calls that nothing awaits", async () => {
    const { run, ran } = await shop();
    await run(
      `["A", "B"].forEach(async (id) => { await tools.get_order({ id }); await tools.refund({ id, amount: 1 }) })`,
    );
    expect(ran).toEqual(["get_order A", "get_order B", "refund A 1", "refund B 1"]);
  });

  test("has a clock that stands still, in UTC, and the same random numbers each time", async () => {
    const { run } = await shop({ clock: () => Date.UTC(2030, 0, 2, 3) });
    const code = "await tools.read_mail(); return [Date.now(), new Date().getHours(), Math.random(), Math.random()]";
    const { result } = await run(code);
    expect(result.slice(0, 2)).toEqual([Date.UTC(2030, 0, 2, 3), 3]);
    expect(result[2]).not.toBe(result[3]);
    expect((await run(code)).result).toEqual(result);
  });

  test("passes any text both ways", async () => {
    const text = "a\0b\ud800 😀 \u2028";
    const { run } = await shop();
    expect((await run("return (await tools.get_order(input)).id", { input: { id: text } })).result).toBe(text);
  });
});

describe("waiting", () => {
  const CODE = `
    const orders = await Promise.all(["slow", "quick"].map(async (id) => {
      const order = await tools.get_order({ id });
      return tools.refund({ id, amount: id === "slow" ? 20 : 200 });
    }));
    return [orders, Date.now()]`;
  const slow = { get_order: ({ id }) => sleep(id === "slow" ? 20 : 0) };

  test("goes on in another runtime, and runs no call twice", async () => {
    const store = memoryStore();
    const first = await shop({ store, tools: slow, session: { id: "s" }, clock: () => 1000 });
    const waiting = await first.run(CODE);
    expect(waiting.status).toBe("waiting");
    expect(verdicts(waiting)).toEqual(["allow", "allow", "allow", "ask"]);
    expect((await first.run(CODE)).approval).toBe(waiting.approval);
    expect(first.ran).toEqual(["get_order slow", "get_order quick", "refund slow 20"]);

    const second = await shop({ store, session: { id: "s" }, clock: () => 9000 });
    await second.runtime.approvals.approve(waiting.approval);
    const done = await second.run(CODE);
    expect(done.result).toEqual([["refunded 20", "refunded 200"], 1000]);
    expect(await second.run(CODE, { id: waiting.id })).toEqual(done);
    expect(second.ran).toEqual(["refund quick 200"]);
  });

  test("throws a rejection into the program", async () => {
    const { run, runtime, ran } = await shop();
    const code = `return tools.refund({ id: "A", amount: 200 }).catch((error) => error.reason)`;
    await runtime.approvals.reject((await run(code)).approval);
    expect((await run(code)).result).toBe("RULE_MATCHED");
    expect(ran).toEqual([]);
  });

  test.each([true, false])("is taken up by only one of two at once, with its id given: %s", async (isNamed) => {
    const { run, runtime, ran } = await shop();
    const { id, approval } = await run(CODE);
    await runtime.approvals.approve(approval);
    const both = await Promise.all([1, 2].map(() => run(CODE, isNamed ? { id } : {})));
    expect(both.map(({ status }) => status)).toContain("done");
    expect(ran.filter((call) => call.startsWith("refund"))).toEqual(["refund slow 20", "refund quick 200"]);
    expect((await run(CODE)).status).toBe("waiting");
  });

  test("keeps the outcome of a run that ended while a call was being prepared", async () => {
    const { run, ran } = await shop();
    const stop = new AbortController();
    let letGo = () => {};
    const held = new Promise((resolve) => {
      letGo = resolve;
    });
    const prepare = async (tool, args) => {
      if (tool === "refund") await Promise.all([stop.abort(), held]);
      return { call: { tool, args }, handed: args };
    };
    const code = `await tools.get_order({ id: "A" }); await tools.refund({ id: "A", amount: 1 })`;
    const cancelled = await run(code, { id: "a", signal: stop.signal, adapter: { prepare } });
    letGo();
    await run("return 1");
    expect(await run(code, { id: "a" })).toEqual(cancelled);
    expect([cancelled.error.reason, ran]).toEqual(["CANCELLED", ["get_order A"]]);
  });

  test("refuses an id with another program", async () => {
    const { run } = await shop();
    await run("return 1", { id: "a" });
    await expect(run("return 2", { id: "a" })).rejects.toThrow(/another program/);
  });
});

describe("a hostile program", () => {
  const FLOOD = `tools.get_order({ id: "A" })`;
  test.each([
    ["a loop", "for (;;) try { for (;;); } catch {}", "TIME_LIMIT", { timeoutSeconds: 0.3 }],
    ["a slow regex", `/(a+)+$/.test("a".repeat(60) + "b")`, "TIME_LIMIT", { timeoutSeconds: 0.3 }],
    ["a flood of calls", `for (;;) try { await ${FLOOD} } catch {}`, "CALL_LIMIT", { maxCalls: 50 }],
    ["a flood with no await", `for (;;) ${FLOOD}`, "CALL_LIMIT"],
    ["deep recursion", "const f = () => f() + 1; f()", "PROGRAM_ERROR"],
    ["deep JSON", `JSON.parse("[".repeat(1e6))`, "PROGRAM_ERROR"],
    ["2 GB at once", "new Uint8Array(2 ** 31 - 1).fill(1)", "MEMORY_LIMIT"],
    ["2 GB in pieces", "const all = []; while (all.length < 2000) all.push(new Uint8Array(2 ** 20))", "MEMORY_LIMIT"],
    ["small objects", "for (let list; ; ) list = { list }", "MEMORY_LIMIT", { maxMemoryMiB: 16 }],
    ["a large result", `return "x".repeat(2 ** 21)`, "OUTPUT_LIMIT"],
    ["a deep result", "let v = 1; for (let n = 0; n < 200; n++) v = [v]; return v", "OUTPUT_LIMIT"],
  ])("%s ends, and the next run works", async (_, code, reason, limits = {}) => {
    const { run, ran } = await shop();
    expect(await run(code, limits)).toMatchObject({ status: "failed", error: { reason } });
    expect(ran.length).toBeLessThanOrEqual(50);
    expect((await run("return 1 + 1")).result).toBe(2);
  });

  test("ends when a result does not fit its memory", async () => {
    const { run } = await shop({ tools: { get_order: () => "x".repeat(2 ** 24) } });
    expect((await run(`await tools.get_order({ id: "A" })`, { maxMemoryMiB: 16 })).error.reason).toBe("MEMORY_LIMIT");
  });

  test("is told that a tool ran, though its result is not JSON", async () => {
    const { run } = await shop({ tools: { get_order: () => ({ id: 1n }) } });
    expect((await run(`await tools.get_order({ id: "A" })`)).error.reason).toBe("OUTPUT_NOT_JSON");
  });

  test("is not held by a tool that never answers", async () => {
    const stop = new AbortController();
    const send = (_, { signal }) => new Promise(() => stop.abort(expect(signal.aborted).toBe(false)));
    const { run } = await shop({ tools: { send } });
    expect((await run(`await tools.send({ to: "a" })`, { signal: stop.signal })).error.reason).toBe("CANCELLED");
  });

  test("reaches nothing of the host, or of an earlier run", async () => {
    const { run } = await shop({ tools: { get_order: () => ({ fn: () => process, when: new Date(0) }) } });
    await run("globalThis.left = Object.prototype.left = 1");
    const { result } = await run(`
      const [order, error] = [await tools.get_order({ id: "A" }), await tools.nothing().catch((e) => e)];
      const reached = [tools, tools.refund, input, order, error, tools.read_mail()].map((value) =>
        value.constructor.constructor("return typeof process + typeof require + typeof fetch + typeof left")());
      return [[...new Set(reached)], order, await import("node:fs").catch(() => "no"), error.stack.includes("/")]`);
    expect(result).toEqual([["undefined".repeat(4)], { when: "1970-01-01T00:00:00.000Z" }, "no", false]);
  });
});
