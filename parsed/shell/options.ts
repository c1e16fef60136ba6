import { type Field, flatMap } from "./field.js";

export interface CommandArguments {
  /** Each with its dashes, and clusters such as `-rf` taken apart. */
  readonly options: readonly { readonly name: string; readonly value: Field | undefined }[];
  readonly operands: readonly Field[];
}

const listed = new Map<string, ReadonlySet<string>>();

/** Tables list names with a space between them, which costs nothing to load. `names` is never the line's own text. */
export function isAmong(name: string, names: string | undefined): boolean {
  if (names === undefined || name === "") return false;
  let set = listed.get(names);
  if (!set) {
    set = new Set(names.split(" "));
    listed.set(names, set);
  }
  return set.has(name);
}

/** Gives the lookup in a table whose keys are such lists. */
export function byName<Entry>(table: Readonly<Record<string, Entry>>): (name: string) => Entry | undefined {
  let entries: Map<string, Entry> | undefined;
  return (name) => {
    entries ??= new Map(Object.entries(table).flatMap(([key, entry]) => key.split(" ").map((each) => [each, entry])));
    return entries.get(name);
  };
}

export function sliceField(field: Field, start: number): Field {
  const text = field.text.slice(start);
  const startsUnknown = field.certainty === "guessed" && /^[$`]/.test(text);
  return { ...field, text, certainty: startsUnknown ? "unknown" : field.certainty };
}

/**
 * Reads arguments as getopt does. `valued` names the options that take a value. With `leading`, as for a wrapper, the
 * first operand ends the options, and a long one may be cut short.
 */
export function readArguments(args: readonly Field[], valued = "", leading = false): CommandArguments {
  const options: CommandArguments["options"][number][] = [];
  const operands: Field[] = [];
  for (let index = 0; index < args.length; index++) {
    const field = args[index] as Field;
    const { text } = field;
    if (text === "--") return { options, operands: operands.concat(args.slice(index + 1)) };
    if (!text.startsWith("-") || text === "-") {
      if (leading) return { options, operands: args.slice(index) };
      operands.push(field);
    } else if (text.startsWith("--")) {
      const equals = text.indexOf("=");
      const written = equals < 0 ? text : text.slice(0, equals);
      const isCut = leading && !isAmong(written, valued);
      const name = (isCut && valued.split(" ").find((option) => option.startsWith(written))) || written;
      const value = equals >= 0 ? sliceField(field, equals + 1) : isAmong(name, valued) ? args[++index] : undefined;
      options.push({ name, value });
    } else {
      for (let position = 1; position < text.length; position++) {
        const name = `-${text[position]}`;
        const takesValue = isAmong(name, valued);
        const attached = takesValue && position + 1 < text.length;
        options.push({
          name,
          value: attached ? sliceField(field, position + 1) : takesValue ? args[++index] : undefined,
        });
        if (takesValue) break;
      }
    }
  }
  return { options, operands };
}

export function hasOption({ options }: CommandArguments, names: string | undefined): boolean {
  return options.some(({ name }) => isAmong(name, names));
}

export function optionValues({ options }: CommandArguments, names: string | undefined): Field[] {
  return flatMap(options, ({ name, value }) => (value && isAmong(name, names) ? [value] : []));
}
