import { digestOf, type RegisteredProgram } from "./entry.js";
import { ProgramRefused, type Registry } from "./registry.js";
import { type Status, type StatusOptions, statusOf } from "./status.js";

export type Listed = RegisteredProgram & { readonly status: Status; readonly digest: string };
export type UnreadableProgram = { readonly name: string; readonly status: "unreadable"; readonly problem: string };

export async function showProgram(registry: Registry, name: string, circumstances: StatusOptions): Promise<Listed> {
  const entry = registry.read(name);
  return { ...entry, status: await statusOf(entry, circumstances), digest: digestOf(entry) };
}

/** One program that cannot be read does not hide the others. */
export function listPrograms(
  registry: Registry,
  circumstances: StatusOptions,
): Promise<(Listed | UnreadableProgram)[]> {
  const show = (name: string): Promise<Listed | UnreadableProgram> =>
    showProgram(registry, name, circumstances).catch((error: Error) => {
      if (error instanceof ProgramRefused) return { name, status: "unreadable", problem: error.message };
      throw error;
    });
  return Promise.all(registry.names().map(show));
}
