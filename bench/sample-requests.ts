import fc from "fast-check";
import type { Declaration } from "../ir/action.js";
import type { Policy } from "../ir/policy.js";

const word = fc.constantFrom("report", "orders", "notes", "alex", "spring", "budget", "readme", "team");
const words = fc.array(word, { minLength: 1, maxLength: 6 });
const host = word.map((name) => `${name}.test`);
const path = words.map((segments) => `/work/${segments.slice(0, 3).join("/")}`);

function text({ pattern, min = 0, max }: Declaration): fc.Arbitrary<string> {
  const sentence = words.map((chosen) => chosen.join(" ").padEnd(Math.min(min, 10_000), ".").slice(0, max));
  if (pattern === undefined) return sentence;
  try {
    return fc.stringMatching(new RegExp(`^(?:${pattern})$`));
  } catch {
    // RE2 has syntax that JavaScript lacks. Such calls then stop at the schema gate.
    return sentence;
  }
}

function value(declaration: Declaration): fc.Arbitrary<unknown> {
  if (declaration.enum) return fc.constantFrom(...declaration.enum);
  const min = declaration.min ?? Math.min(0, declaration.max ?? 0);
  const span = Math.min((declaration.max ?? Number.POSITIVE_INFINITY) - min, 200);
  const number = fc.nat(100).map((percent) => min + (span * percent) / 100);
  switch (declaration.type) {
    case "str":
    case "any":
      return text(declaration);
    case "int":
      return number.map(Math.round);
    case "float":
      return number;
    case "bool":
      return fc.boolean();
    case "url":
      return fc.tuple(host, word).map(([name, page]) => `https://${name}/${page}`);
    case "email":
      return fc.tuple(word, host).map((parts) => parts.join("@"));
    case "path":
      return path;
    case "shell":
      return fc
        .tuple(fc.constantFrom("ls -l", "cat", "git log --oneline --", "wc -l <"), path)
        .map((parts) => parts.join(" "));
    case "list": {
      const minLength = Math.min(Math.ceil(Math.max(min, 0)), 1000);
      const maxLength = minLength + Math.floor(Math.min(span, 3));
      return fc.array(declaration.items ? value(declaration.items) : word, { minLength, maxLength });
    }
    case "dict":
      return record(declaration.fields ?? []);
  }
}

function record(fields: readonly Declaration[]): fc.Arbitrary<Record<string, unknown>> {
  const model = Object.fromEntries(fields.map((field) => [field.name, value(field)]));
  return fc.record(model, { requiredKeys: fields.filter((field) => field.required).map((field) => field.name) });
}

/** Everyday calls of the policy's tools, of the declared types. */
export function sampleRequests(policy: Policy, count = 2048): unknown[] {
  const argumentsOf = new Map(policy.actions.map(({ name, params }) => [name, record(params)]));
  const calls = policy.tools.flatMap(({ name, glob, routes }) => {
    const tool = fc.constant(glob ? name.replaceAll("*", "any") : name);
    return routes.map(({ action }) => fc.record({ tool, args: argumentsOf.get(action) ?? record([]) }));
  });
  if (calls.length === 0) return [{ tool: "any" }];
  const request = fc.record({
    call: fc.oneof(...calls),
    context: record(policy.context.map((member) => ({ ...member, required: true }))),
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
