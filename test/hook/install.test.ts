import { describe, expect, it } from "vitest";
import { AGENTS } from "../../integrations/agents/index.js";
import { hookCommand } from "../../integrations/install/command.js";
import { parseSettings, withHook } from "../../integrations/install/settings.js";
import { EARLIER } from "./project.js";

const COMMAND = hookCommand("claude-code", {});
const { format } = AGENTS.get("claude-code").setup;

describe("an agent's settings", () => {
  it("keep what is there, and do not change the second time", () => {
    const theirs = { matcher: "Edit", hooks: [{ type: "command", command: "format" }] };
    const settings = { permissions: { allow: ["Bash(ls)"] }, hooks: { PostToolUse: [theirs], Stop: [theirs] } };
    const text = withHook(`${JSON.stringify(settings, null, "\t")}\n`.replaceAll("\n", "\r\n"), format, COMMAND);
    const { permissions, hooks } = JSON.parse(text);
    expect([permissions, hooks.Stop, hooks.PostToolUse[0]]).toEqual([settings.permissions, [theirs], theirs]);
    expect(hooks.PreToolUse).toEqual([{ hooks: [{ type: "command", command: COMMAND, onFailure: "block" }] }]);
    expect(text).not.toMatch(/[^\r]\n|^ /m);
    expect(withHook(text, format, COMMAND)).toBe(text);
  });

  it("keep their comments where the agent allows them", () => {
    const text = withHook('{\n  // Mine\n  "theme": "dark"\n}\n', AGENTS.get("gemini").setup.format, COMMAND);
    expect([text.includes("// Mine"), parseSettings(text).theme]).toEqual([true, "dark"]);
  });

  it("have the command of 0.1.0 replaced", () => {
    expect(withHook(withHook("", format, EARLIER), format, COMMAND)).toBe(withHook("", format, COMMAND));
  });

  it.each([
    "{ broken",
    "[]",
    '{"hooks": {"PreToolUse": {}}}',
    '{"disableAllHooks": true}',
    '{"hooks": {}, "hooks": {}}',
  ])("are refused as %s", (text) => expect(() => withHook(text, format, COMMAND)).toThrow());
});
