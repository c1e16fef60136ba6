import type { SyntaxNode } from "unbash";
import type { CommandRecord, FeederRecord, Folders, PathRecord } from "../records.js";
import { type Field, flatMap, type Stream } from "./field.js";
import { type Ending, merge, type ShellState } from "./state.js";

const MAX_COMMANDS = 5000;
export const MAX_NESTING = 64;
/** In characters read again, expanded or put into records. It keeps time and the result's size linear. */
const MAX_WORK = 24_000_000;
/** What parsing a character costs, against copying one. */
export const PARSING_WEIGHT = 8;

const UNKNOWN_COMMAND: FeederRecord = {
  name: "?",
  args: [],
  text: "?",
  subcommand: "",
  options: [],
  operands: [],
  words: [],
  remote: "",
  input: "",
  calls: [],
  env: [],
  paths: [],
  writes: [],
  urls: [],
  redirected: false,
  dynamic: true,
};

function sizeOf({ text, input, env, paths, writes }: FeederRecord): number {
  let size = 64 + text.length + input.length;
  for (const assignment of env) size += assignment.length;
  for (const path of paths) size += path.text.length;
  for (const path of writes) size += path.text.length;
  return size;
}

/** Words hold commands and commands hold words. The parts that read them reach the whole through this. */
export interface Walker {
  walk(node: SyntaxNode, frame: ShellFrame): Ending;
  walkInside(root: SyntaxNode, outer: ShellFrame): FeederRecord[];
}

/** The findings so far, and all that holds for the whole line. */
export class Analysis {
  opaque = false;
  /** A download has gone to files whose names are not known, so any script may be one of them. */
  hasStrayDownload = false;
  /** The line has asked for a home folder that the host did not name. */
  missesHome = false;
  readonly unplaced = new Set<"paths" | "writes">();
  readonly commands: CommandRecord[] = [];
  readonly functions = new Map<string, SyntaxNode>();
  /** A function's body is read where it is called, and otherwise at the end. */
  readonly uncalled = new Map<SyntaxNode, ShellFrame>();
  readonly aliases = new Set<string>();
  /** Files that the line downloads, or fills with text of its own. */
  readonly files = new Map<string, Stream>();
  readonly downloads: PathRecord[] = [];
  readonly scripts: PathRecord[] = [];
  /** The `>(…)` that wait for the command that feeds them. */
  readonly sinks: { readonly script: SyntaxNode; readonly frame: ShellFrame }[] = [];
  /** The states at `break`, `continue` and `return`, until their loop or function takes them up. */
  readonly jumps: ShellState[] = [];
  /** The redirects that some command has taken up. A group may have no command to do that. */
  readonly listedTargets = new Set<RedirectTarget>();
  /** The variables that an expansion may have assigned to, as `:=` does. */
  readonly doubted = new Set<string>();
  private readonly feeders: FeederRecord[] = [];
  private work = 0;

  constructor(
    readonly walker: Walker,
    readonly context: Folders | undefined,
    readonly cwd: string | null,
    readonly home: string | null,
  ) {}

  spend(work: number): void {
    this.work += work;
    if (this.work > MAX_WORK) throw new RangeError("The line expands too far");
  }

  /** Recovering from an error is slow for the parser, and each broken script may hold another. */
  noteError(): void {
    this.opaque = true;
    this.spend(MAX_WORK / 3);
  }

  add(command: FeederRecord, fedBy: readonly FeederRecord[]): void {
    if (this.commands.length >= MAX_COMMANDS) throw new RangeError("The line has too many commands");
    this.spend(fedBy.reduce((sum, feeder) => sum + sizeOf(feeder), sizeOf(command)));
    this.feeders.push(command);
    // V8 is slow to add a member to what it has spread.
    this.commands.push({ fedBy, ...command });
  }

  /** Lists a program that cannot be known, fed by the commands that its code comes from. */
  addUnknown(sources: readonly FeederRecord[]): void {
    this.opaque = true;
    this.add({ ...UNKNOWN_COMMAND }, sources);
  }

  /** The commands from index `start` on, and all that feed them. */
  sourcesSince(start: number): FeederRecord[] {
    const indirect = flatMap(this.commands.slice(start), (command) => command.fedBy);
    if (indirect.length === 0) return this.feeders.slice(start);
    return [...new Set([...indirect, ...this.feeders.slice(start)])];
  }
}

/** A redirect's file, with the state in which it was opened. */
export interface RedirectTarget {
  readonly file: Field;
  readonly written: boolean;
  readonly state: ShellState;
}

/** What a command inherits from those around it. */
export interface ShellFrame {
  readonly analysis: Analysis;
  readonly state: ShellState;
  readonly input: Stream | null;
  readonly targets: readonly RedirectTarget[];
  /** Assignments in front of it, as `NAME=value`. */
  readonly env: readonly Field[];
  readonly depth: number;
}

export function deeper({ analysis, state, input, targets, env, depth }: ShellFrame): ShellFrame {
  if (depth >= MAX_NESTING) throw new RangeError("The line nests too deeply");
  return { analysis, state, input, targets, env, depth: depth + 1 };
}

/** Most commands leave the state as it was, and copying a frame is slow. */
export function inState(frame: ShellFrame, state: ShellState): ShellFrame {
  return state === frame.state ? frame : { ...frame, state };
}

/** The state after a loop or a function, which `break`, `continue` or `return` may have left early. */
export function withJumps(analysis: Analysis, run: () => ShellState): ShellState {
  const earlier = analysis.jumps.length;
  const end = run();
  // They are kept, since `break 2` and `return` reach further out.
  analysis.spend(analysis.jumps.length - earlier);
  return analysis.jumps.slice(earlier).reduce(merge, end);
}
