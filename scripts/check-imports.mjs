// Fails when a folder imports from one that it may not know of. Type imports count too.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const base = ["parsed", "ir"];
const core = [...base, "compiler", "backends", "runtime"];
const mayImport = {
  parsed: [],
  ir: ["parsed"],
  compiler: base,
  backends: base,
  runtime: base,
  analysis: core,
  equivalence: core,
  toolchain: [...core, "analysis", "equivalence"],
  integrations: core,
  server: [...core, "toolchain"],
};

for (const [folder, allowed] of Object.entries(mayImport).filter(([name]) => existsSync(name))) {
  for (const name of readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".ts"))) {
    const file = join(folder, name);
    for (const [, specifier] of readFileSync(file, "utf8").matchAll(/(?:from|import)\s*\(?\s*"(\.\.?\/[^"]+)"/g)) {
      const [target] = join(dirname(file), specifier).split(sep);
      if (target === folder || allowed.includes(target)) continue;
      console.error(`${file}: ${folder}/ may not import ${specifier}`);
      process.exitCode = 1;
    }
  }
}
