import type { FullDeclarationDocument } from "../../compiler/document/declaration.js";
import type { Purpose } from "./effect.js";
import { CREDENTIALS, nounOf, PEOPLE, PLACES, PROGRAMS, setOf, wordsIn } from "./vocabulary.js";

/** What a param's value is for. An `id` or a `name` picks one of the things that its noun names. */
export type ParamRole =
  | { readonly is: "setting" | "title" | "text" | "url" | "path" | "code" | "secret" | "person" | "account" }
  | { readonly is: "id" | "name" | "place"; readonly noun: string };

const IDS = setOf("id uuid guid gid sid number num no sha ts sku");
const NAMES = setOf("name slug code key handle identifier ref");
const QUALIFIERS = setOf("list array str string new old full");
const URLS = setOf("url uri link href endpoint website homepage webhook");
const PATHS = setOf("path filepath filename file folder cwd");
const ENDS = setOf("source src destination dest dst target from to");
const ADDRESSES = setOf("to cc bcc email phone mobile telephone");
const ACCOUNTS = setOf("iban account payee beneficiary wallet card");
const CODES = setOf("otp totp passcode verification 2fa mfa");
const TITLES = setOf("title subject summary headline caption");
const TEXTS = setOf(`body content text message description comment note reason memo markdown html detail feedback
  question answer thought keyword value attachment location label tag remark observation agenda
  resolution explanation justification rationale purpose`);
const SETTINGS = setOf(`date time datetime timestamp day month year start end due deadline since until at timezone tz
  duration amount price quantity count currency unit language locale format encoding color colour priority status state
  type category mode style sort limit offset cursor size emoji reaction recurrence frequency`);
const MEASURES = setOf(`total sum fee cost value cent tip max min depth width height timeout second minute hour night
  rating percent ttl seat adult child children`);
const DATE_FORMAT = /\(format: "(?:date|time|date-time|duration)"\)|not enforced: format: "(?:date|time|date-time)"/;

/** The name that a description gives: `branch name` for "The name of the branch to merge". */
function describedName(description = ""): string {
  const [phrase = ""] = description
    .slice(0, 200)
    .toLowerCase()
    .replace(/\bnumber of\b.*/s, "count")
    .split(/[.,:;(\n]| (?:to|for|in|that|which|where|as|from|on|with|by|or|and|whose|you|being|used)\b/);
  return phrase
    .replace(/\b(?:the|an?|optional)\b/g, "")
    .split(" of ")
    .slice(0, 2)
    .reverse()
    .join(" ");
}

/** By its name, or else by its description. `parent` is the dict that holds it, to which a bare `id` belongs. */
export function roleOf(name: string, declared: FullDeclarationDocument, purpose: Purpose, parent?: string): ParamRole {
  const named = roleOfName(name, declared, purpose, parent);
  const words = describedName(declared.description);
  if (named.is !== "name" || words.trim() === "" || ["run", "unknown"].includes(purpose.effect)) return named;
  const described = roleOfName(words, declared, purpose, parent);
  if (described.is === "name") return described.noun === "branch" ? described : named;
  // "The value to set" may be anything, and "The body of the script" is no prose.
  const mayBeMore = (word: string): boolean => [PROGRAMS, NAMES, ENDS].some((set) => set.has(word)) || word === "value";
  const isFree = ["setting", "title", "text"].includes(described.is);
  return isFree && wordsIn(`${name} ${words}`).some(mayBeMore) ? named : described;
}

function roleOfName(name: string, declared: FullDeclarationDocument, purpose: Purpose, parent?: string): ParamRole {
  const { type, description = "" } = declared;
  const all = wordsIn(name).map(nounOf);
  const words = all.length > 1 ? all.filter((word, index) => index === 0 || !QUALIFIERS.has(word)) : all;
  const last = words.at(-1) ?? "";
  const isReference = IDS.has(last) || NAMES.has(last) || last === "address";
  const owner =
    words.length > 1 ? words.at(-2) : parent === undefined ? undefined : nounOf(wordsIn(parent).at(-1) ?? "");
  const noun = (isReference ? (owner ?? purpose.object) : last) ?? last;

  if (declared.enum || type === "bool") return { is: "setting" };
  if (type === "url" || URLS.has(last)) return { is: "url" };
  if ((CODES.has(noun) && !IDS.has(last)) || CODES.has(last) || (last === "code" && purpose.effect === "login"))
    return { is: "code" };
  if (CREDENTIALS.has(last) && (last !== "key" || purpose.effect === "account") && !words.includes("page"))
    return { is: "secret" };
  if (ACCOUNTS.has(noun)) return { is: "account" };
  const isEnd =
    ENDS.has(last) && /\b(?:path|file|folder|directory)\b/i.test(`${description} ${purpose.nouns.join(" ")}`);
  if (!IDS.has(last) && (PATHS.has(noun) || isEnd)) return { is: "path" };
  const isAddress = ADDRESSES.has(noun) && !(noun === "email" && IDS.has(last));
  const isGrantee = last === "subject" && purpose.effect === "grant";
  if (isAddress || isGrantee || PEOPLE.has(noun) || /format: "email"/.test(description)) return { is: "person" };
  if (PLACES.has(noun)) return { is: "place", noun };
  if (IDS.has(last)) return { is: "id", noun };
  if (type === "int" || type === "float") {
    if (SETTINGS.has(last) || words.some((word) => MEASURES.has(word))) return { is: "setting" };
    if (name === purpose.object) return { is: "id", noun };
    // Where a call reaches others, a number that is no known measure may say whom.
    return ["read", "create", "change"].includes(purpose.effect) ? { is: "setting" } : { is: "name", noun };
  }
  // Anything that is not plainly text may hold a recipient under a name that the schema does not give.
  const isPlain = type === "str" || last === "content" || last === "attachment" || last === "value";
  const isWhen = last === "when" || /ed_(?:for|on)$/.test(all.join("_"));
  if (isPlain && (SETTINGS.has(last) || isWhen || DATE_FORMAT.test(description))) return { is: "setting" };
  if (isPlain && TITLES.has(last)) return { is: "title" };
  // A query that changes something is a program, and the bare value of a contact's field may be their address.
  if (last === "query" && purpose.effect === "read") return { is: "text" };
  if (last === "value" && purpose.nouns.some((each) => PEOPLE.has(each))) return { is: "name", noun };
  if (isPlain && TEXTS.has(last)) return { is: "text" };
  return { is: "name", noun };
}
