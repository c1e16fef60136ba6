import type { Backend } from "../backends/backend.js";
import { loadBackend } from "../backends/index.js";
import { BACKEND_NAMES } from "../backends/names.js";

/** Each backend, and the form that TypeScript takes for a large policy. */
export const FORM_NAMES = [...BACKEND_NAMES, "typescript tables"] as const;
export type FormName = (typeof FORM_NAMES)[number];

export async function loadForm(name: FormName): Promise<Backend> {
  if (name === "typescript tables") return (await import("../backends/typescript/index.js")).tableBackend;
  return loadBackend(name);
}
