// What the hook keeps outside every project. Its client imports this, so it loads next to nothing.

import { join } from "node:path";
import { secretFile } from "../../runtime/key.js";

export const MANIFEST_NAME = "ahc.yaml";

/** The copy of ahc that agents run, from the user's home. Settings name it, so it is the same on every machine. */
export const INSTALLED_FOLDER = ".local/share/ahc/hook";

export const defaultHookState = (): string => secretFile("agents");

/** It applies in every project. */
export function userManifest(home: string, env: { readonly XDG_CONFIG_HOME?: string }): string {
  return join(env.XDG_CONFIG_HOME || join(home, ".config"), "ahc", MANIFEST_NAME);
}
