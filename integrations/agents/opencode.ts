// OpenCode has plugins in place of hooks. Ours passes each event on to `ahc hook`, and throws to stop a call.

import { join } from "node:path";
import type { Dict } from "../../ir/data.js";
import { type Account, type Agent, type HookEvent, TIMEOUT_SECONDS, type ToolUse } from "./agent.js";
import { dict, optionalText, promptOf, text } from "./fields.js";
import { patchCalls } from "./patch.js";
import { renamed, shell, type ToolTable, translate } from "./tools.js";

const FILE = { filePath: "file_path" };
const TOOLS: ToolTable = {
  bash: shell("workdir"),
  read: renamed("Read", FILE),
  write: renamed("Write", FILE),
  edit: renamed("Edit", { ...FILE, oldString: "old_string", newString: "new_string" }),
  apply_patch: ({ patchText }) => patchCalls(patchText),
  grep: renamed("Grep", { include: "glob" }),
  glob: "Glob",
  list: "LS",
  lsp: "LSP",
  webfetch: "WebFetch",
  websearch: "WebSearch",
  codesearch: "WebSearch",
  task: "Agent",
  skill: "Skill",
  todowrite: "TodoWrite",
  todoread: "TodoRead",
  // It stands in for a call that OpenCode could not read, and runs nothing.
  invalid: "TodoRead",
  question: "AskUserQuestion",
  plan_enter: "EnterPlanMode",
  plan_exit: "ExitPlanMode",
  list_mcp_resources: "ListMcpResourcesTool",
  read_mcp_resource: "ReadMcpResourceTool",
};

const source = (command: string): string => `// Written by \`ahc init --opencode\`. It has ahc decide each tool call.
import { execFile } from "node:child_process";

const COMMAND = ${JSON.stringify(command)};

export const Ahc = async ({ client, directory }) => {
  async function hook(event) {
    const output = await new Promise((resolve, reject) => {
      const done = (error, stdout, stderr) => (error ? reject(new Error(stderr.trim() || error.message)) : resolve(stdout));
      const child = execFile("sh", ["-c", COMMAND], { cwd: directory, timeout: ${TIMEOUT_SECONDS * 1000} }, done);
      child.stdin.on("error", () => {}).end(JSON.stringify({ ...event, directory }));
    });
    const { denial, notice } = JSON.parse(output || "{}");
    if (denial) throw new Error(denial);
    if (!notice) return;
    console.error(notice);
    client?.tui?.showToast({ body: { message: notice, variant: "warning" } }).catch(() => {});
  }

  // A sub-agent has a session of its own, and shares the taint of the one that it descends from.
  const roots = new Map();
  async function rootOf(id) {
    if (roots.has(id)) return roots.get(id);
    const request = { path: { id }, throwOnError: true };
    const parent = (await client?.session?.get(request))?.data?.parentID;
    if (!parent) {
      const messages = (await client?.session?.messages(request))?.data ?? [];
      const hasResults = messages.some(({ parts }) => parts.some(({ state }) => state?.status === "completed"));
      await hook({ event: "start", session: id, hasResults });
    }
    roots.set(id, parent ? await rootOf(parent) : id);
    return roots.get(id);
  }

  async function send(event, { sessionID, tool, callID }, fields) {
    const session = await rootOf(sessionID);
    await hook({ event, session, subAgent: session === sessionID ? undefined : sessionID, tool, callID, ...fields });
  }

  const isTyped = (part) => part.type === "text" && !part.synthetic;
  return {
    "chat.message": (input, { parts }) =>
      send("prompt", input, {
        prompt: parts.filter(isTyped).map((part) => part.text).join("\\n"),
        attachments: parts.filter((part) => !isTyped(part)).map((part) => part.text ?? part.filename ?? part.type),
      }),
    "tool.execute.before": (input, { args }) => send("call", input, { args }),
    "tool.execute.after": (input, result) =>
      send("result", input, { args: input.args, output: result?.output ?? result, exit: result?.metadata?.exit }),
  };
};
`;

function readEvent(event: Dict): HookEvent {
  const origin: Omit<ToolUse, "calls"> = {
    session: text(event, "session"),
    subAgent: optionalText(event, "subAgent"),
    cwd: optionalText(event, "directory"),
  };
  const use = (tool = text(event, "tool")): ToolUse => ({
    ...origin,
    id: optionalText(event, "callID"),
    // An MCP tool is called SERVER_TOOL.
    calls: translate(TOOLS, tool, dict(event, "args"), tool.replace(/^([^_]+)_/, "mcp__$1__")),
  });
  switch (event.event) {
    case "start":
      return { kind: "start", ...origin, carriesHistory: event.hasResults === true };
    case "prompt":
      return { kind: "prompt", ...origin, text: promptOf(event), attachments: [event.attachments ?? []].flat() };
    case "call":
      return { kind: "call", ...use() };
    case "result":
      return { kind: "result", ...use(), output: event.output, error: event.exit !== undefined && event.exit !== 0 };
  }
  throw new Error(`the event ${JSON.stringify(event.event)} is not known`);
}

const userFolder = ({ home, env }: Account): string => join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");

export const opencode: Agent = {
  title: "OpenCode",
  canAsk: false,
  readEvent,
  writeStop: ({ reason }) => ({ denial: reason }),
  writePass: () => ({}),
  writeNotice: (notice) => ({ notice }),
  settingsFiles: (folders, account) =>
    [...folders.map((folder) => join(folder, ".opencode")), userFolder(account)].flatMap((folder) =>
      ["plugins/ahc.js", "opencode.json", "opencode.jsonc"].map((name) => join(folder, name)),
    ),
  // Another plugin could change a call's arguments after ours has seen them.
  anySettingsFile: /\/opencode\.jsonc?$|\/(?:\.|\.config\/)opencode\/plugins?(?:\/|$)/i,
  setup: {
    projectFiles: [{ path: ".opencode/plugins/ahc.js", reachesDown: true }],
    userFile: (account) => join(userFolder(account), "plugins", "ahc.js"),
    format: { source, commandIn: (text) => JSON.parse(/^const COMMAND = (".*");/m.exec(text)?.[1] ?? '""') },
    probe: (session, directory, filePath) => ({
      event: "call",
      session,
      directory,
      tool: "write",
      args: { filePath, content: "" },
    }),
  },
};
