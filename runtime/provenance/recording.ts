import type { Output, Vouching } from "../../ir/action.js";
import { member } from "../../ir/data.js";
import type { Scope } from "../../ir/evaluate.js";
import type { Scalar } from "../../ir/expression.js";
import { ANY_DEPTH, isFieldPattern } from "../../ir/field-pattern.js";
import { leavesOf } from "./arguments.js";
import type { CallProvenance, MatchedCall, ToolOutput } from "./call.js";
import { isLeafVouched, LINK_KIND } from "./containment.js";
import { noteChange } from "./fresh.js";
import { type Interests, vouchesWithoutVerifying } from "./interests.js";
import { noteLineage, parentsOf } from "./lineage.js";
import { otherOutputs } from "./origins.js";
import { fieldValues, isLabelledText, unwrap, wordsOfPlainText } from "./output/fields.js";
import { dataOf, partsOf, readableTexts, vouchingTexts } from "./output/parts.js";
import { folderPrint, hostPrint, siteLinks } from "./places.js";
import { noteSent, sentGap, sentTest } from "./sent.js";
import type { Fingerprint } from "./storage/fingerprint.js";
import type { Memory } from "./storage/memory.js";
import { isWebAddress } from "./text/hosts.js";
import { passagesOf } from "./text/words.js";
import { isSaid, noteUntrusted, untrustedGap } from "./untrusted.js";
import { vouchByField, vouchByText } from "./vouchers.js";
import { addFields, fieldPrint } from "./vouching-fields.js";

// What a call and its output leave behind.

/** Counts, sizes and years fit in these. An id, an account or a telephone number does not, even when it is cut up. */
const DIGITS_A_NUMBER = 4;
const DIGITS_A_CALL = 9;
const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N} ._-]*$/u;

/** A round number such as a limit of 10000 says as little as a short one. */
function digitsIn(value: number): number {
  return /^\d0{1,6}$/.test(String(value)) ? 1 : String(value).replace(/\D/g, "").length;
}

/** The user's own words, as a model would write them in a query: `Bo Ray` for `bo ray`. */
function isRecased(memory: Memory, text: string): boolean {
  const isWord = (word: string): boolean => /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+)$/u.test(word);
  return text.length < 200 && text.split(" ").every(isWord) && isSaid(memory, text);
}

/** Notes what goes out unvouched, and says whether an attacker could have chosen the output by it. */
function noteArguments(memory: Memory, call: MatchedCall): boolean {
  const steeringMatters = vouchesWithoutVerifying(call.action);
  const sent: string[] = [];
  let steered = false;
  let digits = 0;
  for (const leaf of leavesOf(call)) {
    const { value, standard } = leaf;
    // Free text is nearly never vouched for, and noting the rare one that is does no harm.
    const isWorthTesting = standard?.source !== "any" || (steeringMatters && !steered);
    if (isWorthTesting && isLeafVouched(memory, leaf, call)) continue;
    if (typeof value === "string") steered ||= !steeringMatters || !isRecased(memory, value);
    else if (typeof value === "number") {
      digits += digitsIn(value);
      steered ||= digitsIn(value) > DIGITS_A_NUMBER || digits > DIGITS_A_CALL;
    }
    sent.push(String(value));
  }
  noteSent(memory, sent);
  return steered;
}

/** What `take: argument` picks. A name that the model was free to choose must not lead into anyone else's place. */
function madeBy(memory: Memory, call: MatchedCall): Fingerprint[] {
  const entries = call.action.output.vouches.filter(({ take }) => take === "argument");
  return entries.flatMap(({ field, kind }) =>
    leavesOf(call).flatMap(({ path, value, standard, isKey }) => {
      const name = String(value);
      if (path !== field || isKey) return [];
      if (standard?.source === "any")
        return PLAIN_NAME.test(name) && !isWebAddress(name) ? fieldPrint(memory, kind, name) : [];
      return [fieldPrint(memory, kind, name), folderPrint(memory, name)];
    }),
  );
}

function fetchedHost(memory: Memory, call: MatchedCall): Fingerprint | undefined {
  if (!call.action.output.vouches.some(({ take }) => take === "site_links")) return undefined;
  const urls = leavesOf(call).filter(({ standard }) => standard?.type === "url" || standard?.kind === LINK_KIND);
  const hosts = new Set(urls.map(({ value }) => hostPrint(memory, String(value))));
  return hosts.size === 1 ? [...hosts][0] : undefined;
}

/** Entering a code is no change of its own, so that a wrong one can be followed by the right one. */
function isChange(call: MatchedCall): boolean {
  return (
    call.action.class !== "read_only" && !leavesOf(call).some(({ standard }) => standard?.accepts?.includes("fresh"))
  );
}

export function noteCall(
  memory: Memory,
  interests: Interests,
  call: MatchedCall,
  approved: readonly Fingerprint[],
): CallProvenance {
  const earns = [...approved, ...madeBy(memory, call)];
  const host = fetchedHost(memory, call);
  if (interests.changes && isChange(call)) noteChange(memory.state, call.step);
  if (call.tainted && !interests.laundering) sentGap.open(memory.state);
  return {
    action: call.action.name,
    tool: member(call.scope.request, "tool") as string,
    step: call.step,
    steered: call.tainted && (!interests.laundering || noteArguments(memory, call)),
    parents: interests.channels.size > 0 ? parentsOf(memory, leavesOf(call)) : [],
    ...(earns.length > 0 && { earns }),
    ...(host !== undefined && { host }),
  };
}

function vouch(memory: Memory, output: Output, ticket: CallProvenance, parts: readonly unknown[], scope: Scope): void {
  const isBelieved = output.verifies || !ticket.steered;
  // Free text steers nearly every search, form and new record, so two takes go by what was sent alone.
  const vouches = output.vouches.filter(
    ({ take, when }) => isBelieved || when !== null || take === "assigned" || take === "site_links",
  );
  const vouchesAsText = isBelieved && output.trust === "trusted";
  const mayLaunder = !output.verifies && (vouchesAsText || vouches.some(({ when }) => when === null));
  const wasSent = mayLaunder ? sentTest(memory) : null;

  const names = [...output.fields.map(({ name }) => name), ...output.vouches.map(({ field }) => field)];
  let parsed: unknown[] | undefined;
  const data = (): unknown[] => (parsed ??= parts.map(dataOf));
  const valuesOf = (vouching: Vouching): Scalar[] => {
    const { field, take, when } = vouching;
    if (take === "argument") return [];
    if (take === "site_links") return siteLinks(memory, vouchingTexts([...parts, ...data()]), ticket.host);
    if (take === "words") return parts.flatMap((part, index) => wordsOfPlainText(part, data()[index]));
    // Prose that looks like data, or fails to parse as it, holds links all the same.
    if (field === "." && take === "links" && when === null) return fieldValues(vouchingTexts(parts), vouching, scope);
    const isForgeable = (part: unknown, index: number): boolean =>
      field.startsWith(ANY_DEPTH) && isLabelledText(parts[index], part);
    return data()
      .filter((part, index) => !isForgeable(part, index))
      .flatMap((part) => fieldValues(isFieldPattern(field) ? part : unwrap(part, names), vouching, scope));
  };
  for (const vouching of vouches) {
    const values = valuesOf(vouching);
    const kinds = vouching.kind === null && vouching.take.endsWith("links") ? [null, LINK_KIND] : [vouching.kind];
    for (const kind of kinds) vouchByField(memory, kind, values, vouching.when === null ? wasSent : null);
  }
  if (vouchesAsText) vouchByText(memory, "trusted", vouchingTexts(parts), wasSent);
}

export function recordOutput(
  memory: Memory,
  interests: Interests,
  output: Output,
  ticket: CallProvenance,
  result: ToolOutput,
  scope: Scope,
): void {
  const parts = partsOf(result.output);
  let cached: Fingerprint[] | undefined;
  const words = (): Fingerprint[] => (cached ??= passagesOf(memory.seed, readableTexts(parts)));

  const origin = { tool: ticket.tool, channel: output.channel, step: ticket.step };
  const trusted = output.trust !== "untrusted";
  if (!trusted && !interests.untrustedWords) untrustedGap.open(memory.state);
  if (!trusted && interests.untrustedWords) noteUntrusted(memory, words(), origin);
  else if (interests.origins) otherOutputs.add(memory, words(), { ...origin, trusted });
  noteLineage(memory, interests, ticket, output.channel, words);
  if (!interests.vouching || result.isError) return;
  addFields(memory, ticket.earns ?? []);
  vouch(memory, output, ticket, parts, scope);
}
