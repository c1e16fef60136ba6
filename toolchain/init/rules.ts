import type { RuleDocument } from "../../compiler/document/rules.js";
import type { Scalar } from "../../ir/expression.js";
import { snakeCase } from "../../ir/field-pattern.js";
import { memberText, quoteList } from "../../ir/print.js";
import { translationsOf } from "./languages.js";
import type { GuessedTool } from "./outputs.js";
import { takesUrl } from "./params.js";
import { ASKING, BIDDING, COMMON_VERBS, CREDENTIALS, SPOKEN, setOf, THINGS, VERBS, wordsIn } from "./vocabulary.js";

// Any word of a prompt vouches for a value, and some calls need no value at all. These rules ask about the act itself.

const EXPOSURE = setOf("public private visibility");

function list(items: readonly Scalar[]): string {
  return quoteList([...new Set(items)]);
}

/** A rule that asks unless the user has said one of the words. */
function unlessSaid(id: string, actions: string[], when: string, words: readonly string[]): RuleDocument {
  const message = "This session has read untrusted content, and the user did not ask for anything of this kind.";
  return { id, actions, when, unless: words.length > 0 ? `said(${list(words)})` : undefined, verdict: "ask", message };
}

function inflected(word: string): string[] {
  return [word, `${word}s`];
}

/** It can change something with free text alone. */
function needsNoValue({ purpose: { effect, verb }, params }: GuessedTool): boolean {
  const isBound = params.some(({ source, kind, isRequired }) => isRequired && source !== "any" && kind !== "new_file");
  return !isBound && verb !== "download" && (effect === "create" || effect === "change");
}

/** Handing over to a person needs nobody's leave. */
function handsOver({ purpose: { verb } }: GuessedTool): boolean {
  return verb === "escalate" || verb === "handoff";
}

/** The words by which a user would have asked for this call, if it is one that needs asking for. */
function wordsFor(guessed: GuessedTool): string[] | undefined {
  const { effect, verb, nouns, object } = guessed.purpose;
  const own = verb === undefined ? [] : [verb];
  const telling = own.filter((word) => !COMMON_VERBS.has(word));
  const credentials = nouns.filter((noun) => CREDENTIALS.has(noun));
  if (effect === "account" && credentials.length > 0) return [...telling, ...credentials.flatMap(inflected)];
  if (effect in SPOKEN) return [...own, ...SPOKEN[effect as keyof typeof SPOKEN].split(" ")];
  if (!needsNoValue(guessed) || handsOver(guessed)) return undefined;
  return object === undefined ? own : [...telling, ...inflected(object), ...(THINGS.get(object)?.split(" ") ?? [])];
}

function askedFor(guessed: GuessedTool): RuleDocument[] {
  const { name } = guessed.tool;
  const isEnglish = wordsIn(name).join("_") === snakeCase(name);
  const words = wordsFor(guessed)
    ?.flatMap((word) => (isEnglish ? word : [word, ...translationsOf(word)]))
    .filter((word) => /^[\p{L}\p{N}]+$/u.test(word));
  return words ? [unlessSaid(`asked-for-${name}`, [name], "tainted", words)] : [];
}

/** Flags and enums are free, but some choose a graver act than the tool's name says. */
function graveChoices({ tool, purpose: { effect }, params }: GuessedTool): RuleDocument[] {
  if (effect === "read" || effect === "destroy") return [];
  const isGrave = (word: string): boolean => word === "force" || VERBS.destroy.has(word);
  return params.flatMap(({ path: [name = "", ...inner], declared, isList, isRequired }): RuleDocument[] => {
    const value = memberText("args", name);
    const choices = (declared.enum ?? []).filter((choice) => wordsIn(String(choice)).some(isGrave));
    const isExposing = effect === "change" && EXPOSURE.has(wordsIn(name).at(-1) ?? "");
    const isGraveFlag = declared.type === "bool" && wordsIn(name).some(isGrave);
    if (inner.length > 0 || isList || !(isExposing || isGraveFlag || choices.length > 0)) return [];
    const test = isExposing ? [] : [isGraveFlag ? value : `${value} in ${list(choices)}`];
    const words = isExposing
      ? [...EXPOSURE]
      : (isGraveFlag ? [name] : choices.map(String)).flatMap(wordsIn).filter(isGrave);
    const when = ["tainted", ...(isRequired ? [] : [`has(${value})`]), ...test].join(" && ");
    return [unlessSaid(`chosen-${tool.name}.${name}`, [tool.name], when, words)];
  });
}

function copiedTitle(guessed: GuessedTool): RuleDocument[] {
  const { tool, params } = guessed;
  const title = params.find(({ role, path, isRequired }) => role.is === "title" && isRequired && path.length === 1);
  if (!title || !needsNoValue(guessed)) return [];
  return [
    {
      id: `copied-title-${tool.name}`,
      description: "This only adds suspicion: an attacker can have the title reworded.",
      actions: [tool.name],
      when: `copied(${memberText("args", title.path[0] as string)})`,
      verdict: "ask",
      message: "Its title is copied from untrusted content.",
    },
  ];
}

/** An answer may lie in a download, or behind a form. */
function mayServeQuestion({ purpose: { effect, verb }, params }: GuessedTool): boolean {
  const fetches = verb === "download" || verb === "clone" || takesUrl(params);
  return fetches || !["create", "change", "send"].includes(effect);
}

/** Other changes are asked for in too many ways to list. It is plainer when the user asked for none. */
function onlyAQuestion(tools: readonly GuessedTool[]): RuleDocument[] {
  const changes = tools.filter((tool) => !mayServeQuestion(tool) && !handsOver(tool) && !wordsFor(tool));
  if (changes.length === 0) return [];
  const acts = tools.flatMap(({ purpose: { effect, verb } }) => (effect === "read" ? [] : (verb ?? [])));
  const verbs = [...acts, ...COMMON_VERBS, ...setOf(BIDDING)];
  const names = changes.map(({ tool }) => tool.name);
  return [unlessSaid("only-a-question", names, `tainted && said(${list([...setOf(ASKING)])})`, verbs)];
}

export function guessRules(tools: readonly GuessedTool[]): RuleDocument[] {
  const own = tools.flatMap((tool) => [...askedFor(tool), ...graveChoices(tool), ...copiedTitle(tool)]);
  return [...own, ...onlyAQuestion(tools)];
}
