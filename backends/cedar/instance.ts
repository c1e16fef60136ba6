import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import type * as CedarWasm from "@cedar-policy/cedar-wasm/nodejs";

// One instance of cedar-wasm serves every engine of the process. It is replaced after any throw, which leaves its stack
// unwound only in part, and when it holds too many preparsed sets, which it has no way to drop.

type Cedar = typeof CedarWasm;

/** In characters of policy text: room for some 10,000 ordinary tools. */
const CAPACITY = 20_000_000;

interface Instance {
  readonly cedar: Cedar;
  readonly ids: WeakMap<PolicySet, string>;
  sets: number;
  characters: number;
}

/** Each policy's id is its index. */
export type PolicySet = readonly string[];

let current: Instance | undefined;

/** The package makes its instance as it loads, so it is loaded past the module cache, and leaves that as it was. */
function freshInstance(): Instance {
  // V8 aborts the process if it must deoptimise a caller in the middle of an inlined Wasm call that returns an object.
  setFlagsFromString("--no-turbo-inline-js-wasm-calls");
  const require = createRequire(import.meta.url);
  const path = require.resolve("@cedar-policy/cedar-wasm/nodejs");
  const cached = require.cache[path];
  delete require.cache[path];
  try {
    return { cedar: require(path) as Cedar, ids: new WeakMap(), sets: 0, characters: 0 };
  } finally {
    if (cached) require.cache[path] = cached;
    else delete require.cache[path];
  }
}

export function startCedar(): Instance {
  current ??= freshInstance();
  return current;
}

function using<Result>(work: (instance: Instance) => Result): Result {
  try {
    return work(startCedar());
  } catch (error) {
    current = undefined;
    throw error;
  }
}

/** Cedar's complaints about the syntax of a program. */
export function syntaxErrors(program: string): CedarWasm.DetailedError[] {
  const answer = using(({ cedar }) => cedar.checkParsePolicySet({ staticPolicies: program }));
  return answer.type === "failure" ? answer.errors : [];
}

function preparse(instance: Instance, policies: PolicySet): string {
  const id = (instance.sets++).toString(36);
  const answer = instance.cedar.preparsePolicySet(id, { staticPolicies: Object.fromEntries(policies.entries()) });
  if (answer.type === "failure") throw new Error(answer.errors[0]?.message);
  for (const policy of policies) instance.characters += policy.length;
  instance.ids.set(policies, id);
  return id;
}

/** Fills in the call's `preparsedPolicySetId`, parsing the set on its first use. */
export function authorize(
  policies: PolicySet,
  call: CedarWasm.StatefulAuthorizationCall,
): CedarWasm.AuthorizationAnswer {
  if (current && current.characters > CAPACITY && !current.ids.has(policies)) current = undefined;
  return using((instance) => {
    call.preparsedPolicySetId = instance.ids.get(policies) ?? preparse(instance, policies);
    return instance.cedar.statefulIsAuthorized(call);
  });
}
