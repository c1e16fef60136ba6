import { join } from "node:path";
import { expect, test } from "vitest";
import { migrateManifest } from "../../compiler/migrate/index.js";
import { describeChanges } from "../../toolchain/diff/changes.js";
import { openManifest } from "../../toolchain/manifest.js";
import { scratchFolder } from "../support/cli.js";

const MANIFEST = `version: "2.0"
let: {most: 100, "isOurs(a)": 'a.domain == "acme.test"'}
actions:
  act:
    action_class: reversible_internal
    params:
      folder: {type: str, required: true}
      path: {type: path, required: true}
      to: {type: email, required: true}
rules:
  - {id: prefix, when: 'args.folder.startsWith("/a")', verdict: deny}
  - {id: home, when: 'args.path.within("~/.ssh")', unless: isOurs(args.to), verdict: deny}
  - id: often
    when: |
      count("act", "1h") >
        most
    verdict: ask
`;
const changes = (before, after) => describeChanges(before.document, after.document);

test.each([
  ['"/a"', '"/b"', 'rule "prefix", condition: args.folder.startsWith("/a") → args.folder.startsWith("/b")'],
  [".ssh", ".aws", 'rule "home", condition: args.path.within("~/.ssh") → args.path.within("~/.aws")'],
  ["unless: isOurs(args.to), ", "", 'rule "home", unless: isOurs(args.to) → none'],
  ["1h", "2h", 'rule "often", condition: count("act", "1h") > most → count("act", "2h") > most'],
  ["most: 100", "most: 5", 'let "most": 100 → 5'],
  ["acme", "evil", 'let "isOurs(a)": a.domain == "acme.test" → a.domain == "evil.test"'],
  ["type: str,", "type: str, max: 9,", 'action "act", param "folder", max: none → 9'],
  ["      to:", "      cc: str\n      to:", 'action "act", param "cc" was added'],
  ["id: prefix", "id: start", 'rule "prefix" was removed', 'rule "start" was added'],
  ["rules:", "budgets: {max_external_reads: 2}\nrules:", "budgets, max_external_reads: none → 2"],
  ["        most", "          most"],
])("%j edited to %j is told as it was written", (from, to, ...told) => {
  expect(changes(openManifest("m.yaml", MANIFEST), openManifest("m.yaml", MANIFEST.replace(from, to)))).toEqual(told);
});

test("an edit to an included file is told", () => {
  const including = (text) =>
    openManifest(
      join(scratchFolder({ "m.yaml": 'version: "2.0"\ninclude: ./base.yaml\n', "base.yaml": text }), "m.yaml"),
    );
  expect(changes(including(MANIFEST), including(MANIFEST.replace("100", "7")))).toEqual(['let "most": 100 → 7']);
});

test("a migration is no edit", () => {
  const text = "workflow_id: w\ncapabilities:\n  - {tool: git_push, constraints: {remotes: [origin]}}\n";
  const migrated = migrateManifest(text, "m.yaml", "m.yaml");
  expect(changes(openManifest("m.yaml", text), openManifest("m.yaml", migrated))).toEqual([]);
});
