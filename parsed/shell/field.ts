import type { FeederRecord } from "../records.js";

/** One argument, as the program will get it. */
export interface Field {
  /** What is not known stands as it was written. */
  readonly text: string;
  /** `guessed`: a likely value, or one of which only the start is known. `unknown`: not even the start is. */
  readonly certainty: "known" | "guessed" | "unknown";
  readonly glob: boolean;
  /** It is the fixed default of a variable that the line has not set. */
  readonly isDefault?: boolean;
  /** The commands whose output is in it. */
  readonly sources: readonly FeederRecord[];
}

/** What flows through a pipe or into a file. */
export interface Stream {
  readonly sources: readonly FeederRecord[];
  /** Its lines, where they can be told. */
  readonly content: readonly Field[] | null;
}

const NO_SOURCES: readonly FeederRecord[] = [];

export function known(text: string): Field {
  return { text, certainty: "known", glob: false, sources: NO_SOURCES };
}

export function unknown(text: string, sources: readonly FeederRecord[] = NO_SOURCES): Field {
  return { text, certainty: "unknown", glob: false, sources };
}

export function guessed(field: Field): Field {
  return isKnown(field) ? { ...field, certainty: "guessed" } : field;
}

export function isKnown(field: Field): boolean {
  return field.certainty === "known";
}

/** V8's own takes many times as long, and every command goes through several. */
export function flatMap<Item, Part>(items: readonly Item[], partsOf: (item: Item) => readonly Part[]): Part[] {
  const all: Part[] = [];
  for (const item of items) for (const part of partsOf(item)) all.push(part);
  return all;
}

export function sourcesOf(holders: readonly (Field | Stream)[]): FeederRecord[] {
  if (holders.every(({ sources }) => sources.length === 0)) return [];
  return [...new Set(flatMap([...new Set(holders.map(({ sources }) => sources))], (sources) => sources))];
}

export function join(fields: readonly Field[], separator: string): Field {
  if (fields.length === 1) return fields[0] as Field;
  const start = fields.find((field) => field.text !== "" || field.certainty === "unknown");
  return {
    text: fields.map((field) => field.text).join(separator),
    certainty: fields.every(isKnown) ? "known" : start?.certainty === "unknown" ? "unknown" : "guessed",
    glob: fields.some((field) => field.glob),
    sources: sourcesOf(fields),
  };
}

/** `NAME=value`. */
export function assignmentField(name: string, value: readonly Field[]): Field {
  return join([known(name), join(value, " ")], "=");
}

/** The words of an unquoted expansion. An empty one stands for blanks at either end. */
export function split(field: Field): Field[] {
  if (field.certainty === "unknown") return [field];
  return field.text.split(/[ \t\n]+/).map((text) => ({ ...field, text, glob: /[*?[]/.test(text) }));
}

export function baseName(path: string): string {
  if (!path.includes("/")) return path;
  return path.split("/").findLast((segment) => segment !== "") ?? path;
}

/** The field `name` inside the field `folder`. */
export function inside(folder: Field, name: Field): Field {
  return join([folder, name], folder.text.endsWith("/") ? "" : "/");
}
