import { describe, expect, it } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { compile } from "../../compiler/index.js";

const manifest = (context = "") => `version: "2.0"
${context}
actions:
  write: {action_class: reversible_internal, params: {path: path!}}
  keep: {action_class: reversible_internal, params: {path: {type: path!, base: /base}}}
  run: {action_class: reversible_internal, params: {line: shell!}}
rules:
  - {id: within, actions: [write, keep], when: 'args.path.within("secrets")', verdict: deny}
  - {id: relative, actions: [write, keep], when: 'args.path.relative == "a.txt"', verdict: deny}
  - {id: shell, actions: run, when: 'args.line.commands.exists(c, c.writes.exists(p, p.within("secrets") || p.relative == "a.txt"))', verdict: deny}
`;
const inSub = { cwd: "/repo/sub", home: "/home/u", project: "/repo" };

describe.each(["typescript", "cedar", "datalog"] as const)("context.project on %s", (backend) => {
  const deciding = async (text: string) => {
    const engine = await loadEngine(compile(text), backend);
    return (tool: string, args: object, context: object = inSub) => engine.decide({ tool, args, context }).rule;
  };

  it("is where a rule's paths start, while arguments start at the working folder", async () => {
    const rule = await deciding(manifest());
    expect(rule("write", { path: "../secrets/key" })).toBe("within");
    expect(rule("write", { path: "secrets/key" })).toBeFalsy();
    expect(rule("write", { path: "../a.txt" })).toBe("relative");
    expect(rule("write", { path: "a.txt" })).toBeFalsy();
    expect(rule("run", { line: "touch ../secrets/key" })).toBe("shell");
    expect(rule("run", { line: "touch ../a.txt" })).toBe("shell");
    expect(rule("run", { line: "touch a.txt secrets/key" })).toBeFalsy();
    expect(rule("keep", { path: "secrets/key" })).toBe("within");
    expect(rule("write", { path: "secrets/key" }, { cwd: "/repo/sub" })).toBe("within");
  });

  it("moves nothing in a manifest that has another use for the name", async () => {
    const rule = await deciding(manifest("context: {project: str}"));
    expect(rule("write", { path: "secrets/key" })).toBe("within");
    expect(rule("write", { path: "a.txt" })).toBe("relative");
    expect(rule("run", { line: "touch secrets/key" })).toBe("shell");
    expect(rule("run", { line: "touch a.txt" })).toBe("shell");
  });
});
