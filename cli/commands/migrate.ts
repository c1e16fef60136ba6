import { dirname, join, parse } from "node:path";
import type { Command } from "commander";
import { renderDiagnostic } from "../../compiler/diagnostics/render.js";
import { migrateManifest } from "../../compiler/migrate/index.js";
import { writeNew } from "../files.js";
import { checkText, readText } from "../manifest.js";

function migrate(file: string, options: { output?: string; force?: boolean }): void {
  const target = options.output ?? join(dirname(file), `${parse(file).name}_v2.yaml`);
  const text = readText(file);
  for (const warning of checkText(text, file).warnings) console.error(`${renderDiagnostic(warning)}\n`);
  writeNew(target, migrateManifest(text, file, target), options.force);
  console.log(`Wrote ${target}`);
}

export function register(program: Command): void {
  program
    .command("migrate")
    .description("Rewrite a manifest of an older dialect as v2, with its comments.")
    .argument("<manifest>")
    .option("-o, --output <file>", "where to write it (default: <stem>_v2.yaml beside the manifest)")
    .option("--force", "overwrite the file if it exists")
    .action(migrate);
}
