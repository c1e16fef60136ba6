import { manifestJsonSchema } from "../../compiler/json-schema.js";
import { defineCommand } from "../command.js";

export const command = defineCommand("schema")
  .description("Print the JSON Schema of a manifest, for editors.")
  .action(() => console.log(JSON.stringify(manifestJsonSchema(), null, 2)));
