import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { prettifyError } from "zod";
import type { Dict } from "../../ir/data.js";
import { decodeUtf8 } from "../../ir/utf8.js";
import { PRIVATE_FILE } from "../../runtime/files/disk.js";
import { namedIn, PROGRAM_NAME, type ProgramRecord, plainCode, type RegisteredProgram, recordSchema } from "./entry.js";

/** There is no such program, or it is not in the state that this needs. */
export class ProgramRefused extends Error {
  override readonly name = "ProgramRefused";
}

/** An episode that a program came from, with the input that makes the program do the same. */
export interface Example {
  readonly input: unknown;
  readonly episode: Dict;
}

export interface Proposal extends Partial<Pick<ProgramRecord, "description" | "tools" | "inputs">> {
  readonly name: string;
  readonly code: string;
  readonly examples?: readonly Example[];
}

const [CODE, RECORD, EXAMPLES] = ["program.js", "program.json", "examples.jsonl"];

/** A folder for git, with a folder for each program. */
export class Registry {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  has(name: string): boolean {
    return PROGRAM_NAME.test(name) && existsSync(join(this.folder, name, RECORD));
  }

  names(): string[] {
    return (existsSync(this.folder) ? readdirSync(this.folder) : []).filter((name) => this.has(name)).sort();
  }

  read(name: string): RegisteredProgram {
    if (!this.has(name)) throw new ProgramRefused(`There is no program ${JSON.stringify(name)} in ${this.folder}.`);
    try {
      const { data, error } = recordSchema.safeParse(JSON.parse(this.#text(name, RECORD)));
      if (error) throw new Error(prettifyError(error));
      return { name, code: plainCode(this.#text(name, CODE)), ...data };
    } catch (error) {
      throw new ProgramRefused(`The program ${name} cannot be read. ${(error as Error).message}`);
    }
  }

  examples(name: string): Example[] {
    if (!this.has(name) || !existsSync(join(this.folder, name, EXAMPLES))) return [];
    const lines = this.#text(name, EXAMPLES).split("\n");
    return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
  }

  /** The files that hold what users and tools said. */
  exampleFiles(): string[] {
    return this.names().map((name) => join(this.folder, name, EXAMPLES));
  }

  /** Anyone may propose, as a proposal does nothing. With `replace`, an earlier one loses its reviews and signature. */
  propose(proposal: Proposal, { replace = false } = {}): RegisteredProgram {
    const { name, description = "", examples = [] } = proposal;
    if (!PROGRAM_NAME.test(name)) {
      throw new ProgramRefused("A program's name is a small letter, then up to 63 small letters, digits, _ and -.");
    }
    if (this.has(name) && !replace) throw new ProgramRefused(`There is a program called ${name} already.`);
    const code = plainCode(proposal.code);
    const tools = [...new Set(proposal.tools ?? namedIn(code, "tools"))].sort();
    const inputs = proposal.inputs ?? Object.fromEntries(namedIn(code, "input").map((input) => [input, {}]));
    const entry = { name, code, description, tools, inputs, reviews: [] };

    const folder = join(this.folder, name);
    mkdirSync(folder, { recursive: true });
    // Examples hold what users and tools said, which is not for git.
    const ignored = join(this.folder, ".gitignore");
    if (!existsSync(ignored)) writeFileAtomic.sync(ignored, `${EXAMPLES}\n`);
    const lines = examples.map((example) => `${JSON.stringify(example)}\n`).join("");
    if (lines) writeFileAtomic.sync(join(folder, EXAMPLES), lines, { mode: PRIVATE_FILE });
    else rmSync(join(folder, EXAMPLES), { force: true });
    writeFileAtomic.sync(join(folder, CODE), code);
    return this.save(entry);
  }

  /** Writes all but the code. */
  save(entry: RegisteredProgram): RegisteredProgram {
    const { name, code: _, ...record } = entry;
    writeFileAtomic.sync(join(this.folder, name, RECORD), `${JSON.stringify(record, null, 2)}\n`);
    return entry;
  }

  #text(name: string, file: string): string {
    const path = join(this.folder, name, file);
    return decodeUtf8(readFileSync(path), path).replace(/^\ufeff/, "");
  }
}
