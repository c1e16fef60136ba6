// Bundles the command and the library into dist/. `--types` adds declarations, and `--clean` empties dist/ first.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { bundleCommand, bundleQuickValidate, codeCacheAfterValidating } from "./bundle-command.mjs";
import { bundleHookParts, bundleHookStart } from "./bundle-hook.mjs";
import { bundleLibrary } from "./bundle-library.mjs";
import { licenceIn, packageOf } from "./packages.mjs";

const { values: flags } = parseArgs({ options: { types: { type: "boolean" }, clean: { type: "boolean" } } });

/** A program that runs from dist/ during a build, or a second build, never sees half a file. */
function publish(path, contents) {
  if (existsSync(path) && readFileSync(path).equals(Buffer.from(contents))) return;
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, contents);
  renameSync(draft, path);
}

function emitTypes() {
  const manifest = createRequire(import.meta.url).resolve("typescript/package.json");
  const tsc = join(dirname(manifest), JSON.parse(readFileSync(manifest, "utf8")).bin.tsc);
  execFileSync(process.execPath, [tsc, "--project", ".ci/tsconfig.types.json"], { stdio: ["ignore", 2, 2] });
}

/** Loading these file by file would take most of a short command's time. Other packages stay outside. */
const BUNDLED = ["big.js", "chevrotain", "zod", "js-yaml", "re2js", "unbash"];

const leavePackagesOut = {
  name: "leave-packages-out",
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w@]/ }, ({ path, importer, kind }) => {
      const isBundled =
        kind === "entry-point" || BUNDLED.includes(packageOf(path)) || importer.includes("node_modules");
      return isBundled ? undefined : { path, external: true };
    });
  },
};

function licences(bundles) {
  const outputs = bundles.flatMap(({ metafile }) => Object.values(metafile.outputs));
  const files = outputs.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return [...folders]
    .sort()
    .map((folder) => `${folder.split("node_modules/").at(-1)}\n\n${licenceIn(folder)}\n`)
    .join("\n---\n\n");
}

const define = { AHC_VERSION: JSON.stringify(JSON.parse(readFileSync("package.json", "utf8")).version) };
const quickValidate = await bundleQuickValidate(define);
define.AHC_QUICK_VALIDATE = JSON.stringify(quickValidate.name);
const [modules, command, hookParts, library] = await Promise.all([
  build({
    entryPoints: {
      ahc: "cli/main.ts",
      program: "cli/program.ts",
      precompiled: "cli/precompiled.ts",
      index: "index.ts",
      runtime: "runtime.ts",
      schema: "compiler/json-schema.ts",
      "hook/compile": "integrations/claude-code/cache/compile.ts",
    },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    plugins: [leavePackagesOut],
    define,
    chunkNames: "chunks/[name]-[hash]",
    logLevel: "warning",
    metafile: true,
    write: false,
  }),
  bundleCommand(define),
  bundleHookParts(),
  bundleLibrary(),
]);
const bundles = [modules, quickValidate, command, ...hookParts];
bundles.push(await bundleHookStart(bundles.flatMap(({ outputFiles }) => outputFiles)));
const outputFiles = bundles.flatMap((bundle) => bundle.outputFiles);

if (flags.clean) rmSync("dist", { recursive: true, force: true });
publish("dist/typescript-library.json", library);
publish("dist/THIRD_PARTY_LICENSES.txt", licences(bundles));
// Chunks go first, so that an entry point never names one that is not there yet.
const isChunk = ({ path }) => dirname(path).endsWith("chunks");
for (const { path, contents } of outputFiles.toSorted((left, right) => isChunk(right) - isChunk(left))) {
  publish(path, contents);
}
for (const file of ["dist/ahc.cjs", "dist/ahc.js"]) chmodSync(file, 0o755);
const { manifestJsonSchema } = await import("../dist/schema.js");
publish("dist/manifest.schema.json", `${JSON.stringify(manifestJsonSchema(), null, 2)}\n`);
const codeCache = (await import("../dist/precompiled.js")).codeCacheOf(quickValidate.path);
if (!existsSync(codeCache)) publish(codeCache, codeCacheAfterValidating(quickValidate.path, "manifests/support.yaml"));
if (flags.types) emitTypes();
