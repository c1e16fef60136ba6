import { type Dict, isDict, member } from "../../ir/data.js";
import { literalCode, memberCode } from "../../programs/code.js";

/** The value of each of a program's variables at one moment of one run. `input` is one of them. */
export type ProgramVariables = Readonly<Record<string, unknown>> & { readonly input: Record<string, unknown> };

/** An expression that reads a variable. */
export interface Reference {
  readonly code: string;
  readonly variable: string;
  /** The last name in it. */
  readonly name: string;
  /** It takes the first or last item of a list, which may be chance. */
  readonly picks?: true;
  read(variables: ProgramVariables): unknown;
}

const MAX_DEPTH = 8;
const MAX_REFERENCES = 20_000;

const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A key such as an id is data, and would put one user's value into the code. */
export function isFieldName(key: string): boolean {
  return !/\d{3}|[@/\s]/.test(key) && key.length <= 64;
}

/** The ways on from a reference, given the value that it has in one run. */
function* stepsFrom(from: Reference, value: unknown, input: Dict): Generator<Reference> {
  const then = (code: string, step: (value: unknown, variables: ProgramVariables) => unknown): Reference => {
    return { ...from, code, read: (variables) => step(from.read(variables), variables) };
  };
  const keys = isDict(value) ? Object.keys(value) : [];
  const given = new Set<unknown>(Object.values(input).flat());
  for (const name of Object.keys(input).filter((name) => keys.includes(input[name] as string))) {
    const code = `${from.code}[${memberCode("input", name)}]`;
    yield then(code, (parent, { input }) => member(parent, String(input[name])));
  }
  for (const key of keys.filter((key) => isFieldName(key) && !given.has(key))) {
    yield { ...then(memberCode(from.code, key), (parent) => member(parent, key)), name: key };
  }
  if (!Array.isArray(value)) return;
  for (const [name, wanted] of Object.entries(input).filter(([, given]) => typeof given === "string")) {
    const holders = value.flatMap((item) =>
      isDict(item) ? Object.keys(item).filter((key) => item[key] === wanted) : [],
    );
    for (const key of new Set(holders)) {
      const code = `${from.code}.find((each) => ${memberCode("each", key)} === ${memberCode("input", name)})`;
      yield then(code, (list, { input }) => itemsOf(list).find((item) => member(item, key) === input[name]));
    }
  }
  yield { ...then(`${from.code}[0]`, (list) => itemsOf(list)[0]), picks: true };
  yield { ...then(`${from.code}.at(-1)`, (list) => itemsOf(list).at(-1)), picks: true };
}

/** All that can be read from the variables: the shortest first, and then from the latest variable. */
export function referencesIn(variables: ProgramVariables): Reference[] {
  const names = ["input", ...Object.keys(variables).slice(1).reverse()];
  let level = names.map((name): Reference => ({ code: name, variable: name, name, read: (all) => all[name] }));
  const found = level.slice(1);
  for (let depth = 0; depth < MAX_DEPTH && found.length < MAX_REFERENCES; depth++) {
    level = level.flatMap((reference) => [...stepsFrom(reference, reference.read(variables), variables.input)]);
    found.push(...level.slice(0, MAX_REFERENCES));
  }
  return found;
}

/** The lists among them, and then each cut down to the items with one value in one field, which `isShared` allows. */
export function listsIn(variables: ProgramVariables, isShared: (value: unknown) => boolean): Reference[] {
  const lists = referencesIn(variables).filter((reference) => Array.isArray(reference.read(variables)));
  const filtered = lists.flatMap((list) => {
    const fields = itemsOf(list.read(variables)).flatMap((item) => (isDict(item) ? Object.entries(item) : []));
    const tests = fields.filter(([key, value]) => isFieldName(key) && isShared(value));
    return [...new Map(tests.map((test) => [JSON.stringify(test), test])).values()].map(([key, value]): Reference => {
      const code = `${list.code}.filter((each) => ${memberCode("each", key)} === ${literalCode(value)})`;
      return { ...list, code, read: (all) => itemsOf(list.read(all)).filter((item) => member(item, key) === value) };
    });
  });
  return [...lists, ...filtered];
}
