import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const packageOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];

/** The text that must go with a copy of the package's code. */
export function licenceIn(folder) {
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${folder} has no licence file.`);
  return readFileSync(join(folder, file), "utf8").trim();
}
