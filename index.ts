export type { Policy } from "./ir/policy.js";
