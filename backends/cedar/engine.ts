import { isDict } from "../../ir/data.js";
import { type Decision, ENGINE_ERROR } from "../../ir/decision.js";
import type { Engine } from "../../ir/engine.js";
import type { Tool } from "../../ir/policy.js";
import { toolFinder } from "../../ir/resolve.js";
import type { Derivation } from "../derived.js";
import { actionOf, type CedarAction, unknownAction } from "./actions.js";
import type { Attribute } from "./attributes.js";
import { type Encoder, encoderFor } from "./encode.js";
import { decisionFor } from "./outcome.js";
import { type Ask, setMaker } from "./sets.js";

/** Policies that Cedar is asked about together, and what they read. */
export interface Stage {
  readonly policies: readonly string[];
  /** One a policy. Undefined for one that leaves the decision to the next stage. */
  readonly decisions: readonly (Decision | undefined)[];
  readonly attributes: readonly Attribute[];
  readonly next?: () => Stage;
}

interface Prepared extends Pick<Stage, "decisions" | "next"> {
  readonly ask: Ask;
  readonly encode: Encoder;
  following: Prepared | undefined;
}

/** Nothing is done for a tool, or for a later stage, until a call needs it. */
export function cedarEngine(derivation: Derivation, stageOf: (action: CedarAction) => Stage): Engine {
  const findTool = toolFinder(derivation.policy);
  const makeSet = setMaker();
  const firstStages = new Map<Tool | undefined, Prepared>();
  const actionFor = (tool: Tool | undefined): CedarAction => (tool ? actionOf(tool) : unknownAction(derivation.policy));

  const prepare = ({ policies, decisions, attributes, next }: Stage, tool: Tool | undefined): Prepared => {
    const encode = encoderFor(actionFor(tool).uid, attributes, derivation);
    return { ask: makeSet(policies), encode, decisions, next, following: undefined };
  };

  const decide = (request: unknown): Decision => {
    const tool = isDict(request) && typeof request.tool === "string" ? findTool(request.tool) : undefined;
    if (!firstStages.has(tool)) firstStages.set(tool, prepare(stageOf(actionFor(tool)), tool));
    const facts = derivation.valuesFor(request);
    for (let stage = firstStages.get(tool); stage; stage = stage.following) {
      const findings = stage.ask(stage.encode(request, facts));
      const decision = findings ? decisionFor(findings, stage.decisions) : ENGINE_ERROR;
      if (decision) return decision;
      stage.following ??= stage.next && prepare(stage.next(), tool);
    }
    return ENGINE_ERROR;
  };

  return {
    decide(request: unknown): Decision {
      try {
        return decide(request);
      } catch {
        return ENGINE_ERROR;
      }
    },
  };
}
