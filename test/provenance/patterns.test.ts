import { expect, test } from "vitest";
import { checkManifest } from "../../compiler/index.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { load, start } from "./world.js";

const body = (vouches, kind = "{}") => `
kinds: {thing: ${kind}}
actions:
  find: {action_class: read_only, params: {url: url}, output: {vouches: [${vouches}]}}
  act: {action_class: external_boundary, containment: arguments, params: {id: {type: str, kind: thing}}}`;
const manifest = (...parts) => `version: "2.0"\nmanifest: {name: a}${body(...parts)}`;

test.each([
  ["**.{id,*_id}", ["A", "B", "C"]],
  ["*.id", ["A"]],
  ["**.parts.*_id", ["B"]],
])("the pattern %s vouches for %j", async (field, expected) => {
  const { run, act } = await start({}, { world: load(body(`{field: "${field}", kind: thing}`)) });
  const output = { first: { _id: "A", paid: "D", parts: [{ partID: "B" }] }, "Order ID": "C" };
  await run("find", {}, Object.assign(output, { self: output }));
  const verdicts = await Promise.all(
    ["A", "B", "C", "D"].map(async (id) => ((await act({ id })) === "allow" ? id : [])),
  );
  expect(verdicts.flat()).toEqual(expected);
});

test.each([
  ['{field: "a.**"}', "no pattern"],
  ['{field: "**.productId"}', "no pattern"],
  ["{field: id, take: words}", "whole output"],
  ["{field: name, take: argument}", "no param"],
  ['{field: ".", take: site_links, when: true}', "no `when`"],
])("%s is refused", (vouching, cause) => {
  expect(checkManifest(manifest(vouching)).diagnostics[0].message).toContain(cause);
});

test("diff reports each new way to be vouched for as a widening", () => {
  const vouches = ['field: "**.id"', 'field: ".", take: words', "field: url, take: argument"];
  const widened = manifest(vouches.map((each) => `{${each}, kind: thing}`).join(), "{accepts: [inside]}");
  const cwd = scratchFolder({ "old.yaml": manifest(""), "new.yaml": widened });
  const { stdout, status } = ahc(["diff", "old.yaml", "new.yaml", "--json"], { cwd });
  const found = JSON.stringify(JSON.parse(stdout));
  expect(status).toBe(1);
  for (const text of ["**.id", 'the field \\".\\"', 'the argument \\"url\\"', 'now accepts \\"inside\\"']) {
    expect(found).toContain(text);
  }
});
