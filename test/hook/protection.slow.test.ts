import { describe, expect, it } from "vitest";
import { ANYTHING, CODING, project } from "./project.js";

describe("the hook's protection of itself", () => {
  it("leaves it to the user whether git may sweep the state away with other ignored files", () => {
    const { bash } = project({ "ahc.yaml": ANYTHING });
    const commands = ["git clean -fdx", "git stash --all", "git clean -fdx dist", "git clean -fdx; rm ahc.yaml"];
    expect(commands.map((command) => bash(command).verdict)).toEqual(["ask", "ask", "allow", "deny"]);
  });

  it("closes only its own files where the state folder is the project", () => {
    const { run, words, cwd, preToolUse } = project({ "ahc.yaml": ANYTHING });
    const denies = (file_path) => run(words.with(-1, cwd), preToolUse("Write", { file_path })).stdout.includes("deny");
    expect(
      ["a.txt", "audit.jsonl", "audit.jsonl.head", "audit.jsonl.000000000001", "store/a"].filter(
        (file) => !denies(file),
      ),
    ).toEqual(["a.txt"]);
  });

  it("holds under a manifest that allows everything, and is logged", () => {
    const files = {
      "ahc.yaml": `${ANYTHING}include: [./more.yaml]\n`,
      "more.yaml": 'version: "2.0"\nmanifest: {name: a}\n',
    };
    const { call, bash, records } = project(files);
    expect(call("Write", { file_path: "more.yaml", content: "" }).verdict).toBe("deny");
    expect(bash("npx ahc approvals approve 1").verdict).toBe("deny");
    expect(bash("cat ~/.local/state/ahc/audit.key").verdict).toBe("deny");
    expect(bash("cat ahc.yaml").verdict).toBe("allow");
    expect(records().map(({ rule }) => rule)).toEqual([...Array(3).fill("hook-self-protection"), null]);
  });

  it("is seen by explain, test and diff", () => {
    const { ahc } = project({
      "ahc.yaml": CODING,
      "open.yaml": ANYTHING,
      "closed.yaml": `${ANYTHING}include: [self-protection]\n`,
      "a.yaml":
        "scenarios: [{name: a, tool: Bash, args: {command: rm ahc.yaml}, expect: deny, rule: hook-self-protection}]",
    });
    const args = JSON.stringify({ file_path: "ahc.yaml", content: "" });
    expect(ahc("explain", "ahc.yaml", "--tool", "Write", "--args", args).stdout).toContain("hook-self-protection");
    expect(ahc("test", "ahc.yaml", "a.yaml").stdout).toContain("1 passed, 0 failed");
    expect(ahc("diff", "closed.yaml", "open.yaml", "--timeout", "2").stdout).toContain("hook-self-protection");
  });
});
