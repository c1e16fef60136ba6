import type { ActionClass } from "../../ir/action.js";
import { purposeOf } from "../init/effect.js";

// What the name of a tool or a param suggests. Every guess errs towards the stricter reading.

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/);
}

function naming(list: string): (name: string) => boolean {
  const words = new Set(list.split(" "));
  return (name) => wordsOf(name).some((word) => words.has(word) || words.has(word.replace(/s$/, "")));
}

const soundsSecret = naming(
  "password passwd pass pwd passphrase passcode secret token key apikey auth authorization authenticate bearer login " +
    "credential cookie session signature pin otp totp cvv cvc ssn card env header dsn seed nonce private",
);
export const namesSecret = (name: string): boolean => soundsSecret(name.replace(/(?:max|input|output)_?tokens/i, ""));
export const namesText = naming(
  "body text content message msg subject title description comment note query q prompt summary reason value data " +
    "input code sql patch diff memo answer question",
);
export const namesIdentifier = naming("id uuid number no ref account iban");
export const namesDestination = naming("domain host hostname remote channel repo repository bucket");
export const namesPath = naming("path file filename filepath dir directory folder cwd");
export const namesCommand = naming("command cmd");
export const namesAmount = naming("amount price cost total fee sum");
const namesPerson = naming(
  "name firstname lastname surname user username customer client patient member guest passenger owner recipient to " +
    "from email phone address street city town state province country zip postcode dob birth handle",
);

const sends = naming(
  "send post publish share forward reply invite upload push notify tweet call pay transfer wire exec execute run eval " +
    "shell bash deploy submit request curl webhook grant",
);
const destroys = naming("delete remove drop destroy erase purge wipe truncate refund cancel revoke kill reset merge");
const writes = naming("write create add update edit set save append insert move rename copy put commit mark apply");

export function guessClass(tool: string): ActionClass {
  if (sends(tool)) return "external_boundary";
  if (destroys(tool)) return "irreversible_internal";
  // A write may overwrite for good, or change what someone outside sees, and its name does not tell.
  if (writes(tool)) return "irreversible_internal";
  return purposeOf({ name: tool, schema: {}, annotations: {} }).effect === "read" ? "read_only" : "external_boundary";
}

const MAX_WORD_LENGTH = 80;
const KNOWN_SECRET = /(?:^|[^a-z])(?:[spr]k[-_]|gh[a-z]_|glpat|xox|akia|aiza|eyj|npm_|hf_)|passw|secret|:.*@/i;

/** Whether a value is a short name, address or path that does not look like a key, a card number or a sentence. */
export function isPlainWord(value: string): boolean {
  if (value.length > MAX_WORD_LENGTH || !/^[\w.@#/:+~-]+$/.test(value) || KNOWN_SECRET.test(value)) return false;
  const looksRandom = (part: string): boolean =>
    part.length >= 20 || (part.length >= 10 && /\d|[A-Z].*[a-z].*[A-Z].*[A-Z]/.test(part));
  return value.replace(/\D/g, "").length < 9 && !value.split(/[^A-Za-z\d]/).some(looksRandom);
}

/** Whether a value reads like a word of the work, such as a status or a channel, and not like a customer's. */
export function isCommonWord(value: string, param: string): boolean {
  if (!isPlainWord(value) || namesText(param) || namesIdentifier(param)) return false;
  return namesDestination(param)
    ? !/\d{3}|@/.test(value)
    : !namesPerson(param) && /^(?:[a-z_-]+|[A-Z]{1,3})$/.test(value);
}
