import type { Output } from "../../ir/action.js";
import { member } from "../../ir/data.js";
import type { Scope } from "../../ir/evaluate.js";
import { leavesOf } from "./arguments.js";
import type { Call, Result, Ticket } from "./call.js";
import { isLeafVouched, LINK_KIND } from "./containment.js";
import { type Interests, vouchesWithoutVerifying } from "./interests.js";
import { noteLineage, parentsOf } from "./lineage.js";
import { fieldValues, unwrap } from "./output/fields.js";
import { dataOf, partsOf, readableTexts, vouchingTexts } from "./output/parts.js";
import { loseTrackOfSent, noteSent, sentTest } from "./sent.js";
import type { Fingerprint } from "./storage/fingerprint.js";
import type { Memory } from "./storage/memory.js";
import { passagesOf } from "./text/words.js";
import { loseTrackOfUntrusted, noteUntrusted } from "./untrusted.js";
import { vouchByField, vouchByText } from "./vouchers.js";

// What a call and its output leave behind.

/** Notes what goes out unvouched, and says whether a string is among it. */
function noteArguments(memory: Memory, call: Call): boolean {
  const steeringMatters = vouchesWithoutVerifying(call.action);
  const sent: string[] = [];
  let steered = false;
  for (const leaf of leavesOf(call)) {
    // Free text is nearly never vouched for, and noting the rare one that is does no harm.
    const isWorthTesting =
      leaf.standard?.source !== "any" || (steeringMatters && !steered && typeof leaf.value === "string");
    if (isWorthTesting && isLeafVouched(memory, leaf, call)) continue;
    steered ||= typeof leaf.value === "string";
    sent.push(String(leaf.value));
  }
  noteSent(memory, sent);
  return steered;
}

export function noteCall(memory: Memory, interests: Interests, call: Call): Ticket {
  if (call.tainted && !interests.laundering) loseTrackOfSent(memory.state);
  return {
    action: call.action.name,
    tool: member(call.scope.request, "tool") as string,
    step: call.step,
    steered: call.tainted && (!interests.laundering || noteArguments(memory, call)),
    parents: interests.channels.size > 0 ? parentsOf(memory, leavesOf(call)) : [],
  };
}

function vouch(memory: Memory, output: Output, ticket: Ticket, parts: readonly unknown[], scope: Scope): void {
  const isBelieved = output.verifies || !ticket.steered;
  const vouches = output.vouches.filter(({ when }) => isBelieved || when !== null);
  const vouchesAsText = isBelieved && output.trust === "trusted";
  const mayLaunder = !output.verifies && (vouchesAsText || vouches.some(({ when }) => when === null));
  const wasSent = mayLaunder ? sentTest(memory) : null;

  const data = vouches.length > 0 ? parts.map((part) => unwrap(dataOf(part), output)) : [];
  for (const vouching of vouches) {
    // Prose that looks like data, or fails to parse as it, holds links all the same.
    const isProse = vouching.field === "." && vouching.take === "links" && vouching.when === null;
    const values = (isProse ? [vouchingTexts(parts)] : data).flatMap((part) => fieldValues(part, vouching, scope));
    const kinds = vouching.kind === null && vouching.take === "links" ? [null, LINK_KIND] : [vouching.kind];
    for (const kind of kinds) vouchByField(memory, kind, values, vouching.when === null ? wasSent : null);
  }
  if (vouchesAsText) vouchByText(memory, "trusted", vouchingTexts(parts), wasSent);
}

export function recordOutput(
  memory: Memory,
  interests: Interests,
  output: Output,
  ticket: Ticket,
  result: Result,
  scope: Scope,
): void {
  const parts = partsOf(result.output);
  let cached: Fingerprint[] | undefined;
  const words = (): Fingerprint[] => (cached ??= passagesOf(memory.seed, readableTexts(parts)));

  if (output.trust === "untrusted") {
    const origin = { tool: ticket.tool, channel: output.channel, step: ticket.step };
    if (interests.untrustedWords) noteUntrusted(memory, words(), origin);
    else loseTrackOfUntrusted(memory.state);
  }
  noteLineage(memory, interests, ticket, output.channel, words);
  const isError = result.isError || member(result.output, "isError") === true;
  if (interests.vouching && !isError) vouch(memory, output, ticket, parts, scope);
}
