import fc from "fast-check";
import type { Policy } from "../ir/policy.js";
import { everydayDict } from "../search/everyday.js";

/** Everyday calls of the policy's tools, of the declared types. */
export function sampleRequests(policy: Policy, count = 2048): unknown[] {
  const argumentsOf = new Map(policy.actions.map(({ name, params }) => [name, everydayDict(params)]));
  const calls = policy.tools.flatMap(({ name, glob, routes }) => {
    const tool = fc.constant(glob ? name.replaceAll("*", "any") : name);
    return routes.map(({ action }) => fc.record({ tool, args: argumentsOf.get(action) ?? everydayDict([]) }));
  });
  if (calls.length === 0) return [{ tool: "any" }];
  const request = fc.record({
    call: fc.oneof(...calls),
    context: everydayDict(policy.context.map((member) => ({ ...member, required: true }))),
    taint: fc.constantFrom([], [], [], [], ["web"]),
  });
  return fc.sample(request, { numRuns: count, seed: 1, unbiased: true }).map(({ call, context, taint }) => {
    const whole = {
      ...call,
      trust: policy.callers.userLevel,
      taint,
      context: { cwd: "/work", home: "/home/user", ...context },
      sessionFacts: { now: Math.floor(Date.now() / 1000) },
    };
    return JSON.parse(JSON.stringify(whole));
  });
}
