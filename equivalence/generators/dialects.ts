import type { Dict } from "../../ir/data.js";
import { type Declared, drawDeclaration, PLAIN_TYPES } from "./declarations.js";
import { type Dice, keyed } from "./dice.js";
import { HOSTS, NAMES, PROGRAMS, STRINGS, TOOLS } from "./pools.js";
import { drawCaps } from "./world.js";

// Agent Hypervisor's first three dialects.

const LEVELS = ["UNTRUSTED", "SEMI_TRUSTED", "TRUSTED"];
const EFFECTS = ["internal_read", "internal_write", "external_read", "external_write"];
const FNMATCH = ["docs/*", "*.md", "LICENSE", "src/v[0-9]/?.ts", "[!a]*", "a/*/b", "*", "é?"];

export function drawLists(dice: Dice): Dict {
  const tools = dice.some(TOOLS, 3, 6);
  return {
    suite: dice.pick(NAMES),
    read_only: tools.splice(0, dice.between(0, 2)),
    internal_write: tools.splice(0, dice.between(0, 2)),
    external_side_effect: tools,
  };
}

export function drawGateway(dice: Dice): Dict {
  const tools = dice.some(TOOLS, 1, 3);
  const pools = {
    paths: FNMATCH,
    commands: [...PROGRAMS, "git status", "uv run"],
    domains: HOSTS,
    remotes: STRINGS.filter(Boolean),
  };
  const constraints = (): Dict =>
    Object.fromEntries(dice.some(Object.entries(pools), 1, 2).map(([key, pool]) => [key, dice.some(pool, 1, 3)]));
  return {
    workflow_id: dice.pick(NAMES),
    capabilities: dice.times(1, 4, () => ({ tool: dice.pick(tools), constraints: dice.maybe(0.85, constraints) })),
  };
}

export function drawSchemaDialect(dice: Dice): Dict {
  const names = dice.some(TOOLS, 1, 3);
  const fields = (): Declared["fields"] => keyed(dice.some(NAMES, 1, 3), () => drawDeclaration(dice, PLAIN_TYPES));
  const extra = (): Declared["extra_fields"] => dice.pick(["allow", "deny"] as const);
  return {
    manifest: { name: dice.pick(NAMES) },
    actions: names.map((name) => ({
      name,
      reversible: dice.chance(0.6),
      side_effects: dice.some(EFFECTS, 1, 2),
      output_trust: dice.pick(LEVELS),
      input_schema: dice.maybe(0.9, () =>
        jsonSchemaOf(dice, { type: "dict", fields: fields(), extra_fields: extra() }),
      ),
    })),
    capability_matrix: keyed(LEVELS, (level) => (level === "TRUSTED" ? EFFECTS : dice.some(EFFECTS, 0, 4))),
    escalation_conditions: dice.some(NAMES, 0, 3).map((id) => ({
      id,
      trigger: {
        action_name: dice.maybe(0.6, () => dice.pick(names)),
        reversible: dice.maybe(0.3, () => dice.chance(0.5)),
        trust_level: dice.maybe(0.4, () => dice.pick(LEVELS)),
        taint: dice.maybe(0.5, () => dice.chance(0.5)),
      },
      decision: dice.pick(["require_approval", "deny", "simulate"]),
    })),
    budgets: dice.maybe(0.3, () => ({ ...drawCaps(dice, names), max_tokens: 5000 })),
  };
}

function jsonSchemaOf(dice: Dice, { type, min, max, items, fields = {}, ...rest }: Declared): Dict {
  switch (type) {
    case "str":
      return { type: "string", minLength: min, maxLength: max, enum: rest.enum, pattern: rest.pattern };
    case "int":
    case "float": {
      const isWide = Math.abs(min ?? 0) < 1000 && max === undefined;
      const lower = isWide && dice.chance(0.5) ? { exclusiveMinimum: min } : { minimum: min };
      return { type: type === "int" ? "integer" : "number", ...lower, maximum: max, enum: rest.enum };
    }
    case "list":
      return { type: "array", minItems: min, maxItems: max, items: items && jsonSchemaOf(dice, items) };
    case "dict":
      return {
        type: "object",
        properties: keyed(Object.keys(fields), (name) => jsonSchemaOf(dice, fields[name] as Declared)),
        required: Object.keys(fields).filter((name) => fields[name]?.required),
        additionalProperties: rest.extra_fields === "deny" ? false : undefined,
      };
    default:
      return { type: dice.pick(["boolean", ["boolean", "null"]]) };
  }
}
