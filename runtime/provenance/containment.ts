import type { Expression } from "../../ir/expression.js";
import { type Leaf, leavesOf } from "./arguments.js";
import type { Call } from "./call.js";
import type { Memory } from "./storage/memory.js";
import { linksIn } from "./text/links.js";
import { wordsOf } from "./text/words.js";
import { mayBeUntrusted, originOf } from "./untrusted.js";
import { isVouched, type Standard } from "./vouchers.js";

// `containment: arguments`.

export const LINK_KIND = "link";

const FIELD_NAME = /^[A-Za-z_$][A-Za-z_-]{0,39}\d?$/;

export function linkStandard(vouchedWhen: Expression | null): Standard {
  return { type: "url", kind: LINK_KIND, vouchedWhen: vouchedWhen ?? undefined };
}

/** A key that reads like the name of a field is taken for one, unless untrusted output could have supplied it. */
function isFieldName(memory: Memory, { isKey, value }: Leaf): boolean {
  return isKey && FIELD_NAME.test(value as string) && !mayBeUntrusted(memory, wordsOf(memory.seed, value as string));
}

export function isLeafVouched(memory: Memory, leaf: Leaf, call: Call): boolean {
  leaf.isVouched ||= isVouched(memory, leaf.value, leaf.standard, call.scope) || isFieldName(memory, leaf);
  return leaf.isVouched;
}

export interface Unvouched {
  readonly leaf: Leaf;
  /** The link inside it that is at fault, if it is free text. */
  readonly link?: string;
}

export function firstUnvouched(memory: Memory, call: Call, links: Standard): Unvouched | undefined {
  for (const leaf of leavesOf(call)) {
    const { value, standard } = leaf;
    const isFree = standard?.source === "any";
    if (!isFree && !isLeafVouched(memory, leaf, call)) return { leaf };
    // The display name of an address is free text.
    if (typeof value === "string" && (isFree || (standard?.type === "email" && value.includes("<")))) {
      const link = linksIn(value).find((found) => !isVouched(memory, found, links, call.scope));
      if (link !== undefined) return { leaf, link };
    }
  }
  return undefined;
}

export function hasSomethingToVouchFor(call: Call): boolean {
  return leavesOf(call).some(({ standard, isKey }) => standard?.source !== "any" && !isKey);
}

export function explanation(memory: Memory, unvouched: Unvouched | undefined): string {
  if (unvouched === undefined) return "The call has no argument that could be vouched for.";
  const { leaf, link } = unvouched;
  // The model chooses the name of an undeclared argument, and could hide a value in it.
  const isNamed = leaf.standard !== null || FIELD_NAME.test(leaf.path);
  const argument = isNamed ? `argument ${JSON.stringify(leaf.path)}` : "an undeclared argument";
  const subject = `${link !== undefined ? "A link in" : leaf.isKey ? "A key in" : "The value of"} ${argument}`;
  const onlyUser = link === undefined && leaf.standard?.source === "user";
  const fault = onlyUser ? "is not in the user's own words" : "is not vouched for";
  const origin = originOf(memory, link ?? String(leaf.value));
  if (origin === undefined) return `${subject} ${fault}, and was not traced to an untrusted output.`;
  const { tool, channel, step } = origin;
  return `${subject} ${fault}: it came from the output of ${JSON.stringify(tool)} (channel ${JSON.stringify(channel)}) at step ${step}.`;
}
