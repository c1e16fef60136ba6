// Runs a benchmark of one of the interfaces: npm run bench -- NAME [ARGUMENTS]
// It is bundled as the package is, so that it times the code that users run.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { buildSync } from "esbuild";

const NAMES = [
  "engines",
  "sessions",
  "recording",
  "history",
  "hook",
  "proxy",
  "serve",
  "console",
  "redis",
  "scale",
  "programs",
  "frameworks",
  "extraction",
  "routing",
].filter((name) => existsSync(`bench/${name}.ts`));
const [name, ...rest] = process.argv.slice(2);
if (!NAMES.includes(name)) {
  console.error(`Usage: npm run bench -- ${NAMES.join("|")} [ARGUMENTS]`);
  process.exit(2);
}

execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
const { outputFiles } = buildSync({
  entryPoints: [`bench/${name}.ts`],
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
  write: false,
});
const { status } = spawnSync(process.execPath, ["--input-type=module", "-", ...rest], {
  input: outputFiles[0].text,
  stdio: ["pipe", "inherit", "inherit"],
});
process.exitCode = status ?? 1;
