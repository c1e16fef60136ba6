import type { RuleDocument } from "../../compiler/document/rules.js";
import { isNumber } from "../../ir/data.js";
import { memberText, quote, quoteList } from "../../ir/print.js";
import { parseUrl } from "../../parsed/url.js";
import { namesIdentifier, namesSecret, namesText } from "../draft/names.js";
import { freeName } from "../wording.js";
import { containsTaint, literalEdits, mayRead, pathOfRule } from "./conditions.js";
import { type ManifestEdit, type Miss, wordsOf } from "./edit.js";

export function decidingRule({ version, decision }: Miss): RuleDocument | undefined {
  return decision.reason === "RULE_MATCHED"
    ? version.document.rules?.find(({ id }) => id === decision.rule)
    : undefined;
}

/** Whether the value can stand in a condition. */
function isQuotable(name: string, value: unknown, miss: Miss): boolean {
  if (namesSecret(name) || namesText(name)) return false;
  if (typeof value !== "string") return typeof value !== "object";
  return wordsOf({ ...miss, args: { [name]: value } }).includes(value);
}

/** A condition that holds of this call by one argument. `relation` compares a quantity. */
function comparison(name: string, value: unknown, relation: "<=" | ">=", isSure: boolean): string {
  const subject = memberText("args", name);
  const test = `${subject} ${isNumber(value) && !namesIdentifier(name) ? relation : "=="} ${quote(value)}`;
  return isSure ? test : `has(${subject}) && ${test}`;
}

/** Conditions that each pick out this call and those like it: by names first, and by quantities last. */
function stoppingTests(miss: Miss): string[] {
  const entries = Object.entries(miss.args).sort(
    ([, left], [, right]) => Number(isNumber(left)) - Number(isNumber(right)),
  );
  return entries.flatMap(([name, value]) => {
    const param = miss.action?.params.find((declared) => declared.name === name);
    const items = [value].flat().filter((item) => isQuotable(name, item, miss));
    const subject = memberText("args", name);
    if (!param)
      return items.filter((item) => typeof item === "string").map((item) => `${quote(item)} in strings(args)`);
    if (Array.isArray(value)) return items.map((item) => `${quote(item)} in ${subject}`);
    if (items.length > 0) return comparison(name, value, ">=", param.required);
    const host = param.type === "url" && typeof value === "string" ? parseUrl(value)?.host : undefined;
    return host ? `${param.required ? "" : `has(${subject}) && `}${subject}.host == ${quote(host)}` : [];
  });
}

function* verdictEdit({ version, wanted }: Miss, rule: RuleDocument): Generator<ManifestEdit> {
  const path = pathOfRule(version, rule.id);
  if (!path || wanted.verdict === "allow" || wanted.verdict === rule.verdict) return;
  const text = version.source.set([...path, "verdict"], wanted.verdict);
  yield { summary: `Make the rule ${rule.id} ${wanted.verdict} instead of ${rule.verdict}`, text };
}

function* exemption(miss: Miss, rule: RuleDocument): Generator<ManifestEdit> {
  const { version, action, args } = miss;
  const path = pathOfRule(version, rule.id);
  const isOnlyAction = [rule.actions].flat().join() === action?.name;
  const tests: string[] = [];
  for (const [name, value] of Object.entries(args)) {
    const param = action?.params.find((declared) => declared.name === name);
    if (param && [value].flat().every((item) => isQuotable(name, item, miss))) {
      const isSure = param.required && isOnlyAction;
      tests.push(
        Array.isArray(value)
          ? `${memberText("args", name)} == ${quoteList(value)}`
          : comparison(name, value, "<=", isSure),
      );
      // Otherwise the exemption would switch the rule off for any value of it.
    } else if (mayRead(version, rule, name)) return;
  }
  const isUnconditional = rule.when === undefined && rule.unless === undefined;
  const isTelling = isUnconditional
    ? tests.length > 0 || !isOnlyAction
    : Object.keys(args).some((name) => mayRead(version, rule, name));
  if (!path || !isTelling) return;
  const test = [...(isOnlyAction ? [] : [`action == ${quote(action?.name)}`]), ...tests].join(" && ");
  const { source } = version;
  const text =
    typeof rule.unless === "string"
      ? source.rewrite([...path, "unless"], [0, 1], `(${test}) || ${rule.unless[0]}`)
      : source.set([...path, "unless"], test);
  yield { summary: `Exempt such calls from the rule ${rule.id}`, text };
}

export function* loosenRule(miss: Miss): Generator<ManifestEdit> {
  const rule = decidingRule(miss);
  if (!rule || containsTaint(miss.version, rule)) return;
  yield* literalEdits(miss, rule);
  yield* verdictEdit(miss, rule);
  yield* exemption(miss, rule);
}

/** The rules of the action that already have the verdict that is wanted. */
export function* tightenRules(miss: Miss): Generator<ManifestEdit> {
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

export function* addRule(miss: Miss): Generator<ManifestEdit> {
  const { version, wanted, action, request, earlier } = miss;
  if (!action) return;
  const repeats = earlier.filter(({ tool }) => tool === request.tool).length;
  const ofSession = [
    ...(request.taint?.length ? ["tainted"] : []),
    ...(repeats > 0 ? [`count(${quote(action.name)}) >= ${repeats}`] : []),
  ];
  const ofArguments = stoppingTests(miss);
  const together = [...ofArguments, ...ofSession].join(" && ");
  const ids = new Set(version.document.rules?.map((rule) => rule.id));
  const id = wanted.rule ?? freeName(`${wanted.verdict}-${action.name}`, (name) => ids.has(name));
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
