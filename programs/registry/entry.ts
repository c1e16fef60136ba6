import * as z from "zod";
import { sha256 } from "../../runtime/digest.js";

/** It is a folder's name and a tool's, so one letter case serves on every file system. */
export const PROGRAM_NAME = /^[a-z][a-z0-9_-]{0,63}$/;

const person = z.strictObject({ name: z.string(), roles: z.array(z.string()) });
const act = { by: z.string(), at: z.iso.datetime(), note: z.string().optional() };

/** What `program.json` holds. */
export const recordSchema = z.strictObject({
  description: z.string(),
  /** All that it may call. */
  tools: z.array(z.string()),
  /** What `input` holds. `flag` says what a reviewer should look into. */
  inputs: z.record(z.string(), z.strictObject({ type: z.string().optional(), flag: z.string().optional() })),
  reviews: z.array(z.strictObject({ ...act, digest: z.string() })),
  acceptance: z
    .strictObject({
      ...act,
      expires: z.iso.datetime().optional(),
      reviewers: z.array(person),
      key: z.string(),
      signature: z.string(),
    })
    .optional(),
  closed: z.strictObject({ ...act, as: z.enum(["rejected", "revoked"]) }).optional(),
});

export type ProgramRecord = z.infer<typeof recordSchema>;
export type ProgramAcceptance = NonNullable<ProgramRecord["acceptance"]>;

/** A program as the registry has it. Nothing in it is to be believed until `statusOf` has been asked. */
export interface RegisteredProgram extends ProgramRecord {
  readonly name: string;
  readonly code: string;
}

/** Of all that a reviewer agrees to. */
export function digestOf({ name, code, tools, description, inputs }: RegisteredProgram): string {
  const named = Object.entries(inputs).map(([input, { type }]) => [input, type]);
  return sha256(JSON.stringify([name, code, tools, description, named]));
}

/** As it is signed and run, whatever an editor or git has done to its line ends. */
export function plainCode(code: string): string {
  return `${code
    .replace(/^\ufeff/, "")
    .replaceAll("\r\n", "\n")
    .trimEnd()}\n`;
}

/** The members of `tools` or `input` that the code names. What it reaches in another way is not found. */
export function namedIn(code: string, parent: "tools" | "input"): string[] {
  const member = new RegExp(String.raw`(?<![\w$.])${parent}\s*(?:\??\.\s*([\w$]+)|\[\s*(["'])(.+?)\2\s*\])`, "g");
  return [...new Set(Array.from(code.matchAll(member), (found) => (found[1] ?? found[3]) as string))].sort();
}
