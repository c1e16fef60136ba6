import { installed, onPath } from "../../backends/programs.js";

/** Where a test would skip for want of a program, it fails under CI. */
export const isCi = process.env.CI === "true";

export const hasConda = ["micromamba", "conda"].some(onPath);

/** The running Node if it is of this major version, else conda-forge's. */
export async function nodeOfVersion(version) {
  if (process.versions.node.startsWith(`${version}.`)) return process.execPath;
  return installed({ name: "node", package: "nodejs", version, variable: "NODE", homepage: "https://nodejs.org" });
}

/** A Python that has this package from conda-forge. Each has its own, as their requirements conflict. */
export function pythonWith(name) {
  const version = { langchain: "1.2.13", "openai-agents": "0.10.5" }[name];
  return installed({ name: "python", package: name, version, variable: "PYTHON", homepage: "https://python.org" });
}

export function pythonTool(name) {
  const version = { ruff: "0.16.9", mypy: "2.3.0" }[name];
  return installed({ name, version, variable: name.toUpperCase(), homepage: `https://pypi.org/project/${name}` });
}
