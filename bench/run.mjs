// Runs a benchmark of one of the interfaces: npm run bench -- NAME [ARGUMENTS]
// It is bundled as the package is, so that it times the code that users run.
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { buildSync } from "esbuild";

// Each benchmark says in a comment how it is run.
const NAMES = readdirSync("bench")
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) => /npm run bench -- (\w+)/.exec(readFileSync(`bench/${file}`, "utf8"))?.[1] ?? []);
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
