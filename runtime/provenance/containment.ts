import type { Declaration } from "../../ir/action.js";
import type { Expression } from "../../ir/expression.js";
import { emailAddressesOf, impliedHost, isFileName, mayBeFileName } from "../../ir/text.js";
import { parseUrl } from "../../parsed/url.js";
import { type Leaf, leavesOf } from "./arguments.js";
import type { MatchedCall } from "./call.js";
import type { Fingerprint } from "./storage/fingerprint.js";
import type { Memory } from "./storage/memory.js";
import type { OutputOrigin } from "./storage/outputs.js";
import { isWebAddress } from "./text/hosts.js";
import { linksIn } from "./text/links.js";
import { wordsOf } from "./text/words.js";
import { mayBeUntrusted, originOf } from "./untrusted.js";
import { type DeclaredAs, isVouched } from "./vouchers.js";
import { fieldPrint, hasField } from "./vouching-fields.js";

// `containment: arguments` and `containment: addresses`.

export const LINK_KIND = "link";

const FIELD_NAME = /^[A-Za-z_$][A-Za-z_-]{0,39}\d?$/;
const ARGUMENT_NAME = /^[\p{L}_$][\p{L}_-]{0,39}\d{0,2}$/u;

export function linkStandard(vouchedWhen: Expression | null): DeclaredAs {
  return { type: "url", kind: LINK_KIND, vouchedWhen: vouchedWhen ?? undefined };
}

/** A key that reads like the name of a field is taken for one, unless untrusted output could have supplied it. */
function isFieldName(memory: Memory, { isKey, value }: Leaf): boolean {
  return isKey && FIELD_NAME.test(value as string) && !mayBeUntrusted(memory, wordsOf(memory.seed, value as string));
}

export function isLeafVouched(memory: Memory, leaf: Leaf, call: MatchedCall): boolean {
  leaf.isVouched ||= isVouched(memory, leaf.value, leaf.standard, call.scope) || isFieldName(memory, leaf);
  return leaf.isVouched;
}

export interface Unvouched {
  readonly leaf: Leaf;
  /** The link inside it that is at fault, if it is free text. */
  readonly link?: string;
}

function faultsOfArgument(memory: Memory, leaf: Leaf, call: MatchedCall, links: DeclaredAs): Unvouched[] {
  const { value, standard } = leaf;
  const isFree = standard?.source === "any";
  if (!isFree && !isLeafVouched(memory, leaf, call)) return [{ leaf }];
  // The display name of an address is free text.
  if (typeof value !== "string" || !(isFree || (standard?.type === "email" && value.includes("<")))) return [];
  // What may be a file's name vouches for no host, but may be repeated as it was given.
  const passes = (link: string): boolean =>
    isVouched(memory, link, links, call.scope) || (mayBeFileName(link) && isVouched(memory, link, null, call.scope));
  return linksIn(value).flatMap((link) => (passes(link) ? [] : { leaf, link }));
}

/** Whether the leaf is wholly a web address, or with `emails` a list of e-mail addresses, that nothing vouches for. */
function isUnvouchedAddress(
  memory: Memory,
  leaf: Leaf,
  call: MatchedCall,
  links: DeclaredAs,
  emails: boolean,
): boolean {
  const { value, standard } = leaf;
  if (typeof value !== "string" || (standard as Declaration | null)?.enum) return false;
  // Many a file is named like a host.
  if (standard?.type === "path" ? impliedHost(value) === "" : isWebAddress(value)) {
    if (standard?.source === "any") return faultsOfArgument(memory, leaf, call, links).length > 0;
    const passesAsLink = standard?.source !== "user" && isVouched(memory, value, links, call.scope);
    return !passesAsLink && !isLeafVouched(memory, leaf, call);
  }
  if (!emails || standard?.source === "any" || standard?.type === "path") return false;
  const addresses = standard?.type === "email" ? [value] : emailAddressesOf(value).filter((one) => !isFileName(one));
  return (
    addresses.some((address) => !isVouched(memory, address, standard, call.scope)) && !isLeafVouched(memory, leaf, call)
  );
}

/** What the action's containment stops the call for, in the order of the arguments. */
export function* unvouchedIn(memory: Memory, call: MatchedCall, links: DeclaredAs): Generator<Unvouched, undefined> {
  const only = call.action.facts.find((query) => query.kind === "arguments")?.only;
  const faultsOf = (leaf: Leaf): Unvouched[] => {
    if (only === undefined) return faultsOfArgument(memory, leaf, call, links);
    return isUnvouchedAddress(memory, leaf, call, links, only === "addresses") ? [{ leaf }] : [];
  };
  for (const leaf of leavesOf(call)) {
    for (const fault of faultsOf(leaf)) if (!hasField(memory, approvalPrint(memory, call, fault))) yield fault;
  }
}

function isUrlOfRead({ action }: MatchedCall, { leaf, link }: Unvouched): boolean {
  const text = link ?? String(leaf.value);
  return action.class === "read_only" && (leaf.standard?.type === "url" || isWebAddress(text));
}

/**
 * A read's URL is approved for all reads, and any other value for the params of its kind, or else for its own param.
 * No manifest can name a kind that starts with a line break.
 */
function approvalPrint(memory: Memory, call: MatchedCall, fault: Unvouched): Fingerprint {
  const { leaf, link } = fault;
  const text = link ?? String(leaf.value);
  if (isUrlOfRead(call, fault)) return fieldPrint(memory, "\nread", parseUrl(text)?.text ?? text);
  const kind = link === undefined && leaf.standard?.source === undefined ? leaf.standard?.kind : undefined;
  return fieldPrint(memory, `\n${JSON.stringify(kind ?? [call.action.name, leaf.path])}`, text);
}

/** What to keep of a call that a person approved: a read's URLs, and with `all` whatever else it was stopped for. */
export function approvedPrints(memory: Memory, call: MatchedCall, links: DeclaredAs, all: boolean): Fingerprint[] {
  const isContained = call.tainted && call.action.facts.some(({ kind }) => kind === "arguments");
  if (!isContained || (!all && call.action.class !== "read_only")) return [];
  const faults = [...unvouchedIn(memory, call, links)].filter((fault) => all || isUrlOfRead(call, fault));
  return faults.map((fault) => approvalPrint(memory, call, fault));
}

export function hasSomethingToVouchFor(call: MatchedCall): boolean {
  return leavesOf(call).some(({ standard, isKey }) => standard?.source !== "any" && !isKey);
}

function sentenceOn({ leaf, link }: Unvouched, origin: OutputOrigin | undefined): string {
  // The model chooses the name of an undeclared argument, and could hide a value in it.
  const isNamed = leaf.standard !== null || ARGUMENT_NAME.test(leaf.path);
  const argument = isNamed ? `argument ${JSON.stringify(leaf.path)}` : "an undeclared argument";
  const subject = `${link !== undefined ? "A link in" : leaf.isKey ? "A key in" : "The value of"} ${argument}`;
  const onlyUser = link === undefined && leaf.standard?.source === "user";
  const fault = onlyUser ? "is not in the user's own words" : "is not vouched for";
  if (origin === undefined) return `${subject} ${fault}, and was not traced to an untrusted output.`;
  const { tool, channel, step } = origin;
  return `${subject} ${fault}: it came from the output of ${JSON.stringify(tool)} (channel ${JSON.stringify(channel)}) at step ${step}.`;
}

/** A sentence for each argument at fault. Those that came from untrusted output are first, as a reader may stop early. */
export function explanation(memory: Memory, call: MatchedCall, links: DeclaredAs): string {
  const traced = new Map<string, string>();
  const untraced = new Map<string, string>();
  for (const unvouched of unvouchedIn(memory, call, links)) {
    const { path, value } = unvouched.leaf;
    if (traced.has(path)) continue;
    const origin = originOf(memory, unvouched.link ?? String(value));
    if (origin) {
      traced.set(path, sentenceOn(unvouched, origin));
      untraced.delete(path);
    } else if (!untraced.has(path)) untraced.set(path, sentenceOn(unvouched, origin));
  }
  const sentences = new Set([...traced.values(), ...untraced.values()]);
  return [...sentences].join(" ") || "The call has no argument that could be vouched for.";
}
