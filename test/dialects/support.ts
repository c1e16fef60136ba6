import { readFileSync } from "node:fs";
import { compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { projectPath } from "../support/cli.js";

export const DIALECTS = ["lists", "gateway", "schema", "suite", "provenance", "runtime"];

export const fixture = (name) => readFileSync(projectPath(`test/dialects/fixtures/${name}.yaml`), "utf8");

/** Decides requests in the working folder /project, giving the rule that decided, else the reason. */
export function judge(text) {
  const { decide } = referenceEngine(compile(text));
  return (tool, args = {}, rest = {}) => {
    const { rule, reason } = decide({ tool, args, context: { cwd: "/project", home: "/home/me" }, ...rest });
    return rule ?? reason;
  };
}
