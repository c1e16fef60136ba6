import type { Subject } from "../../analysis/subject.js";
import type { FactQuery } from "../../ir/action.js";
import { and, equals, literal, TRUE } from "../../ir/construct.js";
import { type Dict, isDict, member } from "../../ir/data.js";
import { evaluate } from "../../ir/evaluate.js";
import type { Scalar } from "../../ir/expression.js";
import { keyMember, type RecordSource, type RecordType } from "../../ir/records.js";
import type { Request } from "../../ir/request.js";
import { freeVariables } from "../../ir/traverse.js";
import type { Comparison } from "./comparison.js";
import type { CalledBy, WrittenStep } from "./findings.js";
import { findStep } from "./steps.js";

// The reads that give a session the records in a request's answers.

interface Held {
  readonly key: readonly Scalar[];
  readonly value: Dict;
}

function heldIn(request: Request, query: FactQuery, subject: Subject): Held[] {
  const answer = member(request.sessionFacts?.answers, query.id);
  if (query.kind === "record" && isDict(answer)) {
    const scope = { request, definitions: new Map() };
    return [{ key: query.keys.map((part) => evaluate(subject.intern(part), scope) as Scalar), value: answer }];
  }
  if (query.kind !== "recordEach" || !Array.isArray(answer)) return [];
  return answer.map((entry) => ({ key: query.keys.map((_, index) => entry[keyMember(index)]), value: entry.value }));
}

/** A key's part comes from the call's arguments, or from a field of the item. */
async function readFrom(
  comparison: Comparison,
  caller: CalledBy,
  subject: Subject,
  { each }: RecordType,
  source: RecordSource,
  { key, value }: Held,
): Promise<WrittenStep | undefined> {
  const item = { ...value };
  const ofArgs = source.keys.map((part, index) => {
    if (part.op === "field" && part.operands[0].op === "variable") item[part.name] = key[index];
    return freeVariables(part).length > 0 ? TRUE : equals(subject.intern(part), literal(key[index] as Scalar));
  });
  const pairs = comparison.pairs.filter(({ actions }) => actions.some(({ name }) => name === source.action));
  const step = await findStep(comparison, pairs, caller, () => and(...ofArgs));
  const output = each.reduceRight<unknown>((inner, name) => (name === "*" ? [inner] : { [name]: inner }), item);
  return step && { ...step, output };
}

/** Each record is read by the action `preferred` if it can be, else by the first of its sources that can be called. */
export async function recordSteps(
  comparison: Comparison,
  caller: CalledBy,
  request: Request,
  queries: readonly { readonly query: FactQuery; readonly subject: Subject }[],
  preferred?: string,
): Promise<WrittenStep[]> {
  const steps = new Map<string, WrittenStep>();
  for (const { query, subject } of queries) {
    const type = subject.policy.records?.find(({ name }) => "record" in query && name === query.record);
    if (!type) continue;
    const sources = type.from.toSorted((a, b) => Number(b.action === preferred) - Number(a.action === preferred));
    for (const held of heldIn(request, query, subject)) {
      const name = JSON.stringify([type.name, held.key]);
      for (const source of sources) {
        if (steps.has(name) && source.action !== preferred) break;
        const step = await readFrom(comparison, caller, subject, type, source, held);
        if (step) steps.set(name, { ...step, context: request.context, at: request.sessionFacts?.now });
      }
    }
  }
  return [...steps.values()];
}
