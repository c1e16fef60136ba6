import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { getOrInsert } from "../../ir/maps.js";
import { Code, js, lines } from "./code.js";
import type { Helper } from "./shared.js";

/** The helpers that are not in `core`: their module in `dist/policy-helpers/`, and the library that it brings. */
const LARGE: Partial<Record<Helper, { readonly module: string; readonly library: string }>> = {
  compileRegex: { module: "regex", library: "re2js" },
  decimalSum: { module: "decimal", library: "big.js" },
  parseShell: { module: "shell", library: "unbash" },
};

const linked = new Map<string, Code>();

/** The comment that must go with a copy of a library's code. */
function licenceOf(library: string, require: NodeJS.Require): string {
  const entry = require.resolve(library);
  const folder = entry.slice(0, entry.lastIndexOf(join("node_modules", library))) + join("node_modules", library);
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name)) ?? "LICENSE";
  return `/*! ${library}\n${readFileSync(join(folder, file), "utf8").trim().replaceAll("*/", "* /")}\n*/`;
}

function bundle(wanted: readonly Helper[]): Code {
  const require = createRequire(import.meta.url);
  const { buildSync } = require("esbuild") as typeof import("esbuild");
  const folder = join(dirname(require.resolve("ahc-policy/package.json")), "dist", "policy-helpers");
  const libraries = wanted.flatMap((helper) => LARGE[helper]?.library ?? []);
  const imports = wanted.map((helper) => `import { ${helper} } from "./${LARGE[helper]?.module ?? "core"}.js";`);
  const { outputFiles } = buildSync({
    stdin: { contents: `${imports.join("\n")}\nhelpers = { ${wanted.join(", ")} };`, resolveDir: folder },
    absWorkingDir: folder,
    bundle: true,
    format: "iife",
    target: "es2023",
    // A library is too large to be read, and its path on this machine would stand in a comment.
    minify: libraries.length > 0,
    legalComments: "none",
    tsconfigRaw: {},
    write: false,
  });
  const texts = [...libraries.map((name) => licenceOf(name, require)), ...outputFiles.map(({ text }) => text.trim())];
  return lines([
    js`function library() {`,
    js`let helpers;`,
    ...texts.map((text) => new Code(text)),
    js`return helpers;`,
    js`}`,
  ]);
}

/** The function `library`, with these helpers and nothing that they do not need, from the libraries as installed. */
export function linkLibrary(wanted: readonly Helper[]): Code {
  return getOrInsert(linked, wanted.join(), () => bundle(wanted));
}
