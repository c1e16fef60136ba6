// The CommonJS bundles of the command line. An ES module would add a fifth to the time that Node takes to start.
import { execFileSync } from "node:child_process";
import { basename } from "node:path";
import { build } from "esbuild";

export const commonJs = {
  bundle: true,
  minify: true,
  format: "cjs",
  platform: "node",
  mainFields: ["module", "main"],
  target: "node20",
  logLevel: "warning",
  metafile: true,
  write: false,
};

/** `main.ts` sends whatever needs more to the whole program. */
const leaveOutLazyImports = {
  name: "leave-out-lazy-imports",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path, external: true } : null,
    );
  },
};

export async function bundleQuickValidate(define) {
  const bundle = await build({
    ...commonJs,
    entryPoints: { validate: "cli/quick-validate.ts" },
    outdir: "dist",
    entryNames: "chunks/quick-[name]-[hash]",
    banner: {
      js: '(function (require, __filename) {"use strict";const MODULE_URL = require("node:url").pathToFileURL(__filename).href;',
    },
    footer: { js: "})" },
    define: { ...define, "import.meta.url": "MODULE_URL" },
    plugins: [leaveOutLazyImports],
  });
  const [{ path }] = bundle.outputFiles;
  return { ...bundle, path, name: `./chunks/${basename(path)}` };
}

/** The package's `bin`. */
export function bundleCommand(define) {
  return build({
    ...commonJs,
    entryPoints: { ahc: "cli/main.ts" },
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    external: ["./program.js"],
    define: { ...define, "import.meta.url": "__filename" },
  });
}

/** V8 keeps the code of the functions that have run, so this is taken after a manifest has been checked. */
export function codeCacheAfterValidating(bundle, manifest) {
  const program = `
    import { runPrecompiled } from "./dist/precompiled.js";
    const script = runPrecompiled(${JSON.stringify(bundle)});
    console.log = () => {};
    process.once("beforeExit", () => process.stdout.write(script.createCachedData()));`;
  const words = ["--input-type=module", "--eval", program, "validate", manifest];
  return execFileSync(process.execPath, words, { maxBuffer: 2 ** 26 });
}
