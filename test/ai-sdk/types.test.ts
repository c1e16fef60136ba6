import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { projectPath } from "../support/cli.js";

test("guarded tools keep their types", () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2024 --types node";
  const args = [
    projectPath("node_modules/typescript/bin/tsc"),
    ...flags.split(" "),
    "test/ai-sdk/typed-agent.ts",
    "test/frameworks/typed-agents.ts",
  ];
  expect(spawnSync(process.execPath, args, { cwd: projectPath(), encoding: "utf8" })).toMatchObject({
    status: 0,
    stdout: "",
  });
});
