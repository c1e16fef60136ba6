import type { TypeAndId } from "@cedar-policy/cedar-wasm/nodejs";
import { isDict } from "../../ir/data.js";
import { type Decision, ENGINE_ERROR } from "../../ir/decision.js";
import { type Engine, failingClosed } from "../../ir/engine.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Guard, Tool } from "../../ir/policy.js";
import { toolFinder } from "../../ir/resolve.js";
import type { DerivedPolicy } from "../derived.js";
import { compileFacts, type FactValues } from "../typescript/facts.js";
import { actionOf, faultUid, unknownAction } from "./actions.js";
import { attributesIn } from "./attributes.js";
import { encoderFor } from "./encode.js";
import { decidingPolicy, decisionOf } from "./outcome.js";
import { setMaker } from "./sets.js";
import { sliceProgram } from "./slices.js";

type Decider = (request: unknown, facts: FactValues) => Decision;

/** Runs the text of a `policy.cedar`. A tool's policies are parsed at its first call. */
export function cedarEngine(derivation: DerivedPolicy, program: string): Engine {
  const { policy } = derivation;
  const findTool = toolFinder(policy);
  const policiesOf = sliceProgram(program);
  const makeSet = setMaker();
  const valuesFor = compileFacts(derivation.facts.values(), derivation.original);
  const deciders = new Map<Tool | undefined, Decider>();

  const deciderFor = (uid: TypeAndId, guards: readonly Guard[], mayDefer: boolean): Decider => {
    const policies = policiesOf(uid);
    const decisions = policies.map((each) => decisionOf(each, guards[each.order]?.decision));
    const defers = policies.map(({ annotations }) => mayDefer && annotations.has("details"));
    const codes = policies.map(({ code }) => code);
    const ask = makeSet(codes);
    const encode = encoderFor(uid, attributesIn(codes.join("\n")));
    let details: Decider | undefined;
    return (request, facts) => {
      const findings = ask(encode(request, facts));
      const index = findings ? decidingPolicy(findings, decisions) : -1;
      if (!defers[index]) return decisions[index] ?? ENGINE_ERROR;
      details ??= deciderFor(faultUid(uid), guards, false);
      const exact = details(request, facts);
      // The call is forbidden already, and the details only say why.
      return exact.verdict === "deny" ? exact : (decisions[index] as Decision);
    };
  };

  return failingClosed((request) => {
    const tool = isDict(request) && typeof request.tool === "string" ? findTool(request.tool) : undefined;
    const decide = getOrInsert(deciders, tool, () => {
      const { uid, guards } = tool ? actionOf(tool) : unknownAction(policy);
      return deciderFor(uid, [...policy.entry, ...guards], true);
    });
    return decide(request, valuesFor(request));
  });
}
