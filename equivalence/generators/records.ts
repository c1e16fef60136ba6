import type { RecordDocument } from "../../compiler/document/records.js";
import type { DrawnAction } from "./actions.js";
import { type DrawnVocabulary, drawCondition } from "./conditions.js";
import { type Declared, drawDeclaration } from "./declarations.js";
import { type Dice, keyed } from "./dice.js";
import { NAMES, STRINGS } from "./pools.js";
import { quoted, type Readable, termsOf } from "./terms.js";

export type DrawnRecords = Readonly<Record<string, RecordDocument & { fields: Record<string, Declared> }>>;

/** A record with no key, one with a text for its key, and one with a text and a number. */
const KEYS = { only: undefined, order: "item.id", "x-y": ["item.id", "item.part"] };

export function drawRecords(dice: Dice, actions: readonly DrawnAction[]): DrawnRecords {
  return keyed(dice.some(Object.keys(KEYS), 1, 3), (name) => {
    const key = KEYS[name as keyof typeof KEYS];
    const changer = dice.pick(actions).name;
    return {
      from: [dice.pick(actions).name],
      key,
      fields: {
        ...keyed(dice.some(NAMES, 1, 2), () => drawDeclaration(dice)),
        id: { type: "str", required: true },
        part: { type: "int", required: true },
      },
      changed_by: dice.maybe(0.3, () => (key ? { [changer]: Array.isArray(key) ? ["tool", "1"] : "tool" } : [changer])),
      max_age: dice.maybe(0.2, () => "15m"),
    };
  });
}

/** Records under a fixed key, and under any text that a condition reads: a param, an item, or another record's field. */
export function recordVocabulary(dice: Dice, records: DrawnRecords, args: readonly Readable[]): DrawnVocabulary {
  const fieldsAt = (text: string): Readable[] => {
    const [name, { key, fields }] = dice.pick(Object.entries(records));
    const index = Array.isArray(key) ? `[[${text}, ${dice.between(0, 2)}]]` : key ? `[${text}]` : "";
    const record = `records[${quoted(name)}]${index}`;
    // Guarded, or left to be missed.
    return termsOf(record, { type: "dict", fields }, dice.chance(0.5) ? [record] : []).slice(1);
  };
  const about = (key: string): string => drawCondition(dice, { terms: fieldsAt(key), tests: [] }, 0);
  const under = ({ text, shape }: Readable): string | undefined => {
    // A key cannot be made of the session's other answers, which only a term with a bracket can read.
    if (text.includes("(") || (shape.items ?? shape).words) return undefined;
    if (shape.type === "map" || shape.items?.type === "str")
      return `${text}.${dice.pick(["all", "exists"])}(key, ${about("key")})`;
    return shape.type === "str" ? about(text) : undefined;
  };
  const underArgs = args.flatMap((term): Readable[] => {
    const test = under(term);
    return test ? [{ text: `(${test})`, shape: { type: "bool" }, needs: term.needs }] : [];
  });
  return { terms: [...dice.some(fieldsAt(quoted(dice.pick(STRINGS))), 1, 3), ...underArgs], tests: [under, under] };
}
