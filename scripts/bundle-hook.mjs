// Claude Code starts the hook for every tool call, so it has bundles of its own: CommonJS, which starts sooner than
// ES modules, and in parts that `start.cjs` loads from V8's code cache when they are first needed.
import { createHash } from "node:crypto";
import { relative } from "node:path";
import { build } from "esbuild";
import { commonJs } from "./bundle-command.mjs";

const PARTS = {
  answer: "integrations/claude-code/answer.ts",
  regex: "ir/regex.ts",
  shell: "integrations/claude-code/shell-part.ts",
  tldts: "tldts",
  yaml: "js-yaml",
};

/** What stands in for a module in every part but its own. */
const DEFERRED = {
  "ir/regex.ts": 'export const compileRegex = (pattern) => require("regex").compileRegex(pattern);',
  "parsed/shell/parse.ts": 'export const parseShell = (text, folders) => require("shell").parseShell(text, folders);',
  "runtime/provenance/libraries.ts": 'export const tldts = () => require("tldts"), yaml = () => require("yaml");',
};

const deferParts = {
  name: "defer-parts",
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z]+$/ }, ({ path, kind }) =>
      kind === "require-call" && path in PARTS ? { path, external: true } : undefined,
    );
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const contents = DEFERRED[relative(".", path).replaceAll("\\", "/")];
      return contents && { contents };
    });
  },
};

const common = { ...commonJs, outdir: "dist/hook" };

export function bundleHookParts() {
  const wrapped = { ...common, banner: { js: "(function (require, module) {" }, footer: { js: "})" } };
  const { answer, ...deferred } = PARTS;
  return Promise.all([
    build({ ...wrapped, entryPoints: { answer }, plugins: [deferParts] }),
    build({ ...wrapped, entryPoints: deferred }),
  ]);
}

/** `files` are the rest of the build. A policy that another build has cached is compiled again. */
export function bundleHookStart(files) {
  const digest = files.reduce((hash, { contents }) => hash.update(contents), createHash("sha256")).digest("hex");
  return build({
    ...common,
    entryPoints: { start: "integrations/claude-code/start.ts" },
    outExtension: { ".js": ".cjs" },
    define: { AHC_BUILD: JSON.stringify(digest) },
  });
}
