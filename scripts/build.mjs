// Builds dist/. For Node only this project's own code is bundled: every library is loaded from node_modules.
// `--clean` first removes what earlier builds left there.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { buildConsole } from "./build-console.mjs";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const common = {
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20",
  outdir: "dist",
  define: { AHC_VERSION: JSON.stringify(version) },
  logLevel: "warning",
};

if (process.argv.includes("--clean")) rmSync("dist", { recursive: true, force: true });

const [{ metafile }] = await Promise.all([
  build({
    ...common,
    entryPoints: {
      index: "index.ts",
      runtime: "runtime.ts",
      ai: "ai.ts",
      client: "client.ts",
      "openai-agents": "openai-agents.ts",
      langchain: "langchain.ts",
      langgraph: "langgraph.ts",
      "claude-agent-sdk": "claude-agent-sdk.ts",
      toolchain: "toolchain.ts",
      program: "cli/program.ts",
      once: "integrations/hook/once.ts",
      resident: "integrations/hook/resident.ts",
      "output-worker": "server/outputs/worker.ts",
      "authoring-worker": "cli/authoring-worker.ts",
      "program-worker": "programs/sandbox/worker.ts",
      schema: "compiler/json-schema.ts",
    },
    splitting: true,
    metafile: true,
    chunkNames: "chunks/[name]-[hash]",
  }),
  // The package's `bin` is CommonJS, because Node takes a fifth longer to start an ES module.
  build({
    ...common,
    entryPoints: { ahc: "cli/main.ts" },
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    external: ["./program.js"],
  }),
  // What backends/typescript/link.ts gives to generated policies.
  build({
    ...common,
    entryPoints: {
      core: "backends/typescript/library/core.ts",
      decimal: "ir/decimal.ts",
      regex: "ir/regex.ts",
      shell: "parsed/shell/parse.ts",
    },
    outdir: "dist/policy-helpers",
    platform: "neutral",
  }),
  buildConsole(),
]);

// What `ahc init` copies out of the project for the hook: integrations/install/program.ts.
const hookFiles = new Set(["dist/resident.js", "dist/once.js"]);
const hookLibraries = new Set();
for (const file of hookFiles) {
  for (const { path, external } of metafile.outputs[file].imports) {
    if (!external) hookFiles.add(path);
    else if (!path.startsWith("node:")) hookLibraries.add(/^(?:@[^/]+\/)?[^/]+/.exec(path)[0]);
  }
}
writeFileSync("dist/hook.json", JSON.stringify({ files: [...hookFiles], libraries: [...hookLibraries] }));

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "scripts/tsconfig.types.json"], {
  stdio: "inherit",
});

const { manifestJsonSchema } = await import("../dist/schema.js");
writeFileSync("dist/manifest.schema.json", `${JSON.stringify(manifestJsonSchema(), null, 2)}\n`);
