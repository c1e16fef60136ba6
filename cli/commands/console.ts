import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { defaultHookState, MANIFEST_NAME, userManifest } from "../../integrations/local/places.js";
import { findProject } from "../../integrations/local/project.js";
import { locateState } from "../../runtime/location.js";
import { loadSecret, loadViewerToken } from "../../server/tokens.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { startConsole } from "../console-server.js";
import { defaultStates } from "../history.js";
import { wholeNumber } from "../options.js";
import { untilSignal } from "../serving.js";
import { type StateOptions, withStateOptions } from "../state.js";

const OPTIONS = [option("--port <number>", "0 for any that is free", wholeNumber(0, 65_535), 8485)];
type Options = ValuesOf<typeof OPTIONS> & StateOptions;

/** The one that the hook would use here. */
function findManifest(): string {
  const found = findProject(process.cwd(), homedir()).manifest ?? userManifest(homedir(), process.env);
  if (existsSync(found)) return found;
  throw new Error(`there is no ${MANIFEST_NAME} in or above this folder. Name a manifest, or try: ahc demo`);
}

async function openConsole(file: string = findManifest(), options: Options): Promise<void> {
  const location = locateState(options, process.env, defaultStates([file])[0] ?? defaultHookState());
  const operator = loadSecret("operator.token");
  // Nobody is given this agent's token: agents reach the store by their own hook, proxy or server.
  const tokens = { agent: randomUUID(), operator: operator.value, viewer: loadViewerToken()?.value };
  const server = await startConsole(file, location, tokens, options.port, { decides: false });
  await untilSignal(server, [
    `Open the console: ${server.signInLink()}`,
    `The link works once, within 15 minutes. After that, use the token in ${operator.file ?? operator.variable}.`,
    `Manifest: ${file}`,
    `Sessions: ${location.redis ? "Redis" : location.folder}`,
  ]);
}

export const command = withStateOptions(defineCommand("console", OPTIONS))
  .description("Open the web console: answer asks, follow sessions, and edit and try the policy.")
  .argument("[manifest]", "by default, that of this folder's hook, and likewise the sessions")
  .action(openConsole);
