import { expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { migrateManifest } from "../../compiler/migrate/index.js";
import { policyOf } from "../../equivalence/case.js";
import { drawGateway, drawLists, drawSchemaDialect } from "../../equivalence/generators/dialects.js";
import { drawSuite, drawWorld } from "../../equivalence/generators/manifests.js";
import { VERDICTS } from "../../ir/decision.js";
import { referenceEngine } from "../../ir/reference.js";
import { isRequest } from "../../ir/request.js";
import { trials } from "./support.js";

const looseness = ({ verdict }) => VERDICTS.indexOf(verdict);
const withRules = (manifest, rules) => referenceEngine(policyOf({ ...manifest, rules })).decide;

/** No pair's second decision is looser than its first, and enough are stricter for that to mean something. */
function expectOnlyTightening(pairs) {
  expect(pairs.find(({ before, after }) => looseness(after) > looseness(before))).toBeUndefined();
  expect(pairs.filter(({ before, after }) => looseness(after) < looseness(before)).length).toBeGreaterThan(50);
}

test("adding a rule never loosens a verdict", () => {
  expectOnlyTightening(
    [...trials(2, 50, 100, drawWorld)].flatMap(({ manifest, seed, requests, decisions }) => {
      const without = withRules(manifest, manifest.rules.toSpliced(seed % manifest.rules.length, 1));
      return requests.map((request, index) => ({ seed, request, before: without(request), after: decisions[index] }));
    }),
  );
});

function drawProfiled(dice) {
  const manifest = drawWorld(dice);
  return manifest.profiles ? manifest : drawProfiled(dice);
}

test("profiles never loosen a verdict", () => {
  expectOnlyTightening(
    [...trials(6, 30, 100, drawProfiled)].flatMap(({ manifest, seed, requests }) => {
      const rules = manifest.rules.filter((rule) => !/\bprofile\b/.test(JSON.stringify(rule)));
      const plain = { ...manifest, invariants: undefined };
      const [without, decide] = [{ ...plain, profiles: undefined, linking: undefined }, plain].map((each) =>
        withRules(each, rules),
      );
      return requests.map((request) => ({ seed, request, before: without(request), after: decide(request) }));
    }),
  );
});

test("taint and held data never loosen a verdict, where rules only test for them", () => {
  expectOnlyTightening(
    [...trials(3, 50, 100, drawWorld)].flatMap(({ manifest, policy, seed, requests }) => {
      const isBlind = ({ when, unless }) => !/\b(?:taint|tainted|data)\b/.test(`${when} ${unless}`);
      const linking = manifest.linking?.filter(isBlind);
      const decide = withRules({ ...manifest, linking }, [
        ...manifest.rules.filter(isBlind),
        { id: "wary", verdict: "ask", when: '"web" in taint' },
      ]);
      return requests
        .filter(isRequest)
        .flatMap((request) =>
          [
            { taint: [...(request.taint ?? []), "web"] },
            { data: [...(request.data ?? []), ...policy.dataClasses] },
          ].map((more) => ({ seed, request, before: decide(request), after: decide({ ...request, ...more }) })),
        );
    }),
  );
});

test("the order of the rules never changes a verdict", () => {
  for (const { manifest, requests, decisions } of trials(4, 50, 100, drawWorld)) {
    const reversed = withRules(manifest, manifest.rules.toReversed());
    expect(requests.map(reversed).map(looseness), JSON.stringify(manifest)).toEqual(decisions.map(looseness));
  }
});

test.each([drawLists, drawGateway, drawSchemaDialect, drawSuite])(
  "a migrated manifest decides as its source: %o",
  (draw) => {
    for (const { manifest, requests, decisions } of trials(5, 15, 60, draw)) {
      const migrated = migrateManifest(JSON.stringify(manifest), "old.yaml", "new.yaml");
      expect(requests.map(referenceEngine(compile(migrated)).decide), migrated).toEqual(decisions);
    }
  },
);
