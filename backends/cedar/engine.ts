import { isDict } from "../../ir/data.js";
import { type Decision, ENGINE_ERROR, freezeDecision } from "../../ir/decision.js";
import type { Engine } from "../../ir/engine.js";
import type { Tool } from "../../ir/policy.js";
import { toolFinder } from "../../ir/resolve.js";
import type { Derivation } from "../derived.js";
import type { FactValues } from "../fact-values.js";
import { actionOf, type CedarAction, unknownAction } from "./actions.js";
import { attributesIn } from "./attributes.js";
import { type Encoder, encoderFor } from "./encode.js";
import { decisionFor, decisionOf } from "./outcome.js";
import type { PolicyList } from "./screen.js";
import { type Ask, setMaker } from "./sets.js";
import type { SlicedPolicy } from "./slices.js";

interface Stage {
  readonly ask: Ask;
  readonly decisions: PolicyList["decisions"];
  readonly encode: Encoder;
}

/** Each stage is made when it is first needed. */
interface Prepared {
  readonly screen: Stage | undefined;
  whole(): Stage;
}

export interface Program {
  policiesOf(action: CedarAction): readonly SlicedPolicy[];
  /** An edited program has none: it is run as it stands. */
  screenOf?(action: CedarAction): PolicyList;
}

/** Gives the lookup of what it takes to decide a request. Nothing is done for a tool until it is first called. */
export function preparer(derivation: Derivation, program: Program): (request: unknown) => Prepared {
  const { policy } = derivation;
  const findTool = toolFinder(policy);
  const makeSet = setMaker();
  const prepared = new Map<Tool | undefined, Prepared>();

  const prepare = (tool: Tool | undefined): Prepared => {
    const action = tool ? actionOf(tool) : unknownAction(policy);
    const stageOf = ({ policies, decisions }: PolicyList): Stage => ({
      ask: makeSet(policies),
      decisions: decisions.map((decision) => decision && freezeDecision(decision)),
      encode: encoderFor(action.uid, attributesIn(policies.join("\n")), derivation),
    });
    const everyPolicy = (): PolicyList => {
      const guards = [...policy.entry, ...action.guards];
      const sliced = program.policiesOf(action);
      const decisions = sliced.map((each) => decisionOf(each, guards[each.order]?.decision));
      return { policies: sliced.map(({ code }) => code), decisions };
    };
    let whole: Stage | undefined;
    const result = {
      screen: program.screenOf && stageOf(program.screenOf(action)),
      whole(): Stage {
        whole ??= stageOf(everyPolicy());
        return whole;
      },
    };
    prepared.set(tool, result);
    return result;
  };

  return (request) => {
    const tool = isDict(request) && typeof request.tool === "string" ? findTool(request.tool) : undefined;
    return prepared.get(tool) ?? prepare(tool);
  };
}

function decideAt({ ask, decisions, encode }: Stage, request: unknown, facts: FactValues): Decision | undefined {
  const findings = ask(encode(request, facts));
  return findings ? decisionFor(findings, decisions) : ENGINE_ERROR;
}

export function cedarEngine(derivation: Derivation, program: Program): Engine {
  const preparedFor = preparer(derivation, program);
  return {
    decide(request: unknown): Decision {
      try {
        const { screen, whole } = preparedFor(request);
        const facts = derivation.valuesFor(request);
        return (screen && decideAt(screen, request, facts)) ?? decideAt(whole(), request, facts) ?? ENGINE_ERROR;
      } catch {
        return ENGINE_ERROR;
      }
    },
  };
}
