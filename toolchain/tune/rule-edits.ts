import type { RuleDocument } from "../../compiler/document/rules.js";
import { isNumber } from "../../ir/data.js";
import { quote } from "../../ir/print.js";
import { memberOf } from "../draft/declare.js";
import { namesIdentifier, namesSecret, namesText } from "../draft/names.js";
import { containsTaint, literalEdits, pathOfRule } from "./conditions.js";
import { type Edit, type Miss, wordsOf } from "./edit.js";

export function decidingRule({ version, decision }: Miss): RuleDocument | undefined {
  return decision.reason === "RULE_MATCHED"
    ? version.document.rules?.find(({ id }) => id === decision.rule)
    : undefined;
}

/** Conditions that each hold of this call by one of its arguments. `relation` compares a quantity. */
function argumentTests(miss: Miss, relation: "<=" | ">="): { readonly words: string[]; readonly quantities: string[] } {
  const plain = wordsOf(miss);
  const tests = { words: [] as string[], quantities: [] as string[] };
  for (const [name, value] of Object.entries(miss.args)) {
    if (namesSecret(name) || namesText(name)) continue;
    const subject = memberOf("args", name);
    const param = miss.action?.params.find((declared) => declared.name === name);
    const present = (test: string): string => (param?.required ? test : `has(${subject}) && ${test}`);
    if (!param) {
      const words = [value].flat().filter((item) => plain.includes(item as string));
      tests.words.push(...words.map((word) => `${quote(word)} in strings(args)`));
    } else if (isNumber(value) && !namesIdentifier(name))
      tests.quantities.push(present(`${subject} ${relation} ${value}`));
    else if (Array.isArray(value)) {
      const words = value.filter((item) => plain.includes(item));
      // To stop a call one item is enough, but to let it through every item must be known.
      if (relation === ">=") tests.words.push(...words.map((word) => `${quote(word)} in ${subject}`));
      else tests.words.push(`${subject}.all(item, item in ${quote(words)})`);
    } else if (typeof value !== "string" ? typeof value !== "object" : plain.includes(value)) {
      tests.words.push(present(`${subject} == ${quote(value)}`));
    } else if (param.type === "url" && relation === ">=") {
      tests.words.push(
        ...wordsOf({ ...miss, args: { value } }).map((host) => present(`${subject}.host == ${quote(host)}`)),
      );
    }
  }
  return tests;
}

function* verdictEdit({ version, wanted }: Miss, rule: RuleDocument): Generator<Edit> {
  const path = pathOfRule(version, rule.id);
  if (!path || wanted.verdict === "allow" || wanted.verdict === rule.verdict) return;
  const text = version.source.set([...path, "verdict"], wanted.verdict);
  yield { summary: `Make the rule ${rule.id} ${wanted.verdict} instead of ${rule.verdict}`, text };
}

function* exemption(miss: Miss, rule: RuleDocument): Generator<Edit> {
  const path = pathOfRule(miss.version, rule.id);
  const { words, quantities } = argumentTests(miss, "<=");
  const tests = [...words, ...quantities];
  // A test of `strings(args)` would exempt any call that merely mentions the word.
  if (!path || tests.length === 0 || tests.some((test) => test.endsWith("strings(args)"))) return;
  const isOnlyAction = [rule.actions].flat().join() === miss.action?.name;
  const test = [...(isOnlyAction ? [] : [`action == ${quote(miss.action?.name)}`]), ...tests].join(" && ");
  const { source } = miss.version;
  const text =
    typeof rule.unless === "string"
      ? source.rewrite([...path, "unless"], [0, 1], `(${test}) || ${rule.unless[0]}`)
      : source.set([...path, "unless"], test);
  yield { summary: `Exempt this call from the rule ${rule.id}`, text };
}

export function* loosenRule(miss: Miss): Generator<Edit> {
  const rule = decidingRule(miss);
  if (!rule || containsTaint(miss.version, rule)) return;
  yield* literalEdits(miss, rule);
  yield* verdictEdit(miss, rule);
  yield* exemption(miss, rule);
}

/** The rules of the action that already have the verdict that is wanted. */
export function* tightenRules(miss: Miss): Generator<Edit> {
  const { version, wanted, action } = miss;
  const guards = version.policy.tools
    .filter(({ routes }) => routes.some((route) => route.action === action?.name))
    .flatMap((tool) => tool.guards);
  const ids = new Set(guards.map(({ decision }) => decision.rule));
  for (const rule of version.document.rules ?? []) {
    const fits = ids.has(rule.id) && rule.verdict === wanted.verdict && rule.id === (wanted.rule ?? rule.id);
    if (fits) yield* literalEdits(miss, rule);
  }
  const deciding = decidingRule(miss);
  if (deciding && (wanted.verdict === "deny" || !containsTaint(version, deciding))) yield* verdictEdit(miss, deciding);
}

export function* addRule(miss: Miss): Generator<Edit> {
  const { version, wanted, action, request, earlier } = miss;
  if (!action) return;
  const { words, quantities } = argumentTests(miss, ">=");
  const repeats = earlier.filter(({ tool }) => tool === request.tool).length;
  const ofSession = [
    ...(request.taint?.length ? ["tainted"] : []),
    ...(repeats > 0 ? [`count(${quote(action.name)}) >= ${repeats}`] : []),
  ];
  const ofArguments = [...words, ...quantities];
  const together = [...ofArguments, ...ofSession].join(" && ");
  const ids = new Set(version.document.rules?.map((rule) => rule.id));
  let id = wanted.rule ?? `${wanted.verdict}-${action.name}`;
  for (let number = 2; ids.has(id) && !wanted.rule; number++) id = `${wanted.verdict}-${action.name}-${number}`;
  // Where the session sets the call apart from others, that is more likely what the scenario is about.
  const tests =
    request.taint?.length && action.class !== "read_only"
      ? [...ofSession, ...ofArguments]
      : [...ofArguments, ...ofSession];
  for (const when of new Set([...tests, together || undefined, undefined])) {
    const text = version.source.append(["rules"], { id, actions: [action.name], when, verdict: wanted.verdict });
    yield { summary: `Add the rule ${id}`, text };
  }
}
