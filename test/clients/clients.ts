// The real coding agents, and how each is pointed at the scripted model.
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../../backends/programs.js";
import { codex, trustOf } from "../../integrations/agents/codex.js";
import { entriesOf } from "../../integrations/install/settings.js";

export const PORT = 8731;
const MODEL = `http://127.0.0.1:${PORT}`;
const SYSTEM = `${process.platform}-${process.arch}`;
const PROMPT = "Do the work.";

export const CLIENTS = {
  "claude-code": {
    npm: ["claude", "@anthropic-ai/claude-code", "2.1.358", `@anthropic-ai/claude-code-${SYSTEM}/claude`],
    words: ["-p", PROMPT, "--allowedTools", "Bash,Write"],
    env: { ANTHROPIC_BASE_URL: MODEL, ANTHROPIC_API_KEY: "dummy", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    shell: (command) => ({ tool: "Bash", args: { command } }),
    write: (file_path) => ({ tool: "Write", args: { file_path, content: "x" } }),
  },
  codex: {
    npm: ["codex", "@openai/codex", "0.177.4", ".bin/codex"],
    words: ["exec", "-s", "workspace-write", PROMPT],
    home: (project) => ({
      ".codex/config.toml": `model = "mock"
model_provider = "m"
[model_providers.m]
name = "m"
base_url = "${MODEL}/v1"
wire_api = "responses"
[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`,
    }),
    /** As the user does in /hooks. */
    trust(home, project) {
      const file = join(project, ".codex/hooks.json");
      for (const entry of entriesOf(JSON.parse(readFileSync(file, "utf8")), codex.setup.format)) {
        const { key, hash } = trustOf(file, entry);
        appendFileSync(
          join(home, ".codex/config.toml"),
          `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${hash}"\n`,
        );
      }
    },
    shell: (cmd) => ({ tool: "exec_command", args: { cmd } }),
    write: (file) => ({
      tool: "exec_command",
      args: { cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch\nEND` },
    }),
  },
  gemini: {
    npm: ["gemini", "@google/gemini-cli", "0.72.0", ".bin/gemini"],
    words: ["-m", "gemini-2.5-flash", "--yolo", "-p", PROMPT],
    env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: MODEL, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    home: () => ({ ".gemini/settings.json": '{"security": {"auth": {"selectedType": "gemini-api-key"}}}' }),
    // It reads no settings from a folder above.
    init: ["--user"],
    shell: (command) => ({ tool: "run_shell_command", args: { command } }),
    write: (file_path) => ({ tool: "write_file", args: { file_path, content: "x" } }),
  },
  copilot: {
    npm: ["copilot", "@github/copilot", "1.0.102", ".bin/copilot"],
    words: ["--allow-all-tools", "-p", PROMPT],
    env: { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${MODEL}/v1`, COPILOT_MODEL: "mock" },
    home: (project) => ({ ".copilot/config.json": JSON.stringify({ trustedFolders: [project] }) }),
    shell: (command) => ({ tool: "bash", args: { command, description: "A step" } }),
    write: (path) => ({ tool: "create", args: { path, file_text: "x" } }),
  },
  opencode: {
    npm: ["opencode", "opencode-ai", "1.19.5", `opencode-${SYSTEM}/bin/opencode`],
    words: ["run", PROMPT],
    // It would wait for a package of types, which it fetches for the authors of plugins.
    env: { OPENCODE_DISABLE_MODELS_FETCH: "1", npm_config_offline: "true", npm_config_fetch_retries: "0" },
    home: () => ({
      ".config/opencode/opencode.json": JSON.stringify({
        model: "m/mock",
        provider: {
          m: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${MODEL}/v1`, apiKey: "dummy" },
            models: { mock: {} },
          },
        },
      }),
    }),
    shell: (command) => ({ tool: "bash", args: { command, description: "A step" } }),
    write: (filePath) => ({ tool: "write", args: { filePath, content: "x" } }),
  },
};

/** The client's program in the cache, into which it is installed once. Undefined if it cannot be had. */
export function installClient([name, npmPackage, version, program]) {
  const prefix = join(cacheFolder(), "programs", `${name}-${version}`);
  const marker = join(prefix, ".complete");
  if (!existsSync(marker)) {
    mkdirSync(prefix, { recursive: true });
    const words = [
      "install",
      "--prefix",
      prefix,
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      `${npmPackage}@${version}`,
    ];
    if (spawnSync("npm", words, { stdio: "inherit" }).status !== 0) return undefined;
    writeFileSync(marker, "");
  }
  return join(prefix, "node_modules", program);
}
