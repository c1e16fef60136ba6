import { INSTALLED_FOLDER } from "../local/places.js";

export interface HookOptions {
  readonly user?: boolean;
  readonly observe?: boolean;
}

const BIN = `~/${INSTALLED_FOLDER}/dist/ahc.cjs`;
/** How 0.1.0's command ends. It ran the project's own copy of ahc, and kept the state in the project. */
const EARLIER = /\/ahc\.yaml" --state "\$\{CLAUDE_PROJECT_DIR:-\.\}\/\.ahc" \|\| exit 2$/;

const flags = ({ user, observe }: HookOptions): string => `${user ? " --user" : ""}${observe ? " --observe" : ""}`;

export const initCommand = (agent: string, options: HookOptions): string => `ahc init --${agent}${flags(options)}`;

/** The same on every machine. Any exit code but 2 lets the call through, so a missing Node or hook must end in that. */
export function hookCommand(agent: string, options: HookOptions): string {
  const missing = `ahc hook: it is not installed for this user. With ahc-policy installed, run: ${initCommand(agent, options)}`;
  const hook = `node ${BIN} hook --agent ${agent}${flags(options)}`;
  return `test -f ${BIN} || echo '${missing}' >&2; test -f ${BIN} && ${hook} || exit ${options.observe ? 0 : 2}`;
}

/** Whether `ahc init` wrote it, and so may replace it. */
export const isWrittenByInit = (command: string): boolean =>
  command.startsWith(`test -f ${BIN} `) || EARLIER.test(command);

/** Of a command, or of a file of settings, where its quotes are escaped. */
export const runsHook = (text: string): boolean => /\bahc(?:-policy|\.cjs)?(?:\\?["'])? hook\b/.test(text);
