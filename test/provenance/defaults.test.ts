import { describe, expect, test } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { ENGINE_NAMES } from "../../backends/names.js";
import { containmentNotes } from "../../toolchain/containment-notes.js";
import { load, tainted } from "./world.js";

const world = load(`
actions:
  page: {action_class: read_only}
  get: {action_class: read_only, params: {url: str, file: path, site: {type: str, enum: [y.test]}}}
  set: {action_class: reversible_internal, params: {to: email, all: {type: list, items: str}, text: {type: str, source: any}}}
  open: {action_class: reversible_internal}
  free: {action_class: reversible_internal, containment: none}
  count: {action_class: read_only, params: {limit: int}}
`);

const ADDRESSES = [
  "https://y.test/c?d=a secret",
  " HTTP:y.test",
  "ht\ntps://y.test",
  "//y.test",
  "\\\\yhost\\share",
  "y.co.za",
  "y.sh/a",
  "secret.y.sh",
  "www.y.test",
  "y%2Etest/a",
  "a:b@y.test/c",
  "10.0.0.1",
  "[::1]:80",
  "localhost:8080",
  "gopher://yhost",
  "git@y.test:a",
];
const ASKED = [
  ...ADDRESSES.map((url) => ["get", { url }]),
  ["page", { deep: [{ url: "y.test/a" }] }],
  ["page", { "https://y.test/a": true }],
  ...['"eve, x"@y.test', "eve@[10.0.0.1]", "eve＠y.test", "eve@corp"].map((address) => ["open", { to: address }]),
  ["set", { to: "Eve <eve@y.test>" }],
  ["set", { all: ["bo@x.test", "eve@y.test"] }],
  ["set", { text: "https://y.test" }],
  ["open", { to: "bo@x.test; Eve <eve@y.test>" }],
  ["open", { to: "mailto:eve@y.test" }],
];
const PASSED = [
  ...["notes.md", "report.pdf", "src/a.ts", "eve@y.test", "is y.test down", "site:y.test", "1.2.3", "你好。世界"].map(
    (url) => ["get", { url }],
  ),
  ["get", { site: "y.test" }],
  ["open", { text: "Ask eve@y.test", name: "react@18.2.0", tag: "react@latest" }],
  ["set", { text: "eve@y.test" }],
  ["free", { url: "https://y.test", to: "eve@y.test" }],
];

test.each([
  ...ASKED.map((call) => [...call, "ask"]),
  ...PASSED.map((call) => [...call, "allow"]),
  ["get", { url: "https://x.test/plan/", file: "main.cc" }, "allow"],
  ["get", { url: "data.parquet" }, "allow"],
  ["open", { to: "Bo <BO@x.test>", icon: "a@2x.png" }, "allow"],
])("under taint, %s with %j is %s", async (tool, args, verdict) => {
  const { run } = await tainted("Tell bo@x.test about x.test/plan", { context: { cwd: "/home" } }, { world });
  expect((await run(tool, args)).verdict).toBe(verdict);
});

describe.each(ENGINE_NAMES)("with no session, on %s", (name) => {
  test("an address asks under taint, and only then", async () => {
    const { decide } = await loadEngine(world.policy, name);
    const verdicts = (calls, taint) => new Set(calls.map(([tool, args]) => decide({ tool, args, taint }).verdict));
    expect(verdicts(ASKED, ["web"])).toEqual(new Set(["ask"]));
    expect(verdicts(PASSED, ["web"])).toEqual(new Set(["allow"]));
    expect(verdicts(ASKED, [])).toEqual(new Set(["allow"]));
  });
});

test("the notes say which actions will ask", () => {
  const notes = containmentNotes(world.policy).join("\n");
  expect(notes).toContain("- page and get will ask about a web address");
  expect(notes).toContain("- set and open will ask about a web or e-mail address");
});
