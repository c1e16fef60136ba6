import { expect, test } from "vitest";
import { factList } from "../../backends/fact-list.js";
import { loadBackend } from "../../backends/index.js";
import { compile } from "../../compiler/index.js";

const policy = compile(`version: "2.0"
manifest: {name: mail}
actions:
  send: {action_class: read_only, containment: none, params: {to: {type: email, required: true}}}
rules:
  - {id: known, unless: 'args.to.domain == "acme.test" || args.to == "kim@home.test"', verdict: deny}
`);

test("a TypeScript module parses by itself, so its host is asked for nothing", async () => {
  expect((await loadBackend("typescript")).derivedFacts(policy)).toEqual([]);
});

test.each(["rego", "cedar", "datalog"] as const)(
  "%s lists a parsed argument once, however it is read",
  async (name) => {
    const facts = factList((await loadBackend(name)).derivedFacts(policy));
    expect(facts.filter((fact) => fact.includes("args.to"))).toEqual(["args.to, parsed as email"]);
  },
);
