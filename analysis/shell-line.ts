/** The parts of a command's record that matter to a goal. */
interface Command {
  readonly name?: string;
  readonly text?: string;
  readonly args?: readonly string[];
  readonly env?: readonly string[];
  readonly paths?: readonly string[];
  readonly writes?: readonly string[];
  readonly urls?: readonly string[];
  readonly dynamic?: boolean;
  readonly fedBy?: readonly Command[];
}

export interface WantedLine {
  readonly commands?: readonly Command[];
  readonly opaque?: boolean;
}

/** How many ways `writeLine` has of writing a line. */
export const STYLES = 4;

function quoted(word: string): string {
  return /^[\w./:@=+,%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function writeCommand(command: Command, style: number): string {
  const { name, text, args = [], env = [], paths = [], writes = [], urls = [], dynamic, fedBy = [] } = command;
  const [redirects, namesTwice] = [style % 2 === 1, style >= 2];
  const program = quoted(name ?? (writes.length > 0 && !redirects ? "touch" : urls.length > 0 ? "curl" : "cat"));
  const isWhole = text !== undefined && (name === undefined || text.startsWith(program)) && !namesTwice;
  return [
    ...fedBy.map((feeder) => `${writeCommand(feeder, style)} |`),
    ...env.map((entry) => (entry.includes("=") ? entry : `${entry}=1`)),
    ...(isWhole ? [text] : [program, ...(text === undefined || text === "x" ? [] : [text])]),
    ...[...args, ...paths, ...urls].map(quoted),
    ...writes.map((path) => `${redirects ? "> " : ""}${quoted(path)}`),
    ...(dynamic ? ["$UNKNOWN"] : []),
  ].join(" ");
}

/** A guess at a line with this record. It is only ever parsed. */
export function writeLine({ commands = [], opaque }: WantedLine, style: number): string {
  return [...commands.map((command) => writeCommand(command, style)), ...(opaque ? ["$PROGRAM"] : [])].join("; ");
}
