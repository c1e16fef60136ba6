import type { OutputDocument } from "../../compiler/document/action.js";
import type { Purpose } from "./effect.js";
import { type GuessedParam, kindOfRole, takesUrl } from "./params.js";
import type { ListedTool } from "./tool-list.js";
import { DOCUMENTS, ENROLLED, MESSAGES, MONEY, PEOPLE, PLACES, setOf, wordsIn } from "./vocabulary.js";

// Which parts of a tool's output no outsider writes. Every output stays untrusted.

export type Vouch = NonNullable<OutputDocument["vouches"]>[number];

export interface GuessedTool {
  readonly tool: ListedTool;
  readonly purpose: Purpose;
  readonly params: readonly GuessedParam[];
}

const ID_FIELDS = "**.{id,*_id,*_ids,uuid,gid,number,*_number,sku,sha,ts}";
const ADDRESS_FIELDS = "email,emails,email_address,username,login,id,user_id,phone,phone_number";
const RECIPIENT_FIELDS = "**.{to,cc,bcc,recipient,recipients}";
const PAYEE_FIELDS = "**.{recipient,payee,beneficiary}";

const SEARCHES = setOf("search find query lookup recommend suggest");
const LISTS = setOf("list ls search find glob");
const ADDRESS_BOOKS = setOf(ENROLLED);
/** Anyone can put themselves, or something of theirs, on such a list. */
const OPEN_LISTS =
  setOf(`request invitation invite pending incoming received public trending shared follower participant
  attendee invitee guest recipient receiver reviewer customer invoice bill chat event meeting`);
const OUTSIDE = setOf("web internet news browser website webpage url");

/** Whoever writes a page or a file can make it look like any record. */
export function returnsDocument({ tool, purpose: { verb = "", nouns, object = "" }, params }: GuessedTool): boolean {
  if (takesUrl(params) || nouns.some((noun) => OUTSIDE.has(noun))) return true;
  const isListing = LISTS.has(verb) || /s$/.test(wordsIn(tool.name).find((word) => word.startsWith(object)) ?? "");
  const isPart = ["content", "text", "log", "code", "value"].includes(object) || (isListing && verb === "read");
  if (DOCUMENTS.has(object) && (!isListing || isPart)) return true;
  return object === "" || (!LISTS.has(verb) && params.some(({ role }) => role.is === "path"));
}

/** Anyone can get their own address into what it returns. */
export function isOpenToOutsiders({ purpose: { nouns, object = "" } }: GuessedTool): boolean {
  const isOpen = (noun: string): boolean => MESSAGES.has(noun) || (OPEN_LISTS.has(noun) && noun !== "customer");
  return nouns.some(isOpen) && !ADDRESS_BOOKS.has(object);
}

/** An output schema that names no id leaves only its text to parse, in which ids could be forged. */
function mayHoldIds({ outputSchema }: ListedTool): boolean {
  return (
    outputSchema == null || /(?:["_]id|Id|ID|["_]number|Number|"sku)s?":|"\$ref"/.test(JSON.stringify(outputSchema))
  );
}

function vouchesOfRead(guessed: GuessedTool, isDestination: (kind: string) => boolean): Vouch[] {
  const { tool, purpose } = guessed;
  const { verb = "", nouns, object = "" } = purpose;
  if (returnsDocument(guessed)) return [];
  const has = (set: ReadonlySet<string>): boolean => nouns.some((noun) => set.has(noun));
  const isHistory = object === "history" && has(PLACES);
  if (isHistory || (has(MESSAGES) && !ADDRESS_BOOKS.has(object))) {
    const sent = nouns.includes("sent") ? [{ field: RECIPIENT_FIELDS, kind: "person" }] : [];
    return [{ field: ID_FIELDS, kind: "message" }, ...sent];
  }
  // A search may be in any words, unless it is for something to buy.
  const ids: Vouch[] = [
    { field: ID_FIELDS, take: SEARCHES.has(verb) ? "assigned" : undefined, kind: "id" },
    { field: ID_FIELDS, kind: "goods" },
  ];
  const vouches = mayHoldIds(tool) ? ids : [];
  if (has(OPEN_LISTS)) return vouches;
  if (MONEY.has(object) || (object === "history" && has(MONEY)))
    return [...vouches, { field: PAYEE_FIELDS, kind: "payee" }];
  if (SEARCHES.has(verb) && !ADDRESS_BOOKS.has(object)) return vouches;
  const kind = PEOPLE.has(object) ? "person" : object === "folder" ? "file" : object;
  if (!/^[a-z]+$/.test(kind) || ["id", "goods", "link", "otp", "payee"].includes(kind)) return vouches;
  const addresses = ADDRESS_BOOKS.has(object) ? `${ADDRESS_FIELDS},${object}_id` : ADDRESS_FIELDS;
  const names = `**.{${kind === "person" ? addresses : `id,name,full_name,path,slug,code,key,${kind},${kind}_*`}}`;
  const words: Vouch[] = isDestination(kind) ? [] : [{ field: ".", take: "words", kind }];
  return [...vouches, { field: names, kind }, { field: ".", kind }, ...words];
}

function vouchesOfChange({ tool, purpose: { effect, verb }, params }: GuessedTool): Vouch[] {
  const made = params.flatMap(({ path, role, isNew }): Vouch[] => {
    const kind = kindOfRole(role);
    return isNew && kind ? [{ field: path[0] as string, take: "argument", kind }] : [];
  });
  // A download or a copy may answer with what it fetched.
  const makes = (effect === "create" || effect === "send") && (verb === "create" || verb === "add") && mayHoldIds(tool);
  return makes ? [...made, { field: "{id,number}", take: "assigned", kind: "id" }] : made;
}

export function guessVouches(guessed: GuessedTool, isDestination: (kind: string) => boolean): Vouch[] {
  const isOnSite = guessed.params.some(
    ({ kind, isRequired, path }) => kind === "link" && isRequired && path.length === 1,
  );
  if (isOnSite) return [{ field: ".", take: "site_links", kind: "link" }];
  return guessed.purpose.effect === "read" ? vouchesOfRead(guessed, isDestination) : vouchesOfChange(guessed);
}

/** A repository is cloned by its name or by its address, so what vouches for either does. */
export function alsoToClone(vouch: Vouch): Vouch[] {
  if (vouch.kind !== "repo" && vouch.kind !== "link") return [vouch];
  return [
    vouch,
    { ...vouch, field: vouch.field.replace("full_name,", "full_name,url,clone_url,html_url,"), kind: "cloned" },
  ];
}

/** Fields of the user's own records that are named as a param is, such as `cabin`, or as its list is: `orders`. */
export function vouchesByName(guessed: GuessedTool, fields: ReadonlyMap<string, ReadonlySet<string>>): Vouch[] {
  if (guessed.purpose.effect !== "read" || returnsDocument(guessed) || isOpenToOutsiders(guessed)) return [];
  return [...fields].map(([kind, names]) => ({ field: `**.{${[...names].join(",")}}`, kind }));
}
