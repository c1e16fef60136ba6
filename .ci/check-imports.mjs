// Fails when a folder imports from one that it may not know of. Type imports count too.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const core = ["ir", "compiler", "backends", "runtime"];
const mayImport = {
  ir: [],
  compiler: ["ir"],
  backends: ["ir"],
  runtime: ["ir"],
  equivalence: core,
  toolchain: [...core, "equivalence"],
  integrations: core,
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
