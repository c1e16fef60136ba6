import { Command, Option } from "commander";

// A command lists its options once. The type of their values follows from that list.

type CamelCase<Words> = Words extends `${infer First}-${infer Rest}` ? `${First}${Capitalize<CamelCase<Rest>>}` : Words;
/** As commander has it: the last long flag, without its placeholder. */
type NameOf<Flags> = Flags extends `${string}--${infer Rest}`
  ? NameOf<Rest>
  : CamelCase<Flags extends `${infer Name} ${string}` ? Name : Flags>;
type Unparsed<Flags> = Flags extends `${string}...>` ? string[] : Flags extends `${string}>` ? string : boolean;

/** `flags` and `defaultValue` are narrowed only to carry the types. */
interface TypedOption<Flags extends string, Value> extends Option {
  flags: Flags;
  defaultValue: Value;
}

export type ValuesOf<Options extends readonly TypedOption<string, unknown>[]> = {
  readonly [Each in Options[number] as NameOf<Each["flags"]>]: Each["defaultValue"];
};

/** `accepted` is the parser of its value, or the words to choose from. */
export function option<
  Flags extends string,
  const Value = Unparsed<Flags>,
  Default extends Value | undefined = undefined,
>(
  flags: Flags,
  description: string,
  accepted?: ((text: string, earlier: never) => Value) | readonly (Value & string)[],
  byDefault?: Default,
): TypedOption<Flags, Value | Default> {
  const made = new Option(flags, description).default(byDefault);
  if (typeof accepted === "function") made.argParser(accepted as () => Value);
  else if (accepted) made.choices(accepted);
  return made as TypedOption<Flags, Value | Default>;
}

export function withOptions(command: Command, options: readonly Option[]): Command {
  for (const each of options) command.addOption(each);
  return command;
}

export function defineCommand(name: string, options: readonly Option[] = []): Command {
  return withOptions(new Command(name).exitOverride(), options);
}
