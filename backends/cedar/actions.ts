import type { TypeAndId } from "@cedar-policy/cedar-wasm/nodejs";
import { TRUE } from "../../ir/construct.js";
import type { Policy, Tool } from "../../ir/policy.js";

// Each tool is a Cedar action. Exact names, globs and the unknown tool have a namespace each, so none can collide.

export const PRINCIPAL: TypeAndId = { type: "Agent", id: "agent" };
export const RESOURCE: TypeAndId = { type: "Tool", id: "tool" };

export interface CedarAction {
  readonly uid: TypeAndId;
  readonly guards: Tool["guards"];
}

export function actionOf(tool: Tool): CedarAction {
  return { uid: { type: tool.glob ? "Glob::Action" : "Tool::Action", id: tool.name }, guards: tool.guards };
}

/** Its policies say what is wrong with arguments that do not fit the tool's signature. */
export function faultUid({ type, id }: TypeAndId): TypeAndId {
  return { type: type.replace("::", "Fault::"), id };
}

export function unknownAction(policy: Policy): CedarAction {
  return {
    uid: { type: "Unknown::Action", id: "tool" },
    guards: [{ when: TRUE, decision: policy.unknownTool, gate: "resolution" }],
  };
}
