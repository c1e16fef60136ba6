import { isDeepStrictEqual } from "node:util";
import { isDict, member } from "../../ir/data.js";
import { keyCode, literalCode, objectCode } from "../../programs/code.js";
import { isFieldName, listsIn, type ProgramVariables, type Reference, referencesIn } from "./references.js";
import type { RecordedRun } from "./runs.js";
import { isSaid } from "./values.js";

/** A value that one call of one run was given, with what the program knows by then. */
export interface Sample {
  readonly run: RecordedRun;
  readonly variables: ProgramVariables;
  readonly value: unknown;
}

/** Code, and the variables that it reads. */
export interface ValueCode {
  readonly code: string;
  readonly reads: readonly string[];
  /** Of a dict, to be written one on a line. */
  readonly members?: readonly string[];
}

/** Makes an input of what nothing else explains, or gives undefined if it cannot be one. */
export type AddInput = (path: readonly string[], samples: readonly Sample[]) => ValueCode | undefined;

const NO_INPUT: AddInput = () => undefined;

export function areAlike(samples: readonly Sample[]): boolean {
  return samples.every(({ value }) => isDeepStrictEqual(value, samples[0]?.value));
}

function spanUsers(samples: readonly { readonly run: RecordedRun }[]): boolean {
  return new Set(samples.flatMap(({ run }) => run.user ?? [])).size > 1;
}

/** So many things are true, 0 or empty that being equal to one says little. */
function isCommon(value: unknown): boolean {
  if (typeof value === "number") return Number.isInteger(value) && Math.abs(value) < 10;
  return typeof value === "string" ? value === "" : Object.keys(value ?? {}).length === 0;
}

function findReference(name: string, samples: readonly Sample[], isConstant: boolean): Reference | undefined {
  const [sought, values] = [name.toLowerCase().replace(/[^a-z]/g, ""), samples.map(({ value }) => value)];
  const isNamesake = ({ name }: Reference): boolean => {
    const own = name.toLowerCase().replace(/[^a-z]/g, "");
    return own !== "" && (sought.endsWith(own) || own.endsWith(sought));
  };
  const mayBeChance = isConstant || (values.every(isCommon) && new Set(values).size < 3);
  const isFromUser = samples.every(({ run, value }) => isSaid(value, run.prompt ?? ""));
  const { variables } = samples.find(({ value }) => value !== undefined) as Sample;
  const fitting = referencesIn(variables).filter(
    (reference) =>
      samples.every(({ variables, value }) => isDeepStrictEqual(reference.read(variables), value)) &&
      !(reference.picks && (isFromUser || isConstant)),
  );
  const own = fitting.find(({ variable }) => variable === "input" || variable.startsWith("item"));
  if (mayBeChance) return fitting.find(isNamesake);
  // What the user asked for is theirs to change, unless it has followed a result through different values.
  if (isFromUser) return own ?? (areAlike(samples) ? undefined : fitting.find(isNamesake));
  return own ?? fitting.find(isNamesake) ?? fitting[0];
}

function explainDict(path: readonly string[], samples: readonly Sample[], addInput: AddInput): ValueCode | undefined {
  const members: [string, ValueCode][] = [];
  for (const key of new Set(samples.flatMap(({ value }) => Object.keys(value as object)))) {
    const inner = samples.map((sample) => ({ ...sample, value: member(sample.value, key) }));
    const explained = explainValue([...path, key], inner, addInput);
    if (!explained) return undefined;
    members.push([key, explained]);
  }
  return {
    code: objectCode(members.map(([key, { code }]) => [key, code])),
    reads: members.flatMap(([, { reads }]) => reads),
    members: members.map(([key, { code }]) => `${keyCode(key)}: ${code}`),
  };
}

/** The lists that have, in each sample, as many items as its value has. */
export function listsFor(samples: readonly Sample[]): Reference[] {
  const size = (value: unknown): number => (Array.isArray(value) ? value.length : -1);
  const { variables } = samples.find(({ value }) => size(value) > 0) ?? (samples[0] as Sample);
  const isShared = (value: unknown): boolean =>
    typeof value === "boolean" || (typeof value === "string" && spanUsers(samples));
  return listsIn(variables, isShared).filter((list) =>
    samples.every(({ variables, value }) => size(list.read(variables)) === size(value)),
  );
}

/** A sample for each item of each one's value, with the item of `list` that goes with it as `name`. */
export function itemSamples<Given extends Sample>(samples: readonly Given[], list: Reference, name: string): Given[] {
  return samples.flatMap((sample) => {
    const { variables } = sample;
    const items = list.read(variables) as unknown[];
    const values = sample.value as unknown[];
    return values.map((value, index) => ({ ...sample, variables: { ...variables, [name]: items[index] }, value }));
  });
}

function explainList(path: readonly string[], samples: readonly Sample[]): ValueCode | undefined {
  const lists = samples.map(({ value }) => value as unknown[]);
  if (lists.every((list) => list.length === 0)) return undefined;
  const outer = Object.keys(samples[0]?.variables ?? {}).filter((variable) => variable.startsWith("item")).length;
  const name = outer > 0 ? `item${outer + 1}` : "item";
  for (const list of listsFor(samples)) {
    const each = explainValue(path, itemSamples(samples, list, name), NO_INPUT);
    if (!each?.reads.includes(name)) continue;
    const body = each.code.startsWith("{") ? `(${each.code})` : each.code;
    const reads = [list.variable, ...each.reads.filter((variable) => variable !== name)];
    return { code: `${list.code}.map((${name}) => ${body})`, reads };
  }
  if (!lists.every((list) => list.length === 1)) return undefined;
  const firsts = samples.map((sample, index) => ({ ...sample, value: lists[index]?.[0] }));
  const only = explainValue(path, firsts, NO_INPUT);
  return only && { reads: only.reads, code: `[${only.code}]` };
}

/** Code that gives each sample's value: a reference, a constant, a dict or list of such, or an input. */
export function explainValue(
  path: readonly string[],
  samples: readonly Sample[],
  addInput: AddInput,
): ValueCode | undefined {
  const values = samples.map(({ value }) => value);
  if (values.every((value) => value === undefined)) return { code: "undefined", reads: [] };
  // The arguments themselves are always written out.
  if (path.length === 0) return explainDict(path, samples, addInput);
  if (JSON.stringify(values).includes('"[redacted]"') && !values.every(isDict)) return addInput(path, samples);
  const isConstant = areAlike(samples) && spanUsers(samples) && !JSON.stringify(values[0]).includes('"[redacted]"');
  const reference = findReference(path.at(-1) as string, samples, isConstant);
  if (reference) return { code: reference.code, reads: [reference.variable] };
  if (isConstant) return { code: literalCode(values[0]), reads: [] };
  const keys = values.map((value) => (isDict(value) ? Object.keys(value).sort() : []));
  if (keys.every((own) => own.length > 0 && own.every(isFieldName) && own.join() === keys[0]?.join())) {
    return explainDict(path, samples, addInput);
  }
  return (values.every(Array.isArray) ? explainList(path, samples) : undefined) ?? addInput(path, samples);
}
