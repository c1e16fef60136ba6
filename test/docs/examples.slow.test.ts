import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { findOpa } from "../../backends/rego/opa.js";
import { compile } from "../../compiler/index.js";
import { ABSENT, isAbsent } from "../support/absent.js";
import { AHC, projectPath, scratchFolder } from "../support/cli.js";

// Runs the examples of the manual, each page from top to bottom in a folder of its own:
// - a block with `file=NAME` is written to that file, and a YAML block that starts with `version:` must compile;
// - a `console` block holds `$ commands`, each followed by its output, in which `...` stands for any lines;
// - a `js` block that is no file is run as a module, and must succeed.

const TIMEOUT_MILLISECONDS = 120_000;
const OPA_BIN = isAbsent("OPA_BIN") ? ABSENT : await findOpa();
const docs = readdirSync(projectPath("docs"), { recursive: true }).map((name) => join("docs", name));
const pages = ["README.md", ...docs].filter((page) => page.endsWith(".md") && existsSync(projectPath(page)));

function blocksOf(page) {
  const text = readFileSync(projectPath(page), "utf8").replaceAll("\r\n", "\n");
  const blocks = [...text.matchAll(/^( *)(`{3,})(\w*)(.*)\n([\s\S]*?)^\1\2$/gm)].map((match) => {
    const [, indent, , language, info, indented] = match;
    const body = indented.replace(new RegExp(`^${indent}`, "gm"), "");
    const isManifest = language === "yaml" && /^(?:#.*\n|\n)*version:/.test(body);
    const place = `${page}:${text.slice(0, match.index).split("\n").length}`;
    return { language, file: /\bfile=(\S+)/.exec(info)?.[1], body, isManifest, place };
  });
  return blocks.filter(({ language, file, isManifest }) => file || isManifest || ["console", "js"].includes(language));
}

/** A project that has this package installed, and a home of its own. */
function scratchProject() {
  const root = scratchFolder();
  const [cwd, home, modules] = ["project", "home", "node_modules"].map((name) => join(root, name));
  for (const folder of [cwd, home, join(modules, ".bin")]) mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(projectPath("node_modules")).filter((each) => !each.startsWith("."))) {
    symlinkSync(projectPath(`node_modules/${name}`), join(modules, name));
  }
  symlinkSync(projectPath(), join(modules, "ahc-policy"));
  symlinkSync(AHC, join(modules, ".bin", "ahc"));
  // Nothing else is inherited, so that no example finds the developer's keys, state or endpoints.
  const env = {
    HOME: home,
    OPA_BIN,
    PATH: [join(modules, ".bin"), dirname(process.execPath), process.env.PATH].join(delimiter),
  };
  return { cwd, env, encoding: "utf8", timeout: TIMEOUT_MILLISECONDS };
}

const linesOf = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => line.trimEnd());

function matches(expected, actual) {
  if (expected.length === 0) return actual.length === 0;
  if (expected[0] !== "...") return expected[0] === actual[0] && matches(expected.slice(1), actual.slice(1));
  return [...actual.keys(), actual.length].some((skipped) => matches(expected.slice(1), actual.slice(skipped)));
}

function runConsole({ body, place }, project) {
  const [before, ...exchanges] = body.split(/^\$ /m);
  expect(before, `${place}: a console block starts with a command`).toBe("");
  for (const exchange of exchanges) {
    const [, command, shown] = /^((?:.*\\\n)*.*)\n([\s\S]*)$/.exec(exchange);
    const { stdout, error } = spawnSync("sh", ["-c", `exec 2>&1\n${command}`], project);
    const [expected, actual] = [linesOf(shown), linesOf(stdout)];
    expect(error, `${place}: $ ${command}`).toBeUndefined();
    expect(matches(expected, actual) ? expected : actual, `${place}: $ ${command}`).toEqual(expected);
  }
}

function runBlock(block, project) {
  const { language, file, body, isManifest, place } = block;
  const path = join(project.cwd, file ?? (language === "js" ? "example.mjs" : "example.yaml"));
  if (isManifest) expect(() => compile(body, { file: path }), place).not.toThrow();
  if (file || language === "js") {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, body);
  }
  if (file) return;
  if (language === "console") runConsole(block, project);
  if (language === "js") {
    const { status, stderr } = spawnSync(process.execPath, [path], project);
    expect(status, `${place}: ${stderr}`).toBe(0);
  }
}

test.each(pages.filter((page) => blocksOf(page).length > 0))("the examples of %s", (page) => {
  const project = scratchProject();
  for (const block of blocksOf(page)) runBlock(block, project);
});

test.each([
  ["a ... c", "a b b c", true],
  ["a ... c", "a c", true],
  ["a ... c", "a c d", false],
  ["a", "a b", false],
  ["... b ...", "a c", false],
])("the lines %j against the output %j", (expected, actual, result) => {
  expect(matches(expected.split(" "), actual.split(" "))).toBe(result);
});
