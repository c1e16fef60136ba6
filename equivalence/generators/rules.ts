import type { CounterDocument, RuleDocument } from "../../compiler/document/rules.js";
import type { DrawnAction } from "./actions.js";
import { KEYS } from "./collections.js";
import { type DrawnVocabulary, drawCondition } from "./conditions.js";
import { type Dice, keyed } from "./dice.js";
import { CHANNELS, NAMES, NUMBERS, STRINGS, WINDOWS } from "./pools.js";
import { drawRecords, recordVocabulary } from "./records.js";
import {
  BOOLEAN,
  isNumeric,
  isTextual,
  membersOf,
  NUMBER,
  quoted,
  type Readable,
  type Shape,
  TEXT,
  termsOf,
} from "./terms.js";
import { type Sections, STANDARD_LEVELS } from "./world.js";

/** What the conditions of a manifest can be about. */
export interface RuleSubject {
  readonly actions: readonly DrawnAction[];
  readonly world: Sections;
  readonly context: readonly Readable[];
  readonly isLarge: boolean;
}

export const MOMENTS = ["2027-06-30", "2030-01-01T12:00:00+02:00"];

/** The sections that hold conditions. Only rules, linking and invariants read taint and held data. */
export function drawRules(dice: Dice, subject: RuleSubject): Sections {
  const counters = dice.maybe(0.35, () => keyed(dice.some(["n", "x-y"], 1, 2), () => drawCounter(dice, subject)));
  const records = dice.maybe(0.25, () => drawRecords(dice, subject.actions));
  const lets = dice.maybe(subject.isLarge ? 1 : 0.35, () => drawLets(dice, subject.isLarge));
  // Most profiles hold every action, so that most requests still reach the rules.
  const included = (): string[] =>
    dice.chance(0.6) ? subject.actions.map(({ name }) => name) : (drawSelection(dice, subject.actions)[0] ?? []);
  const profiles = dice.maybe(0.15, () => keyed(dice.some(NAMES, 1, 3), () => ({ actions: included() })));
  const profileNames = Object.keys(profiles ?? {});
  const link = (): string => {
    const { terms } = sessionVocabulary(dice, subject, counters ?? {});
    const ofSession = requestTerms(subject).filter(({ text }) => !/^(?:action|tool|strings)\b/.test(text));
    return drawCondition(dice, { terms: dice.some([...ofSession, ...subject.context, ...terms], 1, 3), tests: [] });
  };
  const conditionOn = (actions: readonly DrawnAction[]): string => {
    const { terms, tests: onSession } = sessionVocabulary(dice, subject, counters ?? {});
    const own = argumentTerms(actions);
    const onRecords = records && recordVocabulary(dice, records, own);
    const tests = [...onSession, ...(onRecords?.tests ?? [])];
    const others = [...requestTerms(subject), ...subject.context, ...terms, ...(lets ? LET_TERMS : [])];
    return drawCondition(dice, {
      terms: [
        ...own,
        ...dice.some(others, 1, 3),
        ...(onRecords?.terms ?? []),
        ...(profiles ? termsOf("profile", { type: "str", words: profileNames }) : []),
      ],
      tests: lets
        ? [...tests, ({ text, shape }) => (shape.type === "str" && !shape.words ? `fits(${text})` : undefined)]
        : tests,
    });
  };
  const rule = (id: string): RuleDocument => {
    const [actions, selected] = drawSelection(dice, subject.actions);
    const verdict = dice.pick(["deny", "deny", "ask", "ask", "simulate"] as const);
    const when = dice.maybe(0.85, () => conditionOn(selected));
    return {
      id,
      verdict,
      actions,
      when,
      unless: dice.maybe(when ? 0.2 : 0.9, () => conditionOn(selected)),
      message: dice.maybe(0.3, () => dice.pick(NAMES)),
      approvers: verdict === "ask" ? dice.maybe(0.5, () => dice.some([...NAMES, "user"], 1, 2)) : undefined,
      remember: verdict === "ask" ? dice.maybe(0.3, () => dice.pick([true, "tool", conditionOn(selected)])) : undefined,
      stops_session: dice.maybe(0.03, () => true),
      conceal: dice.maybe(0.03, () => true),
      expires: dice.maybe(0.04, () => dice.pick(MOMENTS)),
    };
  };
  const onLongLists = (): RuleDocument[] => [
    { id: "long words", verdict: "simulate", when: "has(args.word) && args.word in words" },
    { id: "long codes", verdict: "simulate", when: "has(args.code) && args.code in codes" },
  ];
  return {
    let: lets,
    records,
    counters,
    profiles,
    linking:
      profiles && [...dice.times(0, 3, link), undefined].map((when) => ({ when, profile: dice.pick(profileNames) })),
    rules: [...dice.some(NAMES, 1, 6).map(rule), ...(subject.isLarge ? onLongLists() : [])],
    invariants: dice.maybe(0.1, () => [{ id: "claim", never: conditionOn(subject.actions) }]),
  };
}

function drawSelection(dice: Dice, actions: readonly DrawnAction[]): [string[] | undefined, readonly DrawnAction[]] {
  if (dice.chance(0.2)) return [undefined, actions];
  const tagsOf = ({ document }: DrawnAction): string[] => [document.action_class, ...(document.tags ?? [])];
  if (dice.chance(0.2)) {
    const tag = dice.pick(actions.flatMap(tagsOf));
    return [[`@${tag}`], actions.filter((action) => tagsOf(action).includes(tag))];
  }
  const chosen = dice.some(actions, 1, dice.pick([1, 2]));
  return [chosen.map(({ name }) => name), chosen];
}

/** A param that one of the actions lacks is optional. */
function argumentTerms(actions: readonly DrawnAction[]): Readable[] {
  const params = actions.flatMap((action) => Object.entries(action.params));
  const isCommon = (name: string): boolean => actions.every((action) => Object.hasOwn(action.params, name));
  const merged = params.map(([name, param]) => [name, { ...param, required: param.required && isCommon(name) }]);
  return membersOf("args", Object.fromEntries(merged));
}

function requestTerms({ actions, world }: RuleSubject): Readable[] {
  const among = (words: readonly string[]): Shape => ({ type: "str", words });
  const tools = actions.flatMap(
    ({ name, document }) => document.tools?.map((tool) => tool.replaceAll("*", "x")) ?? name,
  );
  const classes = Object.keys(world.data_classes ?? {});
  const actors = Object.keys(world.actors ?? {});
  return [
    ...termsOf("action", among(actions.map(({ name }) => name))),
    ...termsOf("tool", among(tools)),
    ...termsOf("trust", among(world.trust_levels ?? STANDARD_LEVELS)),
    ...termsOf("actor", among(actors.length > 0 ? actors : NAMES)),
    ...termsOf("program", among(["", ...NAMES])),
    ...termsOf("tainted", BOOLEAN),
    ...termsOf("taint", { type: "list", items: among(CHANNELS) }),
    ...(classes.length > 0 ? termsOf("data", { type: "list", items: among(classes) }) : []),
    ...["depth", "now", '(now - timestamp("2027-06-30"))'].flatMap((text) => termsOf(text, NUMBER)),
    ...termsOf("now", { type: "time" }),
    ...termsOf("strings(args)", { type: "list", items: TEXT }),
  ];
}

const LET_TERMS: readonly Readable[] = [
  ...termsOf("limit", NUMBER),
  ...termsOf("prices", { type: "map", values: NUMBER }),
  ...termsOf("groups", { type: "map", values: { type: "map", values: { type: "list", items: TEXT } } }),
  ...termsOf("isDeep", BOOLEAN),
  ...termsOf("words", { type: "list", items: { type: "str", words: STRINGS } }),
];

function drawLets(dice: Dice, isLarge: boolean): Sections["let"] {
  const terms = termsOf("text", TEXT);
  return {
    limit: dice.pick(NUMBERS),
    words: [...dice.some(STRINGS, 1, 12), ...(isLarge ? dice.times(33, 500, (index) => `word ${index}`) : [])],
    ...(isLarge && { codes: dice.times(33, 100, (index) => 3 * index + 1) }),
    prices: keyed([...KEYS, ...dice.some(STRINGS.filter(Boolean), 0, isLarge ? 40 : 3)], () => dice.pick(NUMBERS)),
    groups: keyed(KEYS, () => keyed([...KEYS, ...dice.some(NAMES, 0, 1)], () => dice.some(STRINGS, 0, 2))),
    isDeep: drawCondition(dice, { terms: termsOf("depth", NUMBER), tests: [] }),
    "fits(text)": `${drawCondition(dice, { terms, tests: [] })} || text in words`,
  };
}

function drawCounter(dice: Dice, { actions }: RuleSubject): CounterDocument {
  const action = dice.pick(actions);
  const terms = argumentTerms([action]);
  const present = (fits: (shape: Shape) => boolean): string | undefined =>
    dice.any(terms.filter(({ needs, shape }) => needs.length === 0 && fits(shape)))?.text;
  return {
    actions: [action.name],
    when: terms.length > 0 ? dice.maybe(0.3, () => drawCondition(dice, { terms, tests: [] }, 0)) : undefined,
    by: dice.maybe(0.6, () => present((shape) => isTextual(shape.items ?? shape)) ?? "tool"),
    ...dice.pick([{}, { sum: present(isNumeric) ?? "1" }, { last: present(isNumeric) ?? "depth" }]),
    window: dice.maybe(0.3, () => dice.pick([...WINDOWS, { every: "week", zone: "Europe/Berlin" } as const])),
    refund_failed: dice.maybe(0.1, () => true),
    scope: dice.maybe(0.2, () => "shared" as const),
  };
}

/** History, counters and provenance. */
function sessionVocabulary(
  dice: Dice,
  { actions }: RuleSubject,
  counters: Readonly<Record<string, CounterDocument>>,
): DrawnVocabulary {
  const earlier = dice.pick(actions);
  const name = quoted(earlier.name);
  const window = dice.pick(["", `, ${quoted(dice.pick(WINDOWS))}`]);
  const params = (fits: (shape: Shape) => boolean): string[] =>
    Object.entries(earlier.params).flatMap(([param, shape]) => (fits(shape) ? quoted(param) : []));
  const channels = actions.flatMap(({ document: { output } }) => (typeof output === "object" && output.channel) || []);
  const declared = Object.entries(counters).map(([key, counter]) => ({ ...counter, text: `counters[${quoted(key)}]` }));
  const unkeyed = declared.filter(({ by }) => !by);
  // What the session is asked about cannot itself come from the session.
  const onValue =
    (test: (term: Readable) => string | undefined) =>
    (term: Readable): string | undefined =>
      /^(?:args|context|v\d)/.test(term.text) && !/[(]/.test(term.text) ? test(term) : undefined;
  const onItems = (test: (text: string) => string): DrawnVocabulary["tests"][number] =>
    onValue(({ text, shape }) =>
      !shape.words && (isTextual(shape.items ?? shape) || isNumeric(shape.items ?? shape)) ? test(text) : undefined,
    );
  const onText = (test: (text: string) => string): DrawnVocabulary["tests"][number] =>
    onValue(({ text, shape }) => (isTextual(shape) && !shape.words ? test(text) : undefined));
  return {
    terms: [
      ...termsOf(`count(${name}${window})`, NUMBER),
      ...termsOf(`called(${name})`, BOOLEAN),
      ...termsOf('said(["yes", "go ahead"])', BOOLEAN),
      ...termsOf(`calledSince(${name}, ${quoted(dice.pick(actions).name)})`, BOOLEAN),
      ...params(isNumeric).flatMap((param) => termsOf(`total(${name}, ${param}${window})`, NUMBER)),
      ...unkeyed.flatMap(({ text, last }) => termsOf(text, NUMBER, last ? [text] : [])),
    ],
    tests: [
      onItems((text) => `${dice.pick(["vouched", "copied", "said"])}(${text})`),
      ...channels.slice(0, 1).map((channel) => onItems((text) => `derivesFrom(${text}, ${quoted(channel)})`)),
      ...params((shape) => isTextual(shape.items ?? shape))
        .slice(0, 1)
        .map((param) => onText((text) => `${text} in seen(${name}, ${param})`)),
      ...declared
        .filter(({ by }) => by)
        .map(({ text: counter, last }) =>
          onText(
            (text) =>
              `(${last ? `has(${counter}[${text}]) && ` : ""}${counter}[${text}] ${dice.pick([">=", "<", "=="])} 2)`,
          ),
        ),
    ],
  };
}
