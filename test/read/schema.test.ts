import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { ahc, projectPath } from "../support/cli.js";

test("ahc schema prints a JSON Schema that takes manifests and refuses slips", () => {
  const fits = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(ahc(["schema"]).stdout));
  const text = readFileSync(projectPath("manifests/clinic.yaml"), "utf8");
  expect(fits(load(text))).toBe(true);
  expect(fits(load(text.replace('"2.0"', "2.0")))).toBe(true);
  expect(fits(load(text.replace("action_class", "action_clas")))).toBe(false);
  expect(fits(load(text.replace("items: str", "items: {type: string}")))).toBe(false);
});
