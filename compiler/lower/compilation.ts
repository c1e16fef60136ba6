import { matchesParts } from "../../parsed/glob.js";
import { checkLets, type Let } from "../check/lets.js";
import type { World } from "../check/world.js";
import { FUNCTION_NAMES } from "../condition/calls.js";
import { BUILTIN_NAMES } from "../condition/names.js";
import { parseCondition } from "../condition/parse.js";
import { ConditionError, type Syntax } from "../condition/syntax.js";
import { caselessVocabulary, namesVocabulary, type Vocabulary } from "../condition/vocabulary.js";
import type { Path } from "../document/manifest.js";
import { Caller } from "./caller.js";
import { Counters } from "./counters.js";
import { Definitions } from "./definitions.js";

/** What all the conditions of one manifest share while it is lowered. */
export class Compilation {
  readonly definitions = new Definitions();
  readonly counters = new Counters();
  readonly usedLets = new Set<string>();
  readonly lets: ReadonlyMap<string, Let>;
  readonly caller: Caller;
  readonly vocabularies: Readonly<
    Record<"tools" | "actions" | "levels" | "dataClasses", Vocabulary> & { actors?: Vocabulary }
  >;
  private readonly parsed = new Map<string, Syntax>();

  constructor(readonly world: World) {
    const { actions, callers, tools, zones } = world;
    this.lets = checkLets(world, [...BUILTIN_NAMES, ...FUNCTION_NAMES]);
    this.caller = new Caller(callers, this.definitions);
    const exactTools = namesVocabulary(
      "a tool of this manifest",
      tools.map(({ name }) => name),
      "warning",
    );
    const globs = tools.filter(({ glob }) => glob).map(({ name }) => name.split("*"));
    const actors = callers.actors.map(({ name }) => name);
    this.vocabularies = {
      tools: { word: (text) => (globs.some((parts) => matchesParts(text, parts)) ? text : exactTools.word(text)) },
      actions: namesVocabulary("an action", [...actions.keys()]),
      levels: caselessVocabulary("a trust level", callers.levels),
      dataClasses: namesVocabulary("a data class", zones.dataClasses),
      actors: actors.length > 0 ? caselessVocabulary("an actor", [...actors, ""]) : undefined,
    };
  }

  /** Undefined, and reported, if the text at `path` does not parse. */
  parse(text: string, path: Path): Syntax | undefined {
    try {
      const syntax = this.parsed.get(text) ?? parseCondition(text);
      this.parsed.set(text, syntax);
      return syntax;
    } catch (error) {
      if (!(error instanceof ConditionError)) throw error;
      this.world.report.error(path, error.message, { part: error.range, hint: error.hint });
      return undefined;
    }
  }
}
