import { expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { comparePolicies } from "../../toolchain/diff/index.js";
import { prove } from "../../toolchain/prove.js";

const withPack = (more = "") => compile(`version: "2.0"\nmanifest: {name: a}\ninclude: [coding]\n${more}`);
const PATIENT = { seconds: 900 };

test.each([
  ["protectedPlaces: [~/Documents, ~/.ssh]", "widened", "narrowed"],
  ["shells: [sh, bash]", "widened", "narrowed"],
  ["allowedHosts: [localhost]", "narrowed", "widened"],
])("diff settles %s", async (list, moved, other) => {
  const found = await comparePolicies(withPack(), withPack(`let: {${list}}`), PATIENT);
  expect(found[moved].map(({ tool }) => tool)).toContain("Bash");
  expect([found[other], found.undecided]).toEqual([[], []]);
});

test("prove finds that only a project in /etc may write there", async () => {
  const inEtc = 'args.file_path.within("/etc")';
  const policy = withPack(`invariants:
  - {id: never, actions: [Write], never: '${inEtc}'}
  - {id: outside, actions: [Write], never: '${inEtc} && !args.file_path.within(context.cwd) && !has(context.project)'}`);
  expect((await prove(policy, PATIENT)).invariants.map(({ status }) => status)).toEqual(["violated", "proved"]);
});
