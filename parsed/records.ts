// What a parsed type becomes. `text` is always its normal form.

export interface UrlRecord {
  readonly text: string;
  readonly scheme: string;
  readonly host: string;
  readonly path: string;
}

export interface EmailRecord {
  readonly text: string;
  readonly domain: string;
}

export interface PathRecord {
  readonly text: string;
  /** From the start folder: `.` for that itself, `../a` outside it, and `text` where no start is known. */
  readonly relative: string;
  /** `text` ending in one slash, so that `.within` is a test of prefix. */
  readonly folder: string;
}

/** A command as another one's `fedBy` lists it. */
export interface FeederRecord {
  /** The program, without its folder. */
  readonly name: string;
  readonly args: readonly string[];
  /** The program as written and its arguments, a space between them, each quoted only if it needs to be. */
  readonly text: string;
  /** Its first operand. */
  readonly subcommand: string;
  /** Without their values, and with clusters such as `-rf` taken apart. */
  readonly options: readonly string[];
  readonly operands: readonly string[];
  /** Those of its name and of the operands that are names, in lower case: `rails db:drop` has three. */
  readonly words: readonly string[];
  /** The remote or repository of a `git push` or a `gh`, if that is certain. */
  readonly remote: string;
  /** The text that the line itself gives it to read. */
  readonly input: string;
  /** The functions that its inline code calls. */
  readonly calls: readonly string[];
  /** Its assignments, as `NAME=value`. */
  readonly env: readonly string[];
  readonly paths: readonly PathRecord[];
  readonly writes: readonly PathRecord[];
  readonly urls: readonly UrlRecord[];
  /** It has a redirect to or from a file. */
  readonly redirected: boolean;
  /** Some argument is not known before the command runs. */
  readonly dynamic: boolean;
}

export interface CommandRecord extends FeederRecord {
  /** Every command whose output it gets, directly or through others. */
  readonly fedBy: readonly FeederRecord[];
}

export interface ShellRecord {
  readonly text: string;
  readonly commands: readonly CommandRecord[];
  /** The line does not parse, or a program in it cannot be known. */
  readonly opaque: boolean;
  /** The files that it fills from the network, and the files that it runs. */
  readonly downloads: readonly PathRecord[];
  readonly scripts: readonly PathRecord[];
  /** The commands' lists that lack a path because the host named no working folder, or no home. */
  readonly unplaced: readonly ("paths" | "writes")[];
}

/** The host's `context`, of which parsing reads three members. They are not checked yet. */
export interface Folders {
  readonly cwd?: unknown;
  readonly home?: unknown;
  readonly project?: unknown;
}
