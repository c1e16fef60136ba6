import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Third-party data that lies beside the project. Tests that read it use `skipIf(!hasShared)`. */
export const sharedPath = (path = "") => fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));
export const hasShared = existsSync(sharedPath("conformance"));

export const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
export const readLines = (file) => parseLines(readFileSync(file, "utf8"));
