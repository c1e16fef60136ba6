import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { compile, compileFile } from "../../compiler/index.js";
import { migrateManifest } from "../../compiler/migrate/index.js";
import { read } from "../read/support.js";
import { ahc, projectPath, scratchFolder } from "../support/cli.js";
import { hasShared, sharedPath } from "../support/shared.js";
import { DIALECTS, fixture } from "./support.js";

const withoutSources = (policy) =>
  JSON.stringify(policy, (key, value) => (["source", "span"].includes(key) && value?.line ? undefined : value));

function expectLossless(text) {
  const migrated = migrateManifest(text, "old.yaml", "new.yaml");
  expect(read(migrated).document).toEqual(read(text).document);
  expect(withoutSources(compile(migrated))).toBe(withoutSources(compile(text)));
  for (const [comment] of text.matchAll(/(?<=^ *| {2})#.*\S/gm)) expect(migrated).toContain(comment);
  expect(migrateManifest(migrated, "new.yaml", "new.yaml")).toBe(migrated);
  return migrated;
}

describe.each(DIALECTS)("%s", (dialect) => {
  test("migrates to the same policy, with its comments", async () => {
    await expect(expectLossless(fixture(dialect))).toMatchFileSnapshot(`fixtures/${dialect}.migrated.yaml`);
  });

  test("migrates alike with a BOM and CRLF", () => {
    const saved = `\uFEFF${fixture(dialect).replaceAll("\n", "\r\n")}`;
    expect(migrateManifest(saved, "old.yaml", "new.yaml")).toBe(expectLossless(fixture(dialect)));
  });
});

test("awkward text stays text", () => {
  const names = [
    "__proto__",
    "<<",
    "7",
    "null",
    "a: b # c",
    ' "x"\n',
    "é\u2028😀\u0085\u007f",
    "\\",
    `  ${"a  b\t".repeat(40)}\n\n c `,
  ];
  const capabilities = names.map((tool) => ({ tool, description: tool, constraints: { remotes: names } }));
  expectLossless(JSON.stringify({ workflow_id: "w", metadata: { names }, capabilities }));
});

test.skipIf(!hasShared)("each of upstream's manifests migrates to the same policy", () => {
  const files = readdirSync(sharedPath("upstream"), { recursive: true }).filter((file) => file.endsWith(".yaml"));
  expect(files.length).toBeGreaterThan(0);
  for (const file of files) expectLossless(readFileSync(sharedPath(`upstream/${file}`), "utf8"));
  for (const folder of ["v1-runtime", "provenance"].map((name) => sharedPath(`upstream-more/${name}`)))
    for (const file of readdirSync(folder)) expectLossless(readFileSync(join(folder, file), "utf8"));
});

describe("ahc migrate", () => {
  test("writes beside the manifest, and overwrites only with --force", () => {
    const cwd = scratchFolder({ "a/desk.yml": fixture("lists") });
    const target = join(cwd, "a/desk_v2.yaml");
    expect(ahc(["migrate", "a/desk.yml"], { cwd }).status).toBe(0);
    const pointer = /\$schema=(.*)/.exec(readFileSync(target, "utf8"))[1];
    expect(resolve(cwd, "a", decodeURI(pointer))).toBe(projectPath("dist/manifest.schema.json"));

    writeFileSync(target, "mine");
    expect(ahc(["migrate", "a/desk.yml"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--force"),
    });
    expect(readFileSync(target, "utf8")).toBe("mine");
    expect(ahc(["migrate", "a/desk.yml", "--force"], { cwd }).status).toBe(0);
    expect(compileFile(target).name).toBe("helpdesk");
  });

  test("finds includes from another folder", () => {
    const cwd = scratchFolder({
      "a.yaml": `${fixture("suite")}include: more.yaml\n`,
      "more.yaml": "read_only: [look]",
    });
    expect(ahc(["migrate", "a.yaml", "-o", "out/b.yaml"], { cwd }).status).toBe(0);
    expect(compileFile(join(cwd, "out/b.yaml")).hash).toBe(compileFile(join(cwd, "a.yaml")).hash);
  });

  test("writes nothing for an invalid or missing manifest", () => {
    const cwd = scratchFolder({ "a.yaml": "read_only: [a]\ninternal_wirte: [b]\n" });
    expect(ahc(["migrate", "a.yaml"], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^a\.yaml:2:1: /),
    });
    expect(existsSync(join(cwd, "a_v2.yaml"))).toBe(false);
    expect(ahc(["migrate", "b.yaml"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("cannot read b.yaml"),
    });
  });
});
