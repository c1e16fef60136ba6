import type { Command } from "commander";
import { manifestJsonSchema } from "../../compiler/json-schema.js";

export function register(program: Command): void {
  program
    .command("schema")
    .description("Print the JSON Schema of a manifest, for editors.")
    .action(() => console.log(JSON.stringify(manifestJsonSchema(), null, 2)));
}
