import { type DeclarationDocument, type FullDeclarationDocument, inFull } from "../../compiler/document/declaration.js";
import { member } from "../../ir/data.js";
import type { Purpose } from "./effect.js";
import { KINDS, type Kinds } from "./kinds.js";
import { type ParamRole, roleOf } from "./roles.js";
import { MESSAGES, nounOf, PROGRAMS, setOf, wordsIn } from "./vocabulary.js";

// Who may vouch for each param, given its role and what its tool does.

export type Params = Readonly<Record<string, DeclarationDocument>>;
type ParamStandard = Pick<FullDeclarationDocument, "source" | "kind">;

export interface GuessedParam extends ParamStandard {
  /** Its name, and those of the dicts that hold it. */
  readonly path: readonly string[];
  readonly role: ParamRole;
  readonly isRequired: boolean;
  /** Of a list: as its items are. */
  readonly declared: FullDeclarationDocument;
  readonly isList: boolean;
  /** It can take the type `url` and refuse no honest call. */
  readonly isWebAddress: boolean;
  /** It names what the call brings into being. */
  readonly isNew: boolean;
}

const NOT_WEB = setOf("git clone repo repository remote ssh database connection relative path");

const SECRETS =
  setOf(`password passwd pwd passphrase passcode secret token credential authorization cookie apikey pin cvv
  cvc ssn api_key access_key private_key secret_key signing_key encryption_key license_key card_number`);
/** Such a token is no secret. */
const PAGING = setOf("page pagination next continuation cursor sync max");

const FREE: ParamStandard = { source: "any" };
const USER: ParamStandard = { source: "user" };

export function innermost(declaration: FullDeclarationDocument): FullDeclarationDocument {
  return declaration.items ? innermost(inFull(declaration.items)) : declaration;
}

function rolesIn(params: Params, purpose: Purpose, above: readonly string[], isRequired: boolean): GuessedParam[] {
  return Object.entries(params).flatMap(([name, written]) => {
    const declared = inFull(written);
    const inner = innermost(declared);
    const [path, required] = [[...above, name], isRequired && declared.required === true];
    if (inner.fields) return rolesIn(inner.fields, purpose, path, required);
    // A list that does not say what it holds is most often one of text.
    const type = inner.type === "list" ? "any" : inner.type;
    const role = roleOf(name, { ...declared, ...inner, type }, purpose, above.at(-1));
    const isNew = above.length === 0 && !isOrigin(name) && namesWhatIsMade(role, purpose);
    return {
      path,
      role,
      isRequired: required,
      declared: inner,
      isList: inner !== declared,
      isWebAddress: isWebAddress(name, declared, purpose),
      isNew,
    };
  });
}

function namesWhatIsMade(role: ParamRole, { effect, verb, object }: Purpose): boolean {
  if (effect !== "create") return false;
  if (role.is !== "name" && role.is !== "place") return role.is === "path";
  return verb === "create" && role.noun === object && object !== "query" && !PROGRAMS.has(object);
}

/** An optional address is often sent empty, an endpoint may be relative, and git has addresses of its own. */
function isWebAddress(
  name: string,
  { type, required, description }: FullDeclarationDocument,
  purpose: Purpose,
): boolean {
  const about = wordsIn([name, description, purpose.verb, ...purpose.nouns].join(" "));
  return (
    type === "str" && required === true && wordsIn(name).at(-1) === "url" && !about.some((word) => NOT_WEB.has(word))
  );
}

function isOrigin(name: string): boolean {
  return wordsIn(name).some((word) => word === "source" || word === "src" || word === "from");
}

/** The names under which the param holds a password, a key or a card's number, if it does. */
export function secretIn({ path, role, declared }: GuessedParam): string[] {
  if (declared.enum || declared.type === "bool") return [];
  const isSecret = (name: string): boolean => {
    const words = wordsIn(name).map(nounOf);
    const isNamed = words.some((word, index) => SECRETS.has(word) || SECRETS.has(`${word}_${words[index + 1]}`));
    return (
      isNamed && !words.some((word) => PAGING.has(word)) && !/^(?:id|name|type|url|count)$/.test(words.at(-1) ?? "")
    );
  };
  const isMarked = role.is === "code" || /format: "password"/.test(declared.description ?? "");
  return path.filter((name, index) => isSecret(name) || (isMarked && index === path.length - 1));
}

export function kindOfRole(role: ParamRole): string | undefined {
  if (role.is === "id") return MESSAGES.has(role.noun) ? "message" : "id";
  if ("noun" in role) return /^[a-z]+$/.test(role.noun) && role.noun !== "link" ? role.noun : undefined;
  const kinds: Partial<Record<ParamRole["is"], string>> = { url: "link", path: "file", person: "person", code: "otp" };
  return kinds[role.is];
}

export const takesUrl = (params: readonly GuessedParam[]): boolean => params.some(({ role }) => role.is === "url");

function isDestination({ role, isRequired }: GuessedParam): boolean {
  return isRequired && ["url", "person", "account", "place", "path"].includes(role.is);
}

function standardOf(
  { role, path, isNew, declared }: GuessedParam,
  { effect, verb, object }: Purpose,
  all: GuessedParam[],
): ParamStandard {
  const isFree = role.is === "setting" || role.is === "title" || role.is === "text";
  const name = path.at(-1) as string;
  if (effect === "read") {
    // Only a read that fetches is contained by all its arguments. Elsewhere a kind says that a lookup was not steered.
    if (isFree && takesUrl(all)) return FREE;
    return { kind: role.is === "setting" && declared.type === "str" && !declared.enum ? "filter" : kindOfRole(role) };
  }
  if (role.is === "setting") return FREE;
  if (role.is === "code") return { kind: "otp" };
  // A wrong password opens nothing, so long as the account and the site are vouched for.
  if (role.is === "secret") return effect === "login" ? FREE : USER;
  if (effect === "account" || effect === "destroy") return role.is === "text" && effect === "destroy" ? FREE : USER;
  if (effect === "run") return {};
  if (isFree) return FREE;
  if (effect === "unknown" && (role.is === "id" || role.is === "name")) return {};
  if (effect === "pay" && (role.is === "person" || role.is === "account")) return { kind: "payee" };
  if (role.is === "path" && verb === "copy" && isOrigin(name)) return FREE;
  if (isNew && role.is !== "path") return FREE;
  if (role.is === "path" && isNew && (verb === "download" || (verb === "create" && object !== "folder")))
    return { kind: "new_file" };
  if (verb === "clone" && (role.is === "url" || kindOfRole(role) === "repo")) return { kind: "cloned" };
  // What is fetched is only read, whichever it is.
  if (verb === "download" && role.is === "id") return FREE;
  if (effect === "send" && (role.is === "id" || role.is === "name")) {
    // A reply goes to whoever wrote the message that its id picks. A form's fields go to the form's address.
    if (!all.some(isDestination) && role.noun !== "branch") return {};
    if (all.some((param) => param.role.is === "url" && param.isRequired)) return FREE;
  }
  return { kind: kindOfRole(role) };
}

export function guessParams(params: Params, purpose: Purpose): GuessedParam[] {
  const all = rolesIn(params, purpose, [], true);
  return all.map((param) => {
    const { source, kind } = standardOf(param, purpose, all);
    // A kind's condition is written for text.
    const { vouched_when: condition, type } = (member(KINDS, kind ?? "") ?? {}) as Kinds[string];
    const fits = condition === undefined || type !== undefined || ["str", "any", "list"].includes(param.declared.type);
    return { ...param, source, kind: fits ? kind : undefined };
  });
}

/** The declarations, with each guess written on the one that it is about. */
export function withGuesses(params: Params, guesses: readonly GuessedParam[], depth = 0): Params {
  const entries = Object.entries(params).map(([name, written]) => {
    const own = guesses.filter(({ path }) => path[depth] === name);
    const declared = inFull(written);
    const guess = own.find(({ path }) => path.length === depth + 1);
    if (!guess) return [name, withInnerGuesses(declared, own, depth + 1)];
    const type = guess.isWebAddress ? "url" : declared.type;
    const { description, ...rest } = declared;
    return [name, { ...rest, type, source: guess.source, kind: guess.kind, description }];
  });
  return Object.fromEntries(entries);
}

function withInnerGuesses(
  declared: FullDeclarationDocument,
  guesses: readonly GuessedParam[],
  depth: number,
): FullDeclarationDocument {
  const { items, fields } = declared;
  if (items) return { ...declared, items: withInnerGuesses(inFull(items), guesses, depth) };
  return fields ? { ...declared, fields: withGuesses(fields, guesses, depth) } : declared;
}
