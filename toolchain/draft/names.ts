import type { ActionClass } from "../../ir/action.js";
import { purposeOf } from "../init/effect.js";
import { EFFECTS } from "../init/guess.js";
import { setOf, wordsIn } from "../init/vocabulary.js";

// What the name of a tool or a param suggests. Every guess errs towards the stricter reading.

function naming(list: string): (name: string) => boolean {
  const words = setOf(list);
  return (name) => wordsIn(name).some((word) => words.has(word) || words.has(word.replace(/s$/, "")));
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

export function guessClass(name: string): ActionClass {
  const [actionClass] = EFFECTS[purposeOf({ name, schema: {}, annotations: {} }).effect];
  // A write may overwrite for good, or change what someone outside sees, and its name does not tell.
  return actionClass === "reversible_internal" ? "irreversible_internal" : actionClass;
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
