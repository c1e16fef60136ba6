import fc from "fast-check";
import type { Declaration } from "../ir/action.js";
import { isFilled } from "../ir/data.js";
import { getOrInsert } from "../ir/maps.js";
import { regexExamples } from "./examples.js";

// Values of the declared types as an agent would send them, far from any boundary.

const word = fc.constantFrom("report", "orders", "notes", "alex", "spring", "budget", "readme", "demo");
const words = fc.array(word, { minLength: 1, maxLength: 6 });
const host = word.map((name) => `${name}.test`);
const path = words.map((segments) => `/example/${segments.slice(0, 3).join("/")}`);

function text({ pattern, min = 0, max }: Declaration): fc.Arbitrary<string> {
  const sentence = words.map((chosen) => chosen.join(" ").padEnd(Math.min(min, 10_000), ".").slice(0, max));
  return pattern === undefined ? sentence : fc.constantFrom(...regexExamples(pattern));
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
    case "map":
      return fc.dictionary(word, declaration.values ? value(declaration.values) : word, {
        minKeys: Math.min(Math.ceil(Math.max(min, 0)), 6),
        maxKeys: Math.min(Math.ceil(Math.max(min, 0)), 6) + Math.floor(Math.min(span, 2)),
        noNullPrototype: true,
      });
    case "time":
      return fc.integer({ min: 10, max: 28 }).map((day) => `2027-06-${day}T12:00:00Z`);
    case "dict":
      return everydayDict(declaration.fields ?? []);
  }
}

export function everydayDict(fields: readonly Declaration[]): fc.Arbitrary<Record<string, unknown>> {
  const model = Object.fromEntries(fields.map((field) => [field.name, value(field)]));
  return fc.record(model, { requiredKeys: fields.filter((field) => field.required).map((field) => field.name) });
}

const examples = new WeakMap<Declaration, unknown>();

/** One short value, which is neither empty nor zero where the declaration allows that. */
export function exampleOf(declaration: Declaration): unknown {
  return getOrInsert(examples, declaration, () => {
    const samples = fc.sample(value(declaration), { numRuns: 10, seed: 1, unbiased: true });
    samples.sort((a, b) => JSON.stringify(a).length - JSON.stringify(b).length);
    return samples.find((sample) => sample && isFilled(sample)) ?? samples[0];
  });
}
