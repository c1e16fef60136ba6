import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { packageFolder } from "../compiler/package-folder.js";
import { foldersUpFrom } from "../integrations/local/project.js";
import { shellWord } from "../integrations/local/shell-word.js";
import type { ServerTarget } from "../integrations/mcp/connect.js";
import { sha256 } from "../runtime/digest.js";
import { type ConfiguredServer, expanded, prefixOf, withProxy } from "../toolchain/init/mcp-config.js";
import type { ListedTool } from "../toolchain/init/tool-list.js";
import { printable } from "../toolchain/table.js";
import { counted } from "../toolchain/wording.js";
import { writeWhole } from "./files.js";
import { readText } from "./manifest.js";
import { warn } from "./print.js";
import { listServerTools } from "./server-tools.js";
import { proxyState } from "./state.js";

/** Whoever names such a file knows that it holds commands. Under another name it may pass for a list of tools. */
const CONFIGURATION =
  /^(?:\.?mcp(?:[-_.]?(?:config|settings|servers))?|claude_desktop_config|\.claude|opencode|settings)\.jsonc?$|^config\.toml$/;

/** With nobody to ask. A file in a repository may have come with a clone or a pull, so its commands are anyone's. */
function isUsersOwn(file: string): boolean {
  const folders = [resolve(file), realpathSync(file)].flatMap((path) => foldersUpFrom(dirname(path)));
  return CONFIGURATION.test(basename(file)) && !folders.some((folder) => existsSync(join(folder, ".git")));
}

/** Undefined where there is nobody to ask. */
async function confirm(question: string): Promise<boolean | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return /^y/i.test(await terminal.question(`${question} [y/N] `).finally(() => terminal.close()));
}

function targetOf({ command, url, headers, env, cwd }: ConfiguredServer): ServerTarget {
  const folders = { workspaceFolder: process.cwd(), CLAUDE_PROJECT_DIR: process.cwd(), userHome: homedir() };
  const fill = (text: string): string => expanded(text, { ...folders, ...process.env });
  const filled = (texts: object): Record<string, string> =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text)]));
  if (url) return { url: new URL(fill(url)), headers: new Headers(filled(headers)) };
  if (command.length === 0) throw new Error("it has no command and no url");
  return { command: command.map(fill), env: filled(env), cwd: cwd && fill(cwd) };
}

/** Starts each server, once the user has seen what that runs. One that fails is left out. */
export async function listConfigured(
  file: string,
  servers: readonly ConfiguredServer[],
  { seconds, yes }: { readonly seconds: number; readonly yes?: boolean },
): Promise<{ tools: ListedTool[]; listed: ConfiguredServer[] }> {
  console.error(`To list their tools, the servers of ${file} have to be started or contacted:`);
  for (const { name, command, url, env } of servers) {
    const variables = Object.keys(env).map((variable) => `${variable}=…`);
    console.error(
      printable(`  ${name}: ${url?.replace(/\?.*/, "?…") ?? [...variables, ...command.map(shellWord)].join(" ")}`),
    );
  }
  if (!(yes || ((await confirm("Go on?")) ?? isUsersOwn(file))))
    throw new Error("nothing was started. If you trust these commands, add --yes");
  const lists = await Promise.all(
    servers.map(async (server) => {
      try {
        const tools = await listServerTools(targetOf(server), seconds);
        return tools.map((tool) => ({ ...tool, name: prefixOf(server) + tool.name }));
      } catch (error) {
        warn(`the server ${JSON.stringify(server.name)} is left out: ${(error as Error).message}`);
        return [];
      }
    }),
  );
  return { tools: lists.flat(), listed: servers.filter((_, index) => lists[index]?.length) };
}

/** Puts the proxy before each server if the user agrees, and otherwise says how. */
export async function offerProxy(
  file: string,
  servers: readonly ConfiguredServer[],
  manifest: string,
  wrap?: boolean,
): Promise<void> {
  const open = servers.filter(({ isWrapped }) => !isWrapped);
  if (open.length === 0) return;
  // Only in one session does what one server returns taint the calls to another.
  const session = servers.length > 1 ? ["--session", `mcp-${sha256(resolve(file)).slice(0, 8)}`] : [];
  const proxy = ["node", join(packageFolder(), "dist", "ahc.cjs"), "proxy", resolve(manifest), ...session];
  const text = readText(file).replace(/^\uFEFF/, "");
  const isEditable = !/\.(?:toml|ya?ml)$/i.test(file);
  const what = `${counted(open.length, "server")} in ahc proxy`;
  if (isEditable && (wrap || (await confirm(`Edit ${file} to wrap ${what}?`)))) {
    writeWhole(
      file,
      open.reduce((edited, server) => withProxy(edited, server, proxy), text),
    );
    console.log(`Updated ${file}: wrapped ${what}.`);
    const end = `ahc sessions end ${session[1]} --state ${shellWord(proxyState())}`;
    if (session[1]) console.log(`They share one session. Once tainted it stays so, until you run: ${end}`);
    return;
  }
  const byHand = open.map(
    (server) =>
      `  ahc proxy ${[...proxy.slice(3), "--prefix", prefixOf(server)].map(shellWord).join(" ")} ${server.url ? "--url URL" : "-- COMMAND"}`,
  );
  console.log(
    `Nothing is guarded yet. To wrap ${what}, ${isEditable ? "run this again with --force --wrap, or " : ""}start each as:`,
  );
  console.log(byHand.join("\n"));
}
