import { getOrInsert } from "../../ir/maps.js";
import { quote } from "../../ir/print.js";
import { matchesParts } from "../../parsed/glob.js";
import type { WorldAction } from "../check/actions.js";
import { checkLets } from "../check/lets.js";
import { caselessVocabulary, namesVocabulary, type Vocabulary } from "../check/vocabulary.js";
import type { World } from "../check/world.js";
import { RESERVED_FUNCTION_NAMES } from "../condition/calls.js";
import { BUILTIN_NAMES } from "../condition/names.js";
import { parseCondition } from "../condition/parse.js";
import type { ConditionEnvironment } from "../condition/scope.js";
import { ConditionError, type Syntax } from "../condition/syntax.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { ActionBuilder } from "./builder.js";
import { CallerExpressions } from "./caller.js";
import type { CounterPlan } from "./counters.js";
import { Definitions } from "./definitions.js";

/** What all the conditions of one manifest share while it is lowered. */
export interface Compilation extends ConditionEnvironment {
  readonly counterTypes: Map<string, CounterPlan>;
  readonly definitions: Definitions;
  /** Those that the manifest declares, and those behind its history conditions and caps, by id. */
  readonly counters: Map<string, CounterPlan>;
  readonly caller: CallerExpressions;
  readonly builderOf: (action: WorldAction) => ActionBuilder;
}

export function startCompilation(world: World): Compilation {
  const definitions = new Definitions();
  const builders = new Map<WorldAction, ActionBuilder>();
  return {
    world,
    lets: checkLets(world, [...BUILTIN_NAMES, ...RESERVED_FUNCTION_NAMES]),
    usedLets: new Set(),
    references: new Map(),
    vocabularies: vocabulariesOf(world),
    parse: parserFor(world),
    recordTypes: new Map(),
    counterTypes: new Map(),
    definitions,
    counters: new Map(),
    caller: new CallerExpressions(world.callers, definitions),
    builderOf: (action) =>
      getOrInsert(builders, action, () => new ActionBuilder(action, world.manifest.sourceOf(action.path))),
  };
}

/** A host may taint a session under any name, so only what looks like a slip draws a warning. */
function channelVocabulary({ actions, channels, document }: World): Vocabulary {
  return {
    word(text) {
      if (channels.has(text) || document.trust_channels?.[text]) return text;
      const action = actions.get(text);
      const hint = action ? `that action's channel is ${quote(action.channel)}` : didYouMean(text, channels);
      return hint ? { severity: "warning", message: `no output has the channel ${quote(text)}`, hint } : text;
    },
  };
}

function vocabulariesOf(world: World): ConditionEnvironment["vocabularies"] {
  const { actions, callers, document, tools, zones } = world;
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
    channels: channelVocabulary(world),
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
