import { getOrInsert } from "../../ir/maps.js";
import { matchesParts } from "../../parsed/glob.js";
import { checkLets } from "../check/lets.js";
import { caselessVocabulary, namesVocabulary } from "../check/vocabulary.js";
import type { World } from "../check/world.js";
import { RESERVED_FUNCTION_NAMES } from "./calls.js";
import { BUILTIN_NAMES } from "./names.js";
import { parseCondition } from "./parse.js";
import type { ConditionEnvironment } from "./scope.js";
import { ConditionError, type Syntax } from "./syntax.js";

export function environmentOf(world: World): Omit<ConditionEnvironment, "counterTypes"> {
  return {
    world,
    lets: checkLets(world, [...BUILTIN_NAMES, ...RESERVED_FUNCTION_NAMES]),
    usedLets: new Set(),
    references: new Map(),
    recordTypes: new Map(),
    vocabularies: vocabulariesOf(world),
    parse: parserFor(world),
  };
}

function vocabulariesOf({ actions, callers, document, tools, zones }: World): ConditionEnvironment["vocabularies"] {
  const exactTools = namesVocabulary(
    "a tool of this manifest",
    tools.map(({ name }) => name),
    "warning",
  );
  const globs = tools.filter(({ glob }) => glob).map(({ name }) => name.split("*"));
  const actors = callers.actors.map(({ name }) => name);
  return {
    tools: { word: (text) => (globs.some((parts) => matchesParts(text, parts)) ? text : exactTools.word(text)) },
    actions: namesVocabulary("an action", [...actions.keys()]),
    levels: caselessVocabulary("a trust level", callers.levels),
    dataClasses: namesVocabulary("a data class", zones.dataClasses),
    profiles: namesVocabulary("a profile", Object.keys(document.profiles ?? {})),
    actors: actors.length > 0 ? caselessVocabulary("an actor", [...actors, ""]) : undefined,
  };
}

function parserFor({ report }: World): ConditionEnvironment["parse"] {
  const parsed = new Map<string, Syntax>();
  return (text, path) => {
    try {
      return getOrInsert(parsed, text, () => parseCondition(text));
    } catch (error) {
      if (!(error instanceof ConditionError)) throw error;
      report.error(path, error.message, { part: error.range, hint: error.hint });
      return undefined;
    }
  };
}
