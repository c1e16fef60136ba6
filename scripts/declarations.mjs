import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const RELATIVE_IMPORT = /(?:from |import\()"(\.\.?\/[^"]+)\.js"/g;

/** The declaration files that the named entry points reach. The others speak of libraries that users do not get. */
export async function declarations(entries) {
  const manifest = createRequire(import.meta.url).resolve("typescript/package.json");
  const tsc = join(dirname(manifest), JSON.parse(readFileSync(manifest, "utf8")).bin.tsc);
  const folder = mkdtempSync(join(tmpdir(), "ahc-types-"));
  try {
    await promisify(execFile)(process.execPath, [tsc, "--project", "scripts/tsconfig.types.json", "--outDir", folder]);
    const reached = new Set(entries);
    const files = [];
    for (const name of reached) {
      const contents = readFileSync(join(folder, `${name}.d.ts`), "utf8");
      for (const [, specifier] of contents.matchAll(RELATIVE_IMPORT)) reached.add(join(dirname(name), specifier));
      files.push({ path: join("dist", "types", `${name}.d.ts`), contents });
    }
    return files;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
