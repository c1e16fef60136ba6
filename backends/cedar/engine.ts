import { isDict } from "../../ir/data.js";
import { type Decision, ENGINE_ERROR } from "../../ir/decision.js";
import type { Engine } from "../../ir/engine.js";
import type { Tool } from "../../ir/policy.js";
import { toolFinder } from "../../ir/resolve.js";
import type { Derivation } from "../derived.js";
import { actionOf, type CedarAction, unknownAction } from "./actions.js";
import { attributesIn } from "./attributes.js";
import { type Encoder, encoderFor } from "./encode.js";
import { authorize } from "./instance.js";
import { decisionFor, decisionOf } from "./outcome.js";
import { type Stage, screenOf } from "./screen.js";
import type { SlicedPolicy } from "./slices.js";

interface Prepared {
  /** Tried in order until one gives a decision. */
  readonly stages: readonly Stage[];
  readonly encode: Encoder;
}

export type PoliciesOf = (action: CedarAction) => readonly SlicedPolicy[];

/** Gives the lookup of what it takes to decide a request. Nothing is done for a tool until it is first called. */
export function preparer(derivation: Derivation, policiesOf: PoliciesOf): (request: unknown) => Prepared {
  const { policy } = derivation;
  const findTool = toolFinder(policy);
  const prepared = new Map<Tool | undefined, Prepared>();

  const prepare = (tool: Tool | undefined): Prepared => {
    const action = tool ? actionOf(tool) : unknownAction(policy);
    const guards = [...policy.entry, ...action.guards];
    const sliced = policiesOf(action);
    const policies = sliced.map(({ code }) => code);
    const decisions = sliced.map((each) => decisionOf(each, guards[each.order]?.decision));
    const result = {
      stages: [screenOf(sliced, decisions), { policies, decisions }],
      encode: encoderFor(action.uid, attributesIn(policies.join("\n")), derivation),
    };
    prepared.set(tool, result);
    return result;
  };

  return (request) => {
    const tool = isDict(request) && typeof request.tool === "string" ? findTool(request.tool) : undefined;
    return prepared.get(tool) ?? prepare(tool);
  };
}

export function cedarEngine(derivation: Derivation, policiesOf: PoliciesOf): Engine {
  const preparedFor = preparer(derivation, policiesOf);
  return {
    decide(request: unknown): Decision {
      try {
        const { stages, encode } = preparedFor(request);
        const call = encode(request);
        for (const { policies, decisions } of stages) {
          const answer = authorize(policies, call);
          const decision = answer.type === "success" ? decisionFor(answer.response, decisions) : ENGINE_ERROR;
          if (decision) return decision;
        }
        return ENGINE_ERROR;
      } catch {
        return ENGINE_ERROR;
      }
    },
  };
}
