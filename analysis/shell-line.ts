// Guesses at a line of shell that has a given record. A line is only ever parsed.

type Words = readonly string[];

/** The parts of a command's record that matter to a goal. */
type Command = Partial<
  Record<"name" | "text" | "subcommand" | "input", string> &
    Record<"args" | "options" | "operands" | "words" | "calls" | "env" | "paths" | "writes" | "urls", Words> &
    Record<"dynamic" | "redirected", boolean> & { fedBy: readonly Command[] }
>;

export interface WantedLine {
  readonly commands?: readonly Command[];
  readonly downloads?: Words;
  readonly scripts?: Words;
  readonly opaque?: boolean;
}

/** The ways in which lines with one record may differ. Only the parser knows which of them has it. */
const CHOICES = ["redirects", "repeats", "descends", "pads", "pipes"] as const;
export type Style = Partial<Record<(typeof CHOICES)[number], true>>;
export const STYLES: readonly Style[] = Array.from({ length: 2 ** CHOICES.length }, (_, bits) =>
  Object.fromEntries(CHOICES.filter((_, bit) => bits & (1 << bit)).map((choice) => [choice, true])),
);

/** The solver gives `x` for a string of which it knows only what it is not. */
const ifWanted = (text: string | undefined): string | undefined => (text === "x" ? undefined : text);

function quoted(word: string): string {
  return /^[\w./:@=+,%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function programFor({ calls, writes, urls, paths }: Command, { redirects }: Style): string {
  if (calls?.length) return "python";
  return writes?.length && !redirects ? "touch" : urls?.length ? "curl" : paths?.length ? "cat" : "x";
}

function writeCommand(command: Command, style: Style): string {
  const { args = [], options = [], operands = [], words = [], calls = [], env = [], urls = [], fedBy = [] } = command;
  const [name, text, subcommand, input] = [command.name, command.text, command.subcommand, command.input].map(ifWanted);
  const [paths = [], writes = []] = [command.paths, command.writes].map((list) =>
    list?.map((path) => (style.descends ? `${path}/x` : path)),
  );
  const program = name ?? programFor(command, style);
  const isWhole = text !== undefined && (name === undefined || text.startsWith(name)) && !style.repeats;
  const code = calls.length > 0 ? [program.startsWith("python") ? "-c" : "-e", `${calls.join("(); ")}()`] : [];
  const given = [
    ...(subcommand === undefined ? [] : [subcommand]),
    ...words.filter((word) => word !== program),
    ...[operands, options, args, code, style.pads ? ["y"] : [], paths, urls, style.redirects ? [] : writes].flat(),
  ];
  const targets = !style.redirects ? [] : writes.length === 0 && command.redirected ? ["x"] : writes;
  return [
    ...fedBy.map((feeder) => `${writeCommand(feeder, style)} |`),
    ...env.map((entry) => (entry.includes("=") ? entry : `${entry}=1`)),
    ...(isWhole ? [text] : [quoted(program), ...(text === undefined ? [] : [text])]),
    ...(style.repeats ? given : [...new Set(given)]).map(quoted),
    ...(command.dynamic ? [style.pads ? "y$UNKNOWN" : "$UNKNOWN"] : []),
    ...targets.map((path) => `> ${quoted(path)}`),
    ...(input === undefined ? [] : [`<<< ${quoted(input)}`]),
  ].join(" ");
}

/** The commands that must be fed are fed by the others. */
function writePipeline(commands: readonly Command[], style: Style): string[] {
  const fedLast = commands.toSorted((a, b) => Number(!b.fedBy?.length) - Number(!a.fedBy?.length));
  const written = new Set(fedLast.map((command) => writeCommand({ ...command, fedBy: [] }, style)));
  return written.size > 0 ? [[...written].join(" | ")] : [];
}

export function writeLine({ commands = [], downloads = [], scripts = [], opaque }: WantedLine, style: Style): string {
  const parts = [
    ...(style.pipes ? writePipeline(commands, style) : commands.map((command) => writeCommand(command, style))),
    ...downloads.map((path) => `curl -o ${quoted(path)} https://example.com/`),
    ...scripts.map((path) => `sh ${quoted(path)}`),
    ...(opaque ? ["$PROGRAM"] : []),
  ];
  return (style.repeats ? parts : [...new Set(parts)]).join("; ");
}
