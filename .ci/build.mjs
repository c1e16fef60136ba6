// Bundles the command and the library into dist/. `--types` adds declarations, and `--clean` empties dist/ first.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { bundleLibrary } from "./bundle-library.mjs";

const { values: flags } = parseArgs({ options: { types: { type: "boolean" }, clean: { type: "boolean" } } });

/** A program that runs from dist/ during a build, or a second build, never sees half a file. */
function publish(path, contents) {
  if (existsSync(path) && readFileSync(path).equals(contents)) return;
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

if (flags.clean) rmSync("dist", { recursive: true, force: true });
publish("dist/typescript-library.json", Buffer.from(await bundleLibrary()));

const { outputFiles } = await build({
  entryPoints: { ahc: "cli/main.ts", index: "index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  chunkNames: "chunks/[name]-[hash]",
  logLevel: "warning",
  write: false,
});
// Chunks go first, so that an entry point never names one that is not there yet.
const isChunk = ({ path }) => dirname(path).endsWith("chunks");
for (const { path, contents } of outputFiles.toSorted((left, right) => isChunk(right) - isChunk(left))) {
  publish(path, contents);
}
chmodSync("dist/ahc.js", 0o755);
if (flags.types) emitTypes();
