import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The code runs from its source folder or from a bundle, at different depths below the package. */
export function packageFolder(folder: string = dirname(fileURLToPath(import.meta.url))): string {
  const found = existsSync(join(folder, "package.json")) || dirname(folder) === folder;
  return found ? folder : packageFolder(dirname(folder));
}
