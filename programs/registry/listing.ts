import { digestOf, type RegisteredProgram } from "./entry.js";
import { ProgramRefused, type Registry } from "./registry.js";
import { type Circumstances, type Status, statusOf } from "./status.js";

export type Listed = RegisteredProgram & { readonly status: Status; readonly digest: string };
export type Unreadable = { readonly name: string; readonly status: "unreadable"; readonly problem: string };

export async function showProgram(registry: Registry, name: string, circumstances: Circumstances): Promise<Listed> {
  const entry = registry.read(name);
  return { ...entry, status: await statusOf(entry, circumstances), digest: digestOf(entry) };
}

/** One program that cannot be read does not hide the others. */
export function listPrograms(registry: Registry, circumstances: Circumstances): Promise<(Listed | Unreadable)[]> {
  const show = (name: string): Promise<Listed | Unreadable> =>
    showProgram(registry, name, circumstances).catch((error: Error) => {
      if (error instanceof ProgramRefused) return { name, status: "unreadable", problem: error.message };
      throw error;
    });
  return Promise.all(registry.names().map(show));
}
