import { join, parse } from "node:path";
import { buildPolicy, IR_FILE } from "../../backends/built.js";
import { factList } from "../../backends/fact-list.js";
import { loadBackend } from "../../backends/index.js";
import { BACKEND_NAMES } from "../../backends/names.js";
import { policyToText } from "../../ir/serialise.js";
import { clip } from "../../toolchain/wording.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { writeWhole } from "../files.js";
import { readPolicy } from "../manifest.js";
import { BACKEND } from "../options.js";

const OPTIONS = [
  option("--backend <name>", BACKEND.description, BACKEND_NAMES, "typescript"),
  option("-o, --output <folder>", "where the files go (default: <stem>_compiled)"),
  option("--emit <what>", "only the IR, printed unless a folder is given", ["ir"]),
];
type Options = ValuesOf<typeof OPTIONS>;

const MAX_FACT_WIDTH = 160;

async function build(manifest: string, { backend, output, emit }: Options): Promise<void> {
  const policy = readPolicy(manifest);
  if (emit && !output) {
    process.stdout.write(policyToText(policy));
    return;
  }
  const folder = output ?? `${parse(manifest).name}_compiled`;
  const files = emit ? { [IR_FILE]: policyToText(policy) } : await buildPolicy(policy, backend);
  for (const [name, content] of Object.entries(files)) writeWhole(join(folder, name), content);
  console.log(`Wrote ${Object.keys(files).join(", ")} to ${folder}`);
  if (emit) return;
  const facts = (await loadBackend(backend)).derivedFacts(policy);
  const shown = factList(facts).map((fact) => clip(`  ${fact}`, MAX_FACT_WIDTH, "…"));
  console.log(
    facts.length > 0 ? ["Derived facts, computed before the engine runs:", ...shown].join("\n") : "Derived facts: none",
  );
}

export const command = defineCommand("build", OPTIONS)
  .description("Compile a manifest to a backend's files.")
  .argument("<manifest>")
  .action(build);
