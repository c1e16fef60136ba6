import { applyEdits, modify } from "jsonc-parser";
import { type Dict, isDict, member } from "../../ir/data.js";

/** A server in a client's configuration, with its variables as they were written. */
export interface ConfiguredServer {
  readonly name: string;
  /** Where its entry stands in the file. */
  readonly path: readonly string[];
  readonly entry: Dict;
  /** Empty for one that has a `url`. */
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd?: string;
  readonly url?: string;
  readonly headers: Readonly<Record<string, string>>;
  /** The proxy stands before it already. `command` or `url` is that of the server itself. */
  readonly isWrapped: boolean;
}

/** Most clients, then VS Code, Codex, Zed and OpenCode. */
const SECTIONS = [["mcpServers"], ["servers"], ["mcp", "servers"], ["mcp_servers"], ["context_servers"], ["mcp"], []];

const textsIn = (value: unknown): Record<string, string> =>
  Object.fromEntries(Object.entries(isDict(value) ? value : {}).map(([key, text]) => [key, String(text)]));
const urlOf = (entry: unknown): unknown =>
  member(entry, "url") ?? member(entry, "httpUrl") ?? member(entry, "serverUrl");
const isServer = (entry: unknown): boolean =>
  [member(entry, "command") ?? urlOf(entry)].flat().some((word) => typeof word === "string");

function toServer(name: string, path: readonly string[], entry: Dict): ConfiguredServer {
  const words = [entry.command ?? [], entry.args ?? []].flat().map(String);
  const env = textsIn(entry.env ?? entry.environment);
  const isWrapped = words.some(
    (word, index) => /(?:^|[\\/])ahc(?:-policy|\.cjs)?$/.test(word) && words[index + 1] === "proxy",
  );
  const after = (flag: string): string[] => words.filter((_, index) => isWrapped && words[index - 1] === flag);
  const moved = after("--header-env").map((pair) =>
    pair.split("=").map((part, at) => (at ? (env[part] ?? `\${${part}}`) : part)),
  );
  const url = after("--url")[0] ?? (words.length === 0 ? (urlOf(entry) as string | undefined) : undefined);
  return {
    name,
    path: [...path, name],
    entry,
    command: url ? [] : words.slice(isWrapped ? words.indexOf("--") + 1 : 0),
    env,
    cwd: typeof entry.cwd === "string" ? entry.cwd : undefined,
    url,
    headers: { ...textsIn(entry.headers ?? entry.http_headers), ...Object.fromEntries(moved) },
    isWrapped,
  };
}

/** The servers that are switched on in `.mcp.json` or its like. Undefined for any other file. */
export function serversIn(value: unknown): ConfiguredServer[] | undefined {
  for (const path of SECTIONS) {
    const section = path.reduce(member, value);
    const entries = Object.entries(isDict(section) ? section : {});
    // At the top of a file, only a command tells a server from something else.
    const isSection = entries.some(([, entry]) => isServer(entry) && (path.length > 0 || member(entry, "command")));
    if (!isSection) continue;
    return entries
      .filter(([, entry]) => member(entry, "disabled") !== true && member(entry, "enabled") !== false)
      .map(([name, entry]) => toServer(name, path, isDict(entry) ? entry : {}));
  }
  return undefined;
}

/** As Claude Code names a server's tools, so that one manifest serves the hook and the proxy. */
export function prefixOf({ name }: ConfiguredServer): string {
  return `mcp__${name.replace(/[^\w-]/g, "_")}__`;
}

/** Fills in `${NAME}`, `${NAME:-default}`, `${env:NAME}` and `{env:NAME}`. */
export function expanded(text: string, variables: Readonly<Record<string, string | undefined>>): string {
  return text.replace(/(?:\$\{(?:env:)?|\{env:)([^}]+?)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
    const value = variables[name] || fallback;
    if (value === undefined) throw new Error(`the variable ${name} is not set`);
    return value;
  });
}

/** The file with the proxy before this server. `proxy` is its command, up to the server's own. Comments stay. */
export function withProxy(text: string, server: ConfiguredServer, proxy: readonly string[]): string {
  const { entry, path, url, env } = server;
  // A header may hold a secret, which a command line would show to everyone on the machine.
  const headers = Object.entries(server.headers).map(([name, value], index) => [name, `MCP_HEADER_${index}`, value]);
  const passed = headers.flatMap(([name, variable]) => ["--header-env", `${name}=${variable}`]);
  const words = [
    ...proxy,
    "--prefix",
    prefixOf(server),
    ...(url ? ["--url", url, ...passed] : ["--", ...server.command]),
  ];
  const isOneList = Array.isArray(entry.command) || entry.type === "remote";
  const variables = { ...env, ...Object.fromEntries(headers.map((header) => header.slice(1))) };
  const changes = {
    ...(url && { url: undefined, httpUrl: undefined, serverUrl: undefined, headers: undefined }),
    ...(url && entry.type !== undefined && { type: isOneList ? "local" : "stdio" }),
    ...(isOneList ? { command: words } : { command: words[0], args: words.slice(1) }),
    ...(headers.length > 0 && { [isOneList ? "environment" : "env"]: variables }),
  };
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  return Object.entries(changes).reduce(
    (edited, [key, value]) => applyEdits(edited, modify(edited, [...path, key], value, { formattingOptions })),
    text,
  );
}
