import type { ActionDocument } from "../../compiler/document/action.js";
import { type Declared, drawDeclaration } from "./declarations.js";
import { type Dice, keyed } from "./dice.js";
import { CHANNELS, NAMES } from "./pools.js";
import { CAPABILITIES, CONFIRMATIONS, MODEL, type Sections } from "./world.js";

export interface DrawnAction {
  readonly name: string;
  readonly params: Readonly<Record<string, Declared>>;
  /** Without its params, which the manifest may give in either of two places. */
  readonly document: ActionDocument;
}

export const CLASSES = ["read_only", "reversible_internal", "irreversible_internal", "external_boundary"] as const;
export const KIND = "address";

/** Each overlaps another, and some tie. */
const TOOL_GLOBS = ["mcp__*", "mcp__git__*", "*__read", "mcp*d", "a*b*c", "*", 'x"*\\', "😀*", "s*", "*d"];

/** Params of one name have one type, so that a rule can read them across actions. */
export function drawActions(dice: Dice, names: readonly string[], world: Sections, isLarge: boolean): DrawnAction[] {
  const shared = dice.some(NAMES, 2, 5).map((name): [string, Declared] => {
    const source = dice.maybe(0.2, () => dice.pick(["user", "any"] as const));
    const declared = drawDeclaration(dice);
    return [
      name,
      { ...declared, source, kind: declared.type === "str" && !source ? dice.maybe(0.3, () => KIND) : undefined },
    ];
  });
  const globs = dice.some(TOOL_GLOBS, TOOL_GLOBS.length);
  const plain = (index: number): [string, Declared] => [
    `p${index}`,
    { type: dice.pick(["str", "int", "bool"] as const), required: dice.maybe(0.1, () => true) },
  ];
  const listed: [string, Declared][] = isLarge
    ? [
        ["word", { type: "str" }],
        ["code", { type: "float" }],
      ]
    : [];
  const many = isLarge ? dice.times(33, 70, plain) : [];
  return names.map((name, index) => ({
    name,
    params: Object.fromEntries([
      ...dice.some(shared, dice.chance(0.1) ? 0 : 2, 4),
      ...listed,
      ...(index === 0 ? many : []),
    ]),
    document: {
      ...drawTraits(dice, world),
      tools: dice.maybe(0.3, () =>
        [...globs.splice(0, dice.between(1, 2)), ...dice.some([`${name}!`], 0, 1)].filter(Boolean),
      ),
    },
  }));
}

function drawTraits(dice: Dice, world: Sections): ActionDocument {
  const rarely = <Value>(...values: Value[]): Value | undefined => dice.maybe(0.08, () => dice.pick(values));
  const output = (): ActionDocument["output"] => ({
    channel: dice.pick(CHANNELS),
    data: dice.some(Object.keys(world.data_classes ?? {}), 0, 1),
    fields: { id: "str" },
    vouches: [{ field: "id", kind: KIND, when: dice.maybe(0.5, () => 'has(item.id) && item.id != ""') }],
  });
  return {
    action_class: dice.pick(CLASSES),
    tags: dice.maybe(0.4, () => dice.some(["money", "x y"], 1, 2)),
    extra_params: rarely("allow", "allow", "deny"),
    output: dice.chance(0.5) ? output() : rarely("neutral", "trusted", "untrusted"),
    containment: dice.maybe(0.35, () => dice.pick(["session", "arguments", "arguments", "addresses", "none"] as const)),
    required_capabilities: rarely(dice.some(CAPABILITIES, 0, 2)),
    requires_approval: rarely(true, false),
    confirmation_class: rarely(...CONFIRMATIONS),
    irreversible: rarely(true, false),
    reversible: rarely(true, false),
    external_boundary: rarely(true, false),
    side_effects: rarely<ActionDocument["side_effects"]>(["external_read"], ["internal_write", "external_write"]),
    cost: world.economic && dice.pick([undefined, 0.2, 1, { fixed: 0.1, model: MODEL, max_output_tokens: 100 }]),
  };
}

/** One more tool, which the arguments route to an action, to none, or to several. */
export function drawPredicates(dice: Dice, actions: readonly DrawnAction[]): Sections["predicates"] {
  const routed = dice.some(actions, 2, 3);
  const names = [...new Set(routed.flatMap(({ params }) => Object.keys(params)))];
  const entries = routed.map(({ name, params }) => {
    const spare = names.filter((other) => !Object.hasOwn(params, other) || !params[other]?.required);
    const match = { arg_present: dice.some(Object.keys(params), 0, 1), arg_absent: dice.some(spare, 0, 1) };
    return { action: name, match };
  });
  return keyed([`routed ${dice.pick(NAMES)}`], () => entries);
}
