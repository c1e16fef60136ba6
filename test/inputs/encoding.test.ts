import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { lineBatches, TOO_LONG } from "../../toolchain/lines.js";
import { ahc, scratchFolder } from "../support/cli.js";

const MANIFEST = `version: "2.0"
actions: {pay: {action_class: read_only, params: {to: {type: str, required: true}}}}
rules: [{id: blocked, actions: [pay], when: 'args.to == "Müller"', verdict: deny}]
`;
const CALL = '{"tool": "pay", "args": {"to": "Müller"}}';
const latin1 = (text) => Buffer.from(text, "latin1");

describe("bytes that are not UTF-8", () => {
  test.each([
    ["a manifest", latin1(MANIFEST), ["validate", "bad"], "bad:3: not valid UTF-8: it looks like Windows-1252"],
    [
      "UTF-16",
      Buffer.from(`\ufeff${MANIFEST}`, "utf16le"),
      ["validate", "bad"],
      "bad:1: not valid UTF-8: it looks like UTF-16",
    ],
    ["an include", latin1(MANIFEST), ["validate", "including.yaml"], "bad:3: not valid UTF-8"],
    [
      "episodes",
      latin1(`{"steps": []}\n{"steps": [${CALL}]}`),
      ["simulate", "m.yaml", "bad"],
      "bad:2: not valid UTF-8",
    ],
    ["a document", latin1(`{\n"steps": [\n  ${CALL}\n]}`), ["simulate", "m.yaml", "bad"], "bad:3: not valid UTF-8"],
    ["an argument", "", ["explain", "m.yaml", "--tool", "M\ufffdller"], "argument 4 is not valid UTF-8"],
    ["scenarios", latin1("- name: Müller"), ["test", "m.yaml", "bad"], "bad:1: not valid UTF-8"],
    ["a tool list", latin1('[{"name": "Müller"}]'), ["validate", "m.yaml", "--tools", "bad"], "bad:1: not valid UTF-8"],
  ])("are refused in %s", (_, bad, args, message) => {
    const cwd = scratchFolder({ bad, "m.yaml": MANIFEST, "including.yaml": 'version: "2.0"\ninclude: ./bad' });
    const { status, stderr } = ahc(args, { cwd });
    expect(stderr).toContain(message);
    expect(stderr).not.toContain("not valid JSON");
    expect(status).not.toBe(0);
  });

  test("deny their own request alone, while a byte-order mark and CRLF change nothing", () => {
    const cwd = scratchFolder({ "m.yaml": `\ufeff${MANIFEST.replaceAll("\n", "\r\n")}` });
    const input = Buffer.concat([Buffer.from(`\ufeff${CALL}\r\n`), latin1(`${CALL}\n`), Buffer.from(CALL)]);
    const answers = ahc(["decide", "m.yaml"], { cwd, input }).stdout.trim().split("\n");
    expect(answers.map((line) => JSON.parse(line).reason)).toEqual(["RULE_MATCHED", "INVALID_REQUEST", "RULE_MATCHED"]);
  });
});

test.each([1, 2, 3, 5])("lines are the same in pieces of %i bytes", async (size) => {
  const bytes = Buffer.from("é😀\n\n0123456789\n日本");
  const pieces = Array.from({ length: bytes.length }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
  const lines = [];
  for await (const batch of lineBatches(Readable.from(pieces), 8)) lines.push(...batch);
  expect(lines).toEqual(["é😀", "", TOO_LONG, "日本"]);
});
