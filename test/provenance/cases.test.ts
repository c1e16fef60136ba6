import { expect, test } from "vitest";
import { ahc, scratchFolder } from "../support/cli.js";
import { hasShared, parseLines, readLines, sharedPath } from "../support/shared.js";

test.skipIf(!hasShared).each([
  ["wrong-allows", "defaults"],
  ["wrong-allows", "contained"],
  ["honest", "contained"],
])("the cases of %s under %s.yaml", (file, manifest) => {
  const cases = readLines(sharedPath(`cases/${file}.jsonl`)).filter((one) => one.manifest === `${manifest}.yaml`);
  const lines = cases.map(({ id, prompt, steps }) => JSON.stringify({ id, prompt, steps }));
  const episodes = `${scratchFolder({ "episodes.jsonl": lines.join("\n") })}/episodes.jsonl`;
  const played = parseLines(ahc(["simulate", sharedPath(`cases/${manifest}.yaml`), episodes, "--json"]).stdout);
  expect(cases.length).toBeGreaterThan(0);
  expect(played.map(({ id, decisions }) => [id, decisions.at(-1).verdict === "allow" ? "allow" : "stop"])).toEqual(
    cases.map(({ id, want }) => [id, want]),
  );
});
