import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRuntime, fileStore } from "../../runtime/index.js";
import { Provenance } from "../../runtime/provenance/index.js";
import { PROVENANCE_PREFIX } from "../../runtime/provenance/storage/keys.js";
import { scratchFolder } from "../support/cli.js";
import { driver, tainted, WORLD } from "./world.js";

const ids = (from, count) => Array.from({ length: count }, (_, index) => `id${from + index}`).join(" ");

test("another runtime carries on from the files, which hold no text", async () => {
  const folder = scratchFolder();
  const { session, run } = await tainted("Use hunter2secret", {}, { store: fileStore(folder) });
  await run("note", { text: "plantedsecret" });
  const { id } = await session.check({ tool: "lookup" });

  const later = driver(await createRuntime({ ...WORLD, store: fileStore(folder) }).resume(session.id));
  await later.session.record(id, { output: `plantedsecret foundsecret ${ids(0, 20_000)}` });
  expect(await later.act({ secret: "hunter2secret", value: ["foundsecret", ids(500, 40)] })).toBe("allow");
  const files = readdirSync(folder).filter((name) => name.startsWith("state.db"));
  expect(files.length).toBeGreaterThan(0);
  for (const name of files)
    expect(readFileSync(join(folder, name), "utf8")).not.toMatch(/(hunter2|planted|found)secret/);
  // Last, since an open approval does hold its call's arguments.
  expect(await later.act({ value: "plantedsecret" })).toBe("ask");
});

test("nothing is lost as the index grows", async () => {
  const { run, act } = await tainted();
  for (let step = 0; step < 300; step++) await run("lookup", {}, ids(step * 10, 10));
  expect(await act({ value: ids(0, 3000).split(" ") })).toBe("allow");
  expect(await act({ value: "id3000" })).toBe("ask");
  expect(await act({ value: "id9 id10" })).toBe("ask");
});

test("a full source forgets what it vouched for, and stays within its bound", async () => {
  const values = new Map();
  const state = {
    get: (key) => values.get(key),
    set: (key, value) => values.set(key, value),
    delete: (key) => values.delete(key),
  };
  const provenance = new Provenance(WORLD.policy);
  const action = WORLD.policy.actions.find(({ name }) => name === "act");
  const query = action.facts.find(({ kind }) => kind === "arguments");
  const passes = (value) => {
    const scope = { request: { tool: "act", args: { value } }, definitions: new Map() };
    return provenance.answer(state, query, { action, scope, tainted: true, step: 1 });
  };
  for (let turn = 0; turn < 5; turn++) provenance.hearContext(state, { ids: ids(turn * 60_000, 60_000) });
  expect([passes("id0"), passes("id299999")]).toEqual([false, true]);
  expect([...values.values()].join("").length).toBeLessThan(32 * 2 ** 17);
  expect([...values.keys()].every((key) => key.startsWith(PROVENANCE_PREFIX))).toBe(true);
});

test("outputs that are no plain JSON are recorded", async () => {
  const { run, act } = await tainted();
  const loop = { id: "A1", when: new Date(0), big: 7n, map: new Map([["key", "B2"]]) };
  loop.self = loop;
  for (const output of [loop, undefined, null, "[".repeat(100_000)]) {
    for (const tool of ["lookup", "files", "page"]) expect((await run(tool, {}, output)).verdict).toBe("allow");
  }
  expect(await act({ value: ["A1", "B2", 7] })).toBe("allow");
});
