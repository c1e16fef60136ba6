import type { Backend } from "../backend.js";

export const backend = undefined as unknown as Backend;
