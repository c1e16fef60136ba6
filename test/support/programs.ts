import { installed, onPath } from "../../backends/programs.js";

/** Where a test would skip for want of a program, it fails under CI. */
export const isCi = process.env.CI === "true";

export const hasConda = ["micromamba", "conda"].some(onPath);

/** The running Node if it is of this major version, else conda-forge's. */
export async function nodeOfVersion(version) {
  if (process.versions.node.startsWith(`${version}.`)) return process.execPath;
  return installed({ name: "node", package: "nodejs", version, variable: "NODE", homepage: "https://nodejs.org" });
}
