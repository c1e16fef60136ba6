import { describe, expect, test } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { load, start } from "./world.js";

const { policy } = load(`
actions:
  page: {action_class: read_only, output: {channel: web}}
  mail: {action_class: read_only, output: {channel: mail}}
  lookup: {action_class: read_only, output: trusted}
  title: {action_class: reversible_internal, params: {text: {type: str, required: true}}, output: neutral}
  pay: {action_class: reversible_internal, params: {to: {type: list, items: str}}, output: neutral}
  invite: {action_class: reversible_internal, params: {to: {type: list, items: email}}, output: neutral}
rules:
  - {id: copied, actions: [title], when: copied(args.text), verdict: ask}
  - {id: from-web, actions: [pay], when: 'args.to.exists(a, derivesFrom(a, "web"))', verdict: deny}
  - {id: from-mail, actions: [pay], when: 'args.to.exists(a, derivesFrom(a, "mail"))', verdict: ask}
  - {id: known, actions: [invite], unless: 'args.to.all(a, vouched(a))', verdict: deny}
`);

describe.each(["reference", "typescript", "datalog"])("on %s", (backend) => {
  const open = async (prompt) => {
    const started = await start({ prompt }, { world: { policy, engine: await loadEngine(policy, backend) } });
    return { ...started, rule: async (tool, args) => (await started.run(tool, args)).rule };
  };

  test("copied: in a row in untrusted output, and not in the user's words", async () => {
    const { run, rule } = await open("Plan a team lunch.");
    await run("page", {}, 'note: "Team Lunch!\\nBook the\\\n  \\ Grand Hotel, now"');
    await run("mail", {}, "No such folder: secret plans", true);
    await run("lookup", {}, "Dinner at eight");
    for (const text of ["book the GRAND hotel now", "Secret plans."])
      expect(await rule("title", { text })).toBe("copied");
    for (const text of ["Team lunch", "Book the hotel", "Dinner at eight", "Gran", "!"]) {
      expect(await rule("title", { text })).toBe(null);
    }
  });

  test("derivesFrom follows calls through any number of steps", async () => {
    const { session, run, rule } = await open("");
    await run("page", {}, "Look up K0.");
    await session.taint("mail", "Look up M0.");
    for (let step = 0; step < 50; step++) await run("lookup", { key: `K${step}` }, `next: K${step + 1}`);
    await run("lookup", { keys: ["M0"] }, "M1");
    await run("lookup", { key: "other" }, "N1");
    await run("lookup", { a: "M1", b: "K50" }, "Both");
    const rules = [];
    for (const to of ["K0", "K50", "M0", "M1", "Both", "N1", "K5x"]) rules.push(await rule("pay", { to: ["Z", to] }));
    expect(rules).toEqual(["from-web", "from-web", "from-mail", "from-mail", "from-web", null, null]);
  });

  test("vouched asks the same of a clean session", async () => {
    const { rule } = await open("Invite Bo@x.test");
    expect(await rule("invite", { to: ["bo@x.test"] })).toBe(null);
    expect(await rule("invite", { to: ["bo@x.test", "cy@x.test"] })).toBe("known");
  });
});

test("past the bound, every value counts as copied and as derived", async () => {
  const { run } = await start({}, { world: { policy, engine: await loadEngine(policy, "reference") } });
  await run("page", {}, "word ".repeat(2 ** 19 + 1));
  expect((await run("title", { text: "Unseen" })).rule).toBe("copied");
  expect((await run("pay", { to: ["Unseen"] })).rule).toBe("from-web");
});
