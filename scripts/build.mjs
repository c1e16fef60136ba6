// Bundles the command and the library into dist/. `--clean` then removes what earlier builds left there.
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { bundleCommand, bundleQuickValidate, codeCacheAfterValidating } from "./bundle-command.mjs";
import { bundleHookParts, bundleHookStart } from "./bundle-hook.mjs";
import { bundleLibrary } from "./bundle-library.mjs";
import { declarations } from "./declarations.mjs";
import { licenceIn, packageOf } from "./packages.mjs";

const { values: flags } = parseArgs({ options: { clean: { type: "boolean" } } });

const published = new Set();

/** A program that runs from dist/ during a build, or a second build, never sees half a file. */
function publish(path, contents) {
  published.add(resolve(path));
  if (existsSync(path) && readFileSync(path).equals(Buffer.from(contents))) return;
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, contents);
  renameSync(draft, path);
}

function removeUnpublished(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = resolve(folder, entry.name);
    if (entry.isDirectory()) removeUnpublished(path);
    else if (!published.has(path)) rmSync(path);
  }
}

/** The package's `exports`. */
const ENTRIES = ["index", "runtime", "ai"];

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
const [modules, command, hookParts, library, types] = await Promise.all([
  build({
    entryPoints: {
      program: "cli/program.ts",
      precompiled: "cli/precompiled.ts",
      ...Object.fromEntries(ENTRIES.map((name) => [name, `${name}.ts`])),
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
  declarations(ENTRIES),
]);
const bundles = [modules, quickValidate, command, ...hookParts];
bundles.push(await bundleHookStart(bundles.flatMap(({ outputFiles }) => outputFiles)));
const outputFiles = [...bundles.flatMap((bundle) => bundle.outputFiles), ...types];

publish("dist/typescript-library.json", library);
publish("dist/THIRD_PARTY_LICENSES.txt", licences(bundles));
// Chunks go first, so that an entry point never names one that is not there yet.
const isChunk = ({ path }) => dirname(path).endsWith("chunks");
for (const { path, contents } of outputFiles.toSorted((left, right) => isChunk(right) - isChunk(left))) {
  publish(path, contents);
}
chmodSync("dist/ahc.cjs", 0o755);
const { manifestJsonSchema } = await import("../dist/schema.js");
publish("dist/manifest.schema.json", `${JSON.stringify(manifestJsonSchema(), null, 2)}\n`);
const codeCache = (await import("../dist/precompiled.js")).codeCacheOf(quickValidate.path);
if (existsSync(codeCache)) published.add(codeCache);
else publish(codeCache, codeCacheAfterValidating(quickValidate.path, "manifests/support.yaml"));
if (flags.clean) removeUnpublished("dist");
