import { dirname, join, relative, sep } from "node:path";
import * as z from "zod";
import { manifestSchema } from "./document/schema.js";
import { packageFolder } from "./package-folder.js";

/** The v2 document for editors. Draft 7 is the one that all of them read. */
export function manifestJsonSchema(): object {
  const asWritten = manifestSchema.extend({ version: z.literal(["2.0", 2]) });
  return z.toJSONSchema(asWritten.meta({ title: "ahc world manifest" }), { target: "draft-7" });
}

/** The first line for a new manifest at `file`, which points an editor at the installed JSON Schema. */
export function schemaPointer(file: string): string {
  const path = relative(dirname(file), join(packageFolder(), "dist", "manifest.schema.json"));
  return `# yaml-language-server: $schema=${encodeURI(path.replaceAll(sep, "/"))}`;
}
