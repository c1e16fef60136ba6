// The hook imports this, so it loads nothing heavy.

import { dirname, resolve } from "node:path";
import type { Policy } from "../../ir/policy.js";
import { secretFile } from "../../runtime/key.js";

/** The folder of the programs that go with a manifest. */
export function registryOf(manifest: string, policy?: Policy): string {
  return resolve(dirname(manifest), policy?.programs?.registry ?? "ahc-programs");
}

export function signingKeyFile(): string {
  return resolve(process.env.AHC_PROGRAM_KEY_FILE || secretFile("program.key"));
}
