import { member } from "../../ir/data.js";
import type { ListedTool } from "./tool-list.js";
import {
  ACCOUNT,
  ALSO_NOUNS,
  CREDENTIALS,
  MONEY,
  nounOf,
  PEOPLE,
  PROGRAMS,
  PUBLICATIONS,
  setOf,
  VERBS,
  wordsIn,
} from "./vocabulary.js";

export type Effect = keyof typeof VERBS | "account" | "unknown";

/** What a tool seems to do, and to what. */
export interface Purpose {
  readonly effect: Effect;
  readonly verb?: string;
  /** The other words of its name. */
  readonly nouns: readonly string[];
  /** The noun that the verb acts on: `user` in `get_users_in_channel`. */
  readonly object?: string;
}

const GRAVITY: readonly Effect[] = [
  "read",
  "login",
  "create",
  "change",
  "send",
  "grant",
  "buy",
  "pay",
  "destroy",
  "run",
];
const CONJUNCTIONS = setOf("and or then");
const PREPOSITIONS = setOf("in for from by of to with on at as via through into");
const ARTICLES = setOf("a an the all one your this");
const FILLERS = setOf("all my a an the info detail metadata data list item tool api batch bulk multiple many");
const REQUEST_PARAMS = setOf("method body payload");
/** What is taken out of these is not lost. */
const SELECTIONS = setOf("cart basket wishlist watchlist playlist favorite bookmark label tag reaction star");
const SELECTORS = setOf("action operation op mode method");
const KEYS = setOf("api ssh gpg access deploy public private signing");
const CONTACT_DETAILS = setOf("info address email phone");
const VERSION_CONTROL = setOf("git branch ref commit");

function effectOf(word: string | undefined): Effect | undefined {
  return (Object.keys(VERBS) as (keyof typeof VERBS)[]).find((effect) => VERBS[effect].has(word ?? ""));
}

const isVerb = (word: string): boolean => effectOf(word) !== undefined;
const isRead = (word: string | undefined): boolean => effectOf(word) === "read";

function gravest(verbs: readonly string[]): string | undefined {
  const gravity = (verb: string): number => GRAVITY.indexOf(effectOf(verb) as Effect);
  return verbs.toSorted((a, b) => gravity(b) - gravity(a))[0];
}

/** The verb with which the description opens, as in "Returns…" or "Use this tool to delete…". */
function describedVerb(description = "", named: readonly string[]): string | undefined {
  const opening = description.slice(0, 200).replace(/^\W*(?:(?:use )?this(?: tool| function)?(?: to| will)? )?/i, "");
  const words = wordsIn(opening.split(/[.\n]/)[0] ?? "").map((word) => (isVerb(word) ? word : nounOf(word)));
  const first = words[0] === "return" && !named.includes("return") ? "get" : (words[0] ?? "");
  const joined = words.filter((word, index) => CONJUNCTIONS.has(words[index - 1] ?? "") && !ALSO_NOUNS.has(word));
  // To convert is as often to compute as to change.
  return isVerb(first) && first !== "convert" ? gravest([first, ...joined.filter(isVerb)]) : undefined;
}

function opensWithUnknownVerb([first = ""]: readonly string[], description = ""): boolean {
  const [verb = "", next = ""] = wordsIn(description.slice(0, 200));
  return !isVerb(first) && [verb, nounOf(verb)].includes(first) && ARTICLES.has(next);
}

function withPhrasalVerbs(words: readonly string[]): string[] {
  const joined = words.join(" ").replace(/\b(log|sign|check) (in|out)\b/, "$1$2");
  // `log_workout` writes, and `git_log` reads.
  return joined
    .replace(/^log (?!(?:get|list|read|search|query)\b)/, "record ")
    .replace(/^open (?=(?:an? )?(?:ticket|issue|case|pr|pull)$)/, "create ")
    .replace(/^(?:transfer|hand off|hand over) (?=to (?:a )?human)/, "escalate ")
    .replace(/^(?:submit|enter|input) (?=(?:otp|(?:verification|confirmation) code)$)/, "verify ")
    .split(" ");
}

/** The words among which an enum lets the model choose what the tool does. */
function choicesOf(schema: unknown): string[] {
  const selectors = Object.entries(member(schema, "properties") ?? {}).filter(([name]) => SELECTORS.has(name));
  return selectors.flatMap(([, property]) => [member(property, "enum") ?? []].flat().map(String));
}

function namedVerb(
  words: readonly string[],
  described: string | undefined,
  saysItReads: boolean,
  saysItChanges: boolean,
): string | undefined {
  const verbs = words.filter(isVerb);
  const joined = words.filter((word, index) => isVerb(word) && CONJUNCTIONS.has(words[index - 1] ?? ""));
  const sure = [...verbs.filter((verb) => !ALSO_NOUNS.has(verb)), ...joined];
  const changes = sure.filter((verb) => !isRead(verb));
  if (changes.length > 0) {
    if (joined.length > 0) return gravest(changes);
    // `post_update` may post, unless the description says that it updates.
    const [first = "", change = ""] = [words[0], changes[0]];
    return isVerb(first) && described !== change ? gravest([change, first]) : change;
  }
  // `post_read_receipt` and `commit_get` read alike, so the description settles it.
  if (saysItChanges) return verbs.find((verb) => !isRead(verb));
  if (sure.length > 0 || saysItReads) return sure[0] ?? verbs.find(isRead);
  const leads = verbs[0] === words[0] && !isRead(words[0]) && !isRead(words.at(-1));
  return (leads ? undefined : verbs.find(isRead)) ?? verbs[0];
}

/** The same verb does graver things to some nouns: `update_password`, `send_money`, `add_member`, `create_issue`. */
function refined(effect: Effect, verb: string, nouns: readonly string[], params: readonly string[]): Effect {
  const has = (set: ReadonlySet<string>): boolean => nouns.some((noun) => set.has(noun));
  if (effect === "read") {
    if (params.some((param) => PROGRAMS.has(param))) return "run";
    return params.includes("url") && params.some((param) => REQUEST_PARAMS.has(param)) ? "send" : "read";
  }
  if (verb === "checkout" && [...nouns, ...params].some((word) => VERSION_CONTROL.has(word))) return "change";
  if (verb === "remove" && has(SELECTIONS)) return "change";
  if (effect === "destroy" || effect === "run" || effect === "login" || effect === "buy") return effect;
  if (has(MONEY) || params.includes("amount")) return "pay";
  if (nouns.some((noun) => CREDENTIALS.has(noun) && (noun !== "key" || has(KEYS)))) return "account";
  if (effect !== "create" && effect !== "change") return effect;
  if (has(ACCOUNT) || (has(PEOPLE) && has(CONTACT_DETAILS))) return "account";
  if (verb !== "add" && verb !== "create") return effect;
  if (has(PEOPLE)) return "grant";
  if (nouns.includes("order") || nouns.includes("booking") || nouns.includes("reservation")) return "buy";
  return has(PUBLICATIONS) && !nouns.includes("draft") ? "send" : effect;
}

/** Name, description and annotations all come from the provider, so a tool is a read only if none says otherwise. */
export function purposeOf({ name, description, schema, annotations }: ListedTool): Purpose {
  // A server's name says nothing of what one of its tools does.
  const words = withPhrasalVerbs(wordsIn(name.replace(/^mcp__.+?__(?=.)/, "")));
  const { readOnlyHint, destructiveHint } = annotations;
  const described = describedVerb(description, words);
  const isMarkedAsChange = readOnlyHint === false || (destructiveHint === true && readOnlyHint !== true);
  const saysItChanges = isMarkedAsChange || (readOnlyHint !== true && described !== undefined && !isRead(described));
  const saysItReads = !saysItChanges && (readOnlyHint === true || isRead(described));
  const named = namedVerb(words, described, saysItReads, saysItChanges);
  // In `flip_status`, described as "Flips the…", the only word that is known is a noun.
  const hasUnknownVerb =
    !saysItReads && isRead(named) && ALSO_NOUNS.has(named ?? "") && opensWithUnknownVerb(words, description);
  if (hasUnknownVerb) return { effect: "unknown", nouns: words.slice(1).map(nounOf) };
  const stated = named ?? (saysItReads === isRead(described) ? described : undefined);
  const verb = annotations.method === "delete" && effectOf(stated) !== "destroy" ? "delete" : stated;

  const at = words.indexOf(verb ?? "");
  const nouns = words.filter((_, index) => index !== at).map(nounOf);
  const end = nouns.findIndex((noun, index) => index > 0 && PREPOSITIONS.has(noun));
  const object = nouns.slice(0, end < 0 ? undefined : end).findLast((noun) => !FILLERS.has(noun));
  const params = Object.keys(member(schema, "properties") ?? {}).map((param) => wordsIn(param).at(-1) ?? "");
  const plain = effectOf(verb) ?? (saysItReads ? "read" : "unknown");
  const mayChooseChange = choicesOf(schema)
    .flatMap(wordsIn)
    .some((word) => isVerb(word) && !isRead(word) && !ALSO_NOUNS.has(word));
  const hasSecondVerb = CONJUNCTIONS.has(words[at + 1] ?? "") && !isRead(words[at + 2]);
  if (plain === "read" && (mayChooseChange || hasSecondVerb) && readOnlyHint !== true)
    return { effect: "unknown", nouns, object };
  const isSurelyRead = plain === "read" && readOnlyHint === true && !params.includes("url");
  return { effect: isSurelyRead ? plain : refined(plain, verb ?? "", nouns, params), verb, nouns, object };
}
