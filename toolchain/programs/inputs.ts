import { type Dict, member } from "../../ir/data.js";
import type { ProgramRecord } from "../../programs/registry/entry.js";
import { areAlike, type Sample } from "./arguments.js";
import type { Folded } from "./sequences.js";
import { isSaid } from "./values.js";

/** Where an input is first used, and so where its value stands in a recorded run. */
export interface InputUse {
  readonly name: string;
  /** In the sequence, and which time round. */
  readonly place: number;
  readonly round: number;
  readonly path: readonly string[];
  /** The input has an item for each time round, and this is a field of it. Null says only the former. */
  readonly field?: string | null;
  readonly type?: string;
  readonly flag?: string;
}

export function describeInput(samples: readonly Sample[]): Pick<InputUse, "type" | "flag"> {
  const given = samples.filter(({ value }) => value != null);
  const [type, other] = new Set(given.map(({ value }) => (Array.isArray(value) ? "array" : typeof value)));
  const flag = areAlike(samples)
    ? "it is the same in every run, but is not known to be so across users"
    : "no earlier result gives it in every run, and the user did not always say it";
  const isFromUser = given.every(({ run, value }) => isSaid(value, run.prompt ?? ""));
  return { type: other ? undefined : type, flag: isFromUser ? undefined : flag };
}

export function declareInputs(uses: readonly InputUse[]): ProgramRecord["inputs"] {
  const inputs = new Map<string, ProgramRecord["inputs"][string]>();
  for (const { name, field, type, flag } of uses) {
    const own = field === undefined ? flag : flag && `${field}: ${flag}`;
    inputs.set(name, { type: field === undefined ? type : "array", flag: inputs.get(name)?.flag ?? own });
  }
  return Object.fromEntries(inputs);
}

/** The input with which a program would be asked to do what this run did. */
export function inputOf(uses: readonly InputUse[], { cells }: Folded): Dict {
  const input = new Map<string, unknown>();
  for (const { name, place, round, path, field } of uses) {
    const values = (cells[place] ?? []).map(({ args }) => path.reduce<unknown>(member, args));
    const items = (input.get(name) ?? []) as Dict[];
    const toItem = (value: unknown, index: number): Dict => ({ ...items[index], ...(field && { [field]: value }) });
    input.set(name, field === undefined ? values[round] : values.map(toItem));
  }
  return Object.fromEntries(input);
}
