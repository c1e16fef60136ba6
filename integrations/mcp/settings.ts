import { load } from "js-yaml";
import { z } from "zod";
import { jsonOr } from "../../ir/json.js";
import type { Policy } from "../../ir/policy.js";

const SETTINGS = z.strictObject({
  vouched: z.array(z.string()).optional(),
  context: z.record(z.string(), z.unknown()).optional(),
  actor: z.string().optional(),
  trust: z.string().optional(),
  user: z.string().optional(),
});

/** What the host of an agent would tell a session, and a proxy cannot learn from its client. */
type Settings = z.infer<typeof SETTINGS>;

/** Reads YAML or JSON. */
export function parseSettings(text: string, file: string): Settings {
  try {
    return SETTINGS.parse(load(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new Error(`${file} is not valid:\n${cause}`);
  }
}

function holdsRoundedInteger(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).some(holdsRoundedInteger);
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/** Refuses at the start what would go wrong in every call, or without a word. */
export function checkAgainstPolicy({ trust, context = {} }: Settings, { callers: { levels } }: Policy): void {
  if (trust !== undefined && !levels.includes(trust)) {
    throw new Error(`the manifest has no trust level ${JSON.stringify(trust)}. Its levels are ${levels.join(", ")}`);
  }
  const rounded = Object.keys(context).find((name) => holdsRoundedInteger(context[name]));
  if (rounded !== undefined) {
    throw new Error(`the context's ${rounded} has a number past 2^53, which would be rounded. Give it as a string`);
  }
}

function split(pair: string, separator: string, form: string): [string, string] {
  const at = pair.indexOf(separator);
  // The text is not repeated, as it may be a secret.
  if (at < 1) throw new Error(`expected ${form}`);
  return [pair.slice(0, at).trim(), pair.slice(at + 1)];
}

/** A value is text, unless the manifest declares a type that is written as JSON. */
export function parseContext(pairs: readonly string[], policy: Policy): Record<string, unknown> {
  const entries = pairs.map((pair) => {
    const [name, text] = split(pair, "=", "--context NAME=VALUE");
    const type = policy.context.find((declared) => declared.name === name)?.type ?? "str";
    if (!["int", "float", "bool", "list", "dict", "map"].includes(type)) return [name, text];
    const value = jsonOr(text, undefined);
    if (value === undefined) throw new Error(`the context's ${name} is of type ${type}, so write it as JSON`);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

export function parseHeaders(given: readonly string[], fromEnvironment: readonly string[]): Headers {
  const named = fromEnvironment.map((pair): [string, string] => {
    const [name, variable] = split(pair, "=", "--header-env NAME=VARIABLE");
    const value = process.env[variable];
    if (!value) throw new Error(`the variable for the header ${name} is not set`);
    return [name, value];
  });
  const headers = new Headers();
  for (const [name, value] of [...given.map((pair) => split(pair, ":", '--header "NAME: VALUE"')), ...named]) {
    try {
      headers.append(name, value);
    } catch {
      throw new Error(`the header ${JSON.stringify(name)} has a character that HTTP does not allow`);
    }
  }
  return headers;
}
