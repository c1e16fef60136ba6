import type { StatefulAuthorizationCall } from "@cedar-policy/cedar-wasm/nodejs";
import { getOrInsert } from "../../ir/maps.js";
import { authorize, type PolicySet } from "./instance.js";

/** The policies that decided and those that erred, each by its index. */
export interface Findings {
  readonly reasons: number[];
  readonly errors: number[];
}

/** Undefined where Cedar refuses the call. */
export type Authorize = (call: StatefulAuthorizationCall) => Findings | undefined;

/** A longer `forbid` is worth a call of its own, so that all the tools that have it can share one parse. */
const LONGEST_UNSHARED = 5000;

/** Gives the function that makes a list of policies ready to be asked. */
export function setMaker(): (policies: readonly string[]) => Authorize {
  const shared = new Map<string, PolicySet>();
  return (policies) => {
    const own = { set: [] as string[], indices: [] as number[] };
    const parts: { set: PolicySet; indices: readonly number[] }[] = [own];
    for (const [index, policy] of policies.entries()) {
      if (policy.length > LONGEST_UNSHARED && policy.startsWith("forbid")) {
        parts.push({ set: getOrInsert(shared, policy, () => [policy]), indices: [index] });
      } else {
        own.set.push(policy);
        own.indices.push(index);
      }
    }
    return (call) => {
      const permits: number[] = [];
      const forbids: number[] = [];
      const errors: number[] = [];
      for (const { set, indices } of parts) {
        const answer = authorize(set, call);
        if (answer.type !== "success") return undefined;
        const { decision, diagnostics } = answer.response;
        for (const id of diagnostics.reason)
          (decision === "allow" ? permits : forbids).push(indices[Number(id)] as number);
        for (const { policyId } of diagnostics.errors) errors.push(indices[Number(policyId)] as number);
      }
      return { reasons: forbids.length > 0 ? forbids : permits, errors };
    };
  };
}
