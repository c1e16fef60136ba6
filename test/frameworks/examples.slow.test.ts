import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { AGENT } from "../serve/support.js";
import { projectPath } from "../support/cli.js";
import { EXAMPLE_OUTPUT, onServer, STOPPED_OUTPUT } from "./scenarios.js";

test.each(["ai-sdk", "openai-agents", "langchain", "langgraph", "claude-agent-sdk", "client"])(
  "the example %s runs",
  async (name) => {
    const env = { PATH: process.env.PATH, AHC_URL: (await onServer()).url, AHC_AGENT_TOKEN: AGENT };
    const { stdout } = await promisify(execFile)(process.execPath, [projectPath(`examples/${name}.mjs`)], { env });
    expect(stdout).toBe(name === "client" ? STOPPED_OUTPUT : EXAMPLE_OUTPUT);
  },
);
