import { matchesParts } from "../parsed/glob.js";
import type { Policy, Tool } from "./policy.js";

/** Gives the lookup of the tool that serves a name. */
export function toolFinder(policy: Pick<Policy, "tools">): (name: string) => Tool | undefined {
  const exact = new Map(policy.tools.filter((tool) => !tool.glob).map((tool) => [tool.name, tool]));
  const globs = policy.tools.filter((tool) => tool.glob).map((tool) => ({ tool, parts: tool.name.split("*") }));
  return (name) => exact.get(name) ?? globs.find(({ parts }) => matchesParts(name, parts))?.tool;
}
