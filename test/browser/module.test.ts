import { expect, test } from "vitest";
import { sampleRequests } from "../../bench/sample-requests.js";
import { buildPolicy, compileFile, loadEngine } from "../../index.js";
import { projectPath } from "../support/cli.js";
import { isCi } from "../support/programs.js";
import { CHROMIUM, runInChromium } from "./chromium.js";

const URLS = [
  "https://docs.example.test/a",
  "HTTPS://DOCS.example.test.:443/a/../admin",
  "https://docs.example.test/%61dmin",
  "https://docs.example.test/a/%2e%2e/admin",
  "https://docs.example.test/a|b^c",
  "https://docs.example.test@evil.test/",
  "https://evil.test\\@docs.example.test/",
  "https://docs%2eexample.test/",
  "https://ｄocs。example.test/",
  "https://bücher.example.test/",
  "https://xn--bcher-kva.example.test/",
  "https://docs example.test/",
  "https://docs%20example.test/",
  "https://*.example.test/",
  "https://0x7f.1/",
  "https://[::1]/",
  "http://docs.example.test/",
  "git://docs.example.test/a",
  "file:///C|/a",
  "docs.example.test",
];
const TEXTS = ["hello", "PassWord = geheim", "token:é", "token: 1", "toKen=x", "\ud800"];
const COMMANDS = ["ls -l | wc", "ls; rm a", "echo $(rm a)", "sh -c 'r\\m a'", "echo 'rm a'", "$TOOL a", "echo 'a"];
const PARSED = [
  ...URLS.map((url) => ({ tool: "fetch", args: { url } })),
  ...TEXTS.map((text) => ({ tool: "note", args: { text } })),
  ...COMMANDS.map((command) => ({ tool: "run", args: { command } })),
];

test.runIf(CHROMIUM || isCi).each([
  ["test/install/fixtures/shop.yaml", []],
  ["test/browser/fixtures/parsed.yaml", PARSED],
])("the module of %s decides in Chromium as the reference does", async (manifest, chosen) => {
  const policy = compileFile(projectPath(manifest));
  const requests = JSON.stringify([...chosen, ...sampleRequests(policy, 500), null, { tool: "__proto__" }]);
  const { decide } = await loadEngine(policy, "reference");
  const expected = JSON.parse(requests).map((request) => ({ request, decision: decide(request) }));
  expect(expected.map(({ decision }) => decision.verdict)).toEqual(expect.arrayContaining(["allow", "ask", "deny"]));

  const decided = await runInChromium({
    "policy.mjs": (await buildPolicy(policy))["policy.mjs"],
    "main.mjs": `import { decide } from "./policy.mjs";
      export default JSON.parse(${JSON.stringify(requests)}).map((request) => ({ request, decision: decide(request) }));`,
  });
  expect(decided).toEqual(expected);
});
